/** The ledger alone, so that it can be given a billion records: what it holds must not grow. */
import {
  ReportSequencer,
  type Fact,
  type HashedRun,
  type PartitionTraffic,
} from '@kafka-gatekeeper/audit';
import { Ledger, viewOf } from '@kafka-gatekeeper/ledger';
import { size } from '@kafka-gatekeeper/ledger/ranges';
import { printTable } from '../measure.ts';

const PARTITIONS = Array.from({ length: 10 }, (_, partition) => partition);
const READING = ['reads', 'also-reads'];
const GROUPS = [...READING, 'has-stopped'];
const CLIENTS = [...GROUPS, 'producer'].map((id) => ({ id }));
const PER_INTERVAL = 20_011;
const GRID = 10_000;
const TICKS_PER_INTERVAL = 10;
const policy = { name: 'all', owner: 'bench', groups: [], deadline_ms: 300_000, full: false };
const placeOf = (partition: number) => ({ topic: 'billing', topic_id: 'AQ', partition });

/** Every record's hash is 1, which adds up like any other. */
function hashed(begin: number, end: number): HashedRun {
  const parts: HashedRun['parts'] = [];
  for (let at = begin; at < end;) {
    const count = Math.min(GRID - (at % GRID), end - at);
    parts.push([count, count, count]);
    at += count;
  }
  return { begin, parts };
}

/** Each group has one member, whose client and connection have the group's index. */
function trafficOf(partition: number, begin: number, end: number, tick: number): PartitionTraffic {
  const run = hashed(begin, end);
  const member = (group: string, index: number) => {
    return { client: index, connection: index, group, member: group };
  };
  const lookups = (begin === 0 ? GROUPS : []).map(member);
  const readers = READING.map(member);
  return {
    ...placeOf(partition),
    produced: [{ ...run, client: GROUPS.length }],
    streams: readers.map(({ client, connection }) => {
      const sent = { begin: 0, asked: end, end, runs: [run] };
      return { client, connection, first_tick: 2, last_tick: tick + 3, state: 'fetching', ...sent };
    }),
    positions: [
      ...lookups.map((it) => ({ ...it, tick: 1, event: 'lookup' as const, offset: 0 })),
      ...readers.map((it) => ({ ...it, tick: tick + 4, event: 'commit' as const, offset: end })),
    ],
  };
}

function logOf(partition: number, end: number): Fact {
  const bounds = { start: 0, high_watermark: end, end, leader_epoch: 0, epoch_ends: [] };
  const committed = GROUPS.map((it): [string, number] => [it, READING.includes(it) ? end : 0]);
  return { kind: 'log', ...placeOf(partition), state: 'online', bounds, committed, policy };
}

function rowOf(ledger: Ledger, records: number): string[] {
  const partitions = [...ledger.partitions()];
  const complete = partitions
    .flatMap((partition) => viewOf(partition).groups.find(({ group }) => group === 'reads')!.ranges)
    .filter(({ verdict }) => verdict === 'complete');
  const state = (JSON.stringify(partitions).length / 1000).toFixed(0);
  globalThis.gc!();
  const heap = (process.memoryUsage().heapUsed / 2 ** 20).toFixed(1);
  return [`${records}`, `${size(complete)}`, state, heap];
}

export function measureRecords(): void {
  let time = 0;
  const now = (): number => time;
  const ledger = new Ledger(0, 1);
  const [proxy, reader] = [new ReportSequencer({ now }), new ReportSequencer({ now })];
  const send = (from: ReportSequencer, fact: Fact): unknown =>
    ledger.apply(ledger.next, { report: from.stamp(fact, 0) });
  const rows = [['Records', 'Complete', 'State, kB', 'Heap, MiB']];

  for (let interval = 0, goal = 1e7; goal <= 1e9; interval++, time += 5000) {
    const [begin, end] = [interval * PER_INTERVAL, (interval + 1) * PER_INTERVAL];
    const tick = interval * TICKS_PER_INTERVAL;
    const partitions = PARTITIONS.map((partition) => trafficOf(partition, begin, end, tick));
    send(proxy, { kind: 'mark' });
    send(proxy, { kind: 'traffic', clients: CLIENTS, partitions });
    send(proxy, { kind: 'flush', interval_ms: 5000, topics: ['billing'], tick: tick + 5 });
    for (const partition of PARTITIONS) send(reader, logOf(partition, end));
    send(reader, { kind: 'round' });
    if (end * PARTITIONS.length < goal) continue;
    rows.push(rowOf(ledger, end * PARTITIONS.length));
    goal *= 10;
  }
  const title = `One ledger, ${PARTITIONS.length} partitions, two groups that read and one that has stopped`;
  printTable(title, rows);
}
