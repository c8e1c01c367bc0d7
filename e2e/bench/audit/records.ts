/** The ledger alone, so that it can be given a billion records: what it holds must not grow. */
import { Recorder, Signer, type Fact, type HashedBatch } from '@kafka-gatekeeper/audit';
import { Ledger } from '../../../auditor/src/ledger/ledger.ts';
import { printTable } from '../measure.ts';

const PARTITIONS = 10;
const GROUPS = ['reads', 'also-reads', 'has-stopped'];
const PER_INTERVAL = 20_011;
const policy = { name: 'all', owner: 'bench', groups: [], deadline_ms: 300_000, full: false };

/** Every record's hash is 1, which adds up like any other. */
function records(begin: number): HashedBatch {
  return {
    count: PER_INTERVAL,
    offsetAt: (index: number) => begin + index,
    countBelow: (offset: number) => Math.min(Math.max(offset - begin, 0), PER_INTERVAL),
    summary: (from: number, to: number) => to - from,
  } as HashedBatch;
}

export function measureRecords(): void {
  let time = 0;
  const now = (): number => time;
  const [ledger, recorder] = [new Ledger(0, 1), new Recorder({ now })];
  const [proxy, reader] = [new Signer({ now }), new Signer({ now })];
  const send = (from: Signer, fact: Fact): unknown =>
    ledger.apply(ledger.next, { report: from.sign(fact, 0) });
  const rows = [['Records', 'Complete', 'State, kB', 'Heap, MiB']];

  for (let begin = 0, goal = 1e7; goal <= 1e9; begin += PER_INTERVAL, time += 5000) {
    const end = begin + PER_INTERVAL;
    for (let partition = 0; partition < PARTITIONS; partition++) {
      const place = { topic: 'billing', partition };
      const stretch = { begin, end, batch: records(begin) };
      recorder.cover({ tier: 'producer', ...place, client: 'producer' }, stretch, 10_000);
      for (const group of GROUPS) {
        if (begin === 0) recorder.position({ event: 'resume', ...place, client: group, group }, 0);
        if (group === 'has-stopped') continue;
        recorder.cover({ tier: 'consumer', ...place, client: group }, stretch, 10_000);
        recorder.position({ event: 'commit', ...place, client: group, group }, end);
      }
      const bounds = { start: 0, high_watermark: end, end, leader_epoch: 0, epoch_ends: [] };
      send(reader, { kind: 'log', ...place, topic_id: 'AQ', state: 'online', bounds, policy });
    }
    for (const fact of recorder.drain().observations) send(proxy, fact);
    send(proxy, { kind: 'flush', interval_ms: 5000, topics: ['billing'] });
    send(reader, { kind: 'round' });
    if (end * PARTITIONS < goal) continue;

    const histories = [...ledger.histories()];
    const complete = histories
      .flatMap(({ groups }) => groups.find(({ name }) => name === 'reads')!.verdicts)
      .filter(({ verdict }) => verdict === 'complete');
    const state = (JSON.stringify(histories).length / 1000).toFixed(0);
    globalThis.gc!();
    const heap = (process.memoryUsage().heapUsed / 2 ** 20).toFixed(1);
    rows.push([
      `${end * PARTITIONS}`,
      `${complete.reduce((sum, it) => sum + it.end - it.begin, 0)}`,
      state,
      heap,
    ]);
    goal *= 10;
  }
  printTable(
    `One ledger, ${PARTITIONS} partitions, two groups that read and one that has stopped`,
    rows,
  );
}
