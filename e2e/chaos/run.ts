import {
  ABILITIES,
  committedOffset,
  driverOf,
  MAIN_CLIENTS,
  type ShownAudit,
  storedRecords,
  type Truth,
  waitFor,
  wireClient,
} from '../src/index.ts';
import { awaitVerdicts, excuseRoughStretch, finalAudit } from './audit.ts';
import { type Action, deliverable, type PartitionHistory, type Stored } from './checker.ts';
import { type Stretch, ViolationCounts } from './counts.ts';
import { countDirectDials } from './direct-dials.ts';
import { type Fault, GENTLE_FAULTS, ROUGH_FAULTS } from './faults.ts';
import { Random } from './random.ts';
import { Reader } from './reader.ts';
import { injectSkips } from './skips.ts';
import { ACTIONS, PATIENCE, startSystem, type System } from './system.ts';
import { Writer } from './writer.ts';

export interface ChaosOptions {
  seed: string;
  faults: number;
  /** The run goes on until the brokers have acknowledged this many records. */
  records: number;
  onProgress?: (text: string) => void;
}

export interface ChaosResult {
  histories: (PartitionHistory & { partition: number })[];
  acknowledged: number;
  stretches: Stretch[];
  directDials: number;
  truths: Truth[];
  audit: ShownAudit;
}

// One client library writes to each partition. kafkajs is used only as a consumer, because its
// producer may duplicate a record when it retries.
const PRODUCING_CLIENTS = ['java', 'librdkafka', 'franz-go'] as const;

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

async function everyWriterAdvances(writers: Writer[]): Promise<void> {
  for (const [writer, before] of writers.map((each) => [each, each.acknowledged] as const)) {
    const what = `an acknowledgement for ${JSON.stringify(writer.plan)}`;
    await waitFor(what, () => writer.acknowledged > before, PATIENCE);
  }
}

/**
 * Pauses the writers, and runs `act` while no record is in flight. It checks that every writer
 * makes progress before and after.
 */
async function atRest(writers: Writer[], act: () => Promise<unknown>): Promise<void> {
  await everyWriterAdvances(writers);
  for (const writer of writers) writer.held = true;
  await waitFor('the writers to come to rest', () => writers.every(({ busy }) => !busy), PATIENCE);
  await act();
  for (const writer of writers) writer.held = false;
  await everyWriterAdvances(writers);
}

/**
 * Alternates between GENTLE_FAULTS and ROUGH_FAULTS. Each round injects every fault of its set
 * once, in random order, so that even a short run has them all.
 */
async function injectFaults(
  system: System,
  writers: Writer[],
  readers: Reader[],
  options: ChaosOptions,
) {
  const random = new Random(options.seed);
  const skipRandom = new Random(`${options.seed}/skips`);
  const counts = new ViolationCounts(system.proxies, writers);
  const truths = readers.flatMap((reader) => reader.truths);
  const total = (): number => writers.reduce((sum, { acknowledged }) => sum + acknowledged, 0);
  let done = 0;

  async function deal(deck: [string, Fault][]): Promise<void> {
    for (const [name, inject] of deck) {
      done++;
      options.onProgress?.(`${done}/${options.faults}  ${total()} acknowledged  ${name}`);
      await inject(system, random, counts);
      const [before, due] = [total(), (options.records * done) / options.faults];
      await waitFor(`records after "${name}"`, () => total() > Math.max(before, due), PATIENCE);
    }
  }

  const stretches: Stretch[] = [];
  let committedBefore: number[] = [];
  await atRest(writers, () => counts.endStretch(0));
  while (done < options.faults) {
    const rough = stretches.length % 2 === 1;
    const kinds = Object.entries(rough ? ROUGH_FAULTS : GENTLE_FAULTS);
    const deck = random.shuffled(kinds).slice(0, options.faults - done);
    const beforeSkips = skipRandom.below(deck.length);
    await deal(deck.slice(0, beforeSkips));
    await Promise.all([deal(deck.slice(beforeSkips)), injectSkips(system, readers, skipRandom)]);
    await atRest(writers, async () => {
      stretches.push(await counts.endStretch(rough ? deck.length : 0));
      if (rough) await excuseRoughStretch(system, truths, committedBefore);
      else committedBefore = await awaitVerdicts(system, truths);
    });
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

async function collect(system: System, writers: Writer[], reader: Reader) {
  const { client, topic, reads, truths } = reader;
  using broker = wireClient(system.kafka.bootstrap);
  const histories: ChaosResult['histories'] = [];
  for (const [partition, own] of reads.entries()) {
    const writes = writers
      .filter(({ plan }) => plan.topic === topic && plan.partition === partition)
      .flatMap((writer) => writer.writes);
    const log = await readLog(system, topic, partition);
    const owed = deliverable({ action: topic, log }).map(({ offset }) => offset);
    const last = owed.at(-1)!;
    await waitFor('the reader', () => own.at(-1)?.offset === last, PATIENCE).catch(async () => {
      throw (await driverOf(client).child).failure(
        `is at ${own.at(-1)?.offset} of ${topic}-${partition}, which ends at ${last}`,
      );
    });
    const truth = truths[partition]!;
    const committed = async () => (await committedOffset(broker, truth)) > last;
    await waitFor(`${client} to commit`, committed, PATIENCE);
    truth.restAt(last + 1);
    const owedOffsets = new Set(owed);
    truth.isOwed = (offset) => owedOffsets.has(offset);
    histories.push({ action: topic, partition, writes, reads: own, log, gaps: truth.gaps });
  }
  return histories;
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
    const stretches = await injectFaults(system, writers, readers, options);
    options.onProgress?.('Stopping the producers');
    stopWriting.abort();
    await Promise.all(writing);
    options.onProgress?.('Reading the log');

    const histories: ChaosResult['histories'] = [];
    for (const reader of readers) histories.push(...(await collect(system, writers, reader)));
    const acknowledged = writers.reduce((sum, writer) => sum + writer.acknowledged, 0);
    options.onProgress?.('Waiting for the audit');
    const truths = readers.flatMap((reader) => reader.truths);
    const audit = await finalAudit(system, truths);
    const directDials = await countDirectDials(system);
    return { histories, acknowledged, stretches, directDials, truths, audit };
  } finally {
    stopWriting.abort();
    stopReading.abort();
    const children = [...system.proxies, system.auditor];
    await Promise.all([system.kafka.stop(), ...children.map((child) => child.kill())]);
  }
}
