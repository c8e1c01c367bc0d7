import { ABILITIES, driverOf, MAIN_CLIENTS, storedRecords, waitFor } from '../src/index.ts';
import { type Action, deliverable, type PartitionHistory, type Stored } from './checker.ts';
import { type Stretch, ViolationCounts } from './counts.ts';
import { countDirectDials } from './direct-dials.ts';
import { GENTLE_FAULTS, ROUGH_FAULTS } from './faults.ts';
import { Random } from './random.ts';
import { Reader } from './reader.ts';
import { ACTIONS, startSystem, type System } from './system.ts';
import { Writer } from './writer.ts';

export interface ChaosOptions {
  seed: string;
  faults: number;
  /** The run goes on until this many are acknowledged. */
  records: number;
  onProgress?: (text: string) => void;
}

export interface ChaosResult {
  histories: (PartitionHistory & { partition: number })[];
  acknowledged: number;
  stretches: Stretch[];
  directDials: number;
  /** With no record lost, every finding is a false one. */
  findings: object[];
  /** Offsets by the audit's verdict. */
  audited: Record<string, number>;
}

// One for each partition. kafkajs only reads: it may repeat a record when it retries a send.
const PRODUCING_CLIENTS = ['java', 'librdkafka', 'franz-go'] as const;
const PATIENCE = { timeoutMs: 180_000, intervalMs: 100 };

function planWriters(readers: Reader[], { faults, records }: ChaosOptions): Writer[] {
  const burst = Math.min(Math.max(Math.round(records / faults / 60), 10), 2000);
  const writers: Writer[] = [];
  for (const { topic, client: reader } of readers) {
    const { codecs } = ABILITIES[reader];
    for (const [partition, client] of PRODUCING_CLIENTS.entries()) {
      for (const mode of ['idempotent', 'transactional'] as const) {
        const id = writers.length;
        const codec = codecs[id % codecs.length]!;
        writers.push(new Writer({ id, client, mode, codec, topic, partition, burst }));
      }
    }
  }
  return writers;
}

/** Deals the gentle faults and the rough ones in turn, so that each kind comes up in a short run. */
async function injectFaults(system: System, writers: Writer[], options: ChaosOptions) {
  const random = new Random(options.seed);
  const counts = new ViolationCounts(system.proxies, writers);
  const total = (): number => writers.reduce((sum, { acknowledged }) => sum + acknowledged, 0);
  async function everyWriterAdvances(): Promise<void> {
    for (const [writer, before] of writers.map((each) => [each, each.acknowledged] as const)) {
      const what = `an acknowledgement for ${JSON.stringify(writer.plan)}`;
      await waitFor(what, () => writer.acknowledged > before, PATIENCE);
    }
  }

  const stretches: Stretch[] = [];
  await everyWriterAdvances();
  await counts.endStretch(0);
  for (let done = 0; done < options.faults;) {
    const rough = stretches.length % 2 === 1;
    const deck = random.shuffled(Object.entries(rough ? ROUGH_FAULTS : GENTLE_FAULTS));
    for (const [name, inject] of deck.slice(0, options.faults - done)) {
      done++;
      options.onProgress?.(`${done}/${options.faults}  ${total()} acknowledged  ${name}`);
      await inject(system, random, counts);
      const [before, due] = [total(), (options.records * done) / options.faults];
      await waitFor(`records after "${name}"`, () => total() > Math.max(before, due), PATIENCE);
    }
    await everyWriterAdvances();
    stretches.push(await counts.endStretch(rough ? deck.length : 0));
  }
  return stretches;
}

async function readLog({ kafka }: System, topic: Action, partition: number): Promise<Stored[]> {
  const records = await storedRecords(kafka.bootstrap, topic, partition);
  return records
    .filter(({ aborted }) => !aborted)
    .map(({ offset, value, headers }) => {
      const { writer, serial, cost } = JSON.parse(value ?? '') as Stored & { cost: number };
      return { writer, serial, offset, bad: cost < 0, marked: headers.length > 0 };
    });
}

async function collect(system: System, writers: Writer[], { client, topic, reads }: Reader) {
  const histories: ChaosResult['histories'] = [];
  for (const [partition, own] of reads.entries()) {
    const writes = writers
      .filter(({ plan }) => plan.topic === topic && plan.partition === partition)
      .flatMap((writer) => writer.writes);
    const log = await readLog(system, topic, partition);
    const last = deliverable({ action: topic, log }).at(-1)?.offset;
    await waitFor('the reader', () => own.at(-1)?.offset === last, PATIENCE).catch(async () => {
      throw (await driverOf(client).child).failure(
        `is at ${own.at(-1)?.offset} of ${topic}-${partition}, which ends at ${last}`,
      );
    });
    histories.push({ action: topic, partition, writes, reads: own, log });
  }
  return histories;
}

/** Waits for verdicts on all that the groups have committed, which is all but the last markers. */
async function readAudit({ auditorUrl }: System, histories: ChaosResult['histories']) {
  type Ranges = { begin: number; end: number; verdict: string }[];
  type View = { topic: string; partition: number; groups: { ranges: Ranges }[] };
  const get = async (route: string): Promise<unknown> =>
    (await fetch(`${auditorUrl}/api/v1/audit/${route}`)).json();

  const ranges = await waitFor(
    'the audit to judge every record',
    async () => {
      const { partitions } = (await get('partitions')) as { partitions: View[] };
      const judged = histories.map(({ action, partition, reads }) => {
        const view = partitions.find((p) => p.topic === action && p.partition === partition);
        const own = view?.groups[0]?.ranges ?? [];
        const open = ({ verdict, begin }: Ranges[0]) =>
          verdict === 'pending' && begin <= reads.at(-1)!.offset;
        return own.length > 0 && !own.some(open) && own;
      });
      return judged.every((own) => own !== false) && judged.flat();
    },
    { ...PATIENCE, intervalMs: 500 },
  );
  const audited: Record<string, number> = {};
  for (const { begin, end, verdict } of ranges)
    audited[verdict] = (audited[verdict] ?? 0) + end - begin;
  const { findings } = (await get('findings')) as { findings: object[] };
  return { findings, audited };
}

export async function runChaos(options: ChaosOptions): Promise<ChaosResult> {
  const system = await startSystem();
  const clients = new Random(options.seed).shuffled(MAIN_CLIENTS);
  const readers = ACTIONS.map((topic, index) => new Reader(clients[index]!, topic));
  const writers = planWriters(readers, options);
  const [stopWriting, stopReading] = [new AbortController(), new AbortController()];
  try {
    const writing = writers.map((writer) => writer.run(system.connection, stopWriting.signal));
    for (const reader of readers) void reader.run(system.connection, stopReading.signal);
    const stretches = await injectFaults(system, writers, options);
    options.onProgress?.('Stopping the producers');
    stopWriting.abort();
    await Promise.all(writing);
    options.onProgress?.('Reading the log');

    const histories: ChaosResult['histories'] = [];
    for (const reader of readers) histories.push(...(await collect(system, writers, reader)));
    const acknowledged = writers.reduce((sum, writer) => sum + writer.acknowledged, 0);
    options.onProgress?.('Waiting for the audit');
    const audit = await readAudit(system, histories);
    const directDials = await countDirectDials(system);
    return { histories, acknowledged, stretches, directDials, ...audit };
  } finally {
    stopWriting.abort();
    stopReading.abort();
    const children = [...system.proxies, system.auditor];
    await Promise.all([system.kafka.stop(), ...children.map((child) => child.kill())]);
  }
}
