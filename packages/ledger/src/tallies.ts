/**
 * Keeps what the proxies know of the records at each offset, so that the daily history can count
 * records without reading them. No verdict depends on it.
 */
import type { ProducedFact } from '@kafka-gatekeeper/audit';
import { partsFrom } from './blocks.ts';
import type { Now } from './order.ts';
import { MAX_RANGES } from './produced.ts';
import { between, byBegin, subtract } from './ranges.ts';
import type { Partition, Tally } from './state.ts';

/** Until every proxy has reported, the batches of producers that take turns cannot be joined. */
const MAX_UNJOINED = 16_384;
/** A joined tally is this many times shorter than its distance from the log's end. */
const DISTANCE_PER_OFFSET = 8;

export interface PartitionTallies {
  readonly tallies: readonly Tally[];
  /** An offset below this one that has no tally will get none. */
  readonly reportedBelow: number;
}

export function talliesOf({ tallies, reportedBelow, groups }: Partition): PartitionTallies {
  // A final commit shows sooner than the rounds do that all before it has been reported.
  const committed = groups.map(({ highestOffset }) => highestOffset);
  return { tallies, reportedBelow: Math.max(reportedBelow.offset, ...committed) };
}

export function addTallies(partition: Partition, produced: readonly ProducedFact[]): void {
  const { tallies } = partition;
  const added = produced.flatMap(talliesIn).sort(byBegin);
  if (added.length === 0) return;
  // A backlog has no rounds and a long list, of which a report changes only the end.
  const untouched = tallies.findLastIndex(({ end }) => end < added[0]!.begin) + 1;
  const all = [...tallies.slice(untouched), ...added].sort(byBegin);
  const apart: Tally[] = [];
  for (const tally of all) {
    const reached = apart.at(-1)?.end ?? 0;
    // A retry is acknowledged at the same offsets again. Only a clean tally can be cut.
    if (tally.begin >= reached) apart.push(tally);
    else if (isClean(tally) && tally.end > reached) apart.push({ ...tally, begin: reached });
  }
  const joined = join(apart, (a, b) => isClean(a) && isClean(b));
  partition.tallies = tallies.slice(0, untouched).concat(joined).slice(-MAX_UNJOINED);
}

/** The copies that `replay` wrote get no tally. They are few, and are counted from the log. */
function talliesIn({ begin, parts, origin, quarantined = [] }: ProducedFact): Tally[] {
  if (origin === undefined || origin === 'replay') return [];
  const transactional = origin === 'transaction';
  const marked = quarantined.map(([from, to, count]): Tally => {
    return { begin: from, end: to, quarantined: count, transactional };
  });
  const run = between(begin, partsFrom(begin, parts).at(-1)!.end);
  const clean = subtract(run, marked).map((range) => ({ ...range, quarantined: 0, transactional }));
  return [...marked, ...clean];
}

/** Once a round: moves `reportedBelow` on, and keeps fewer tallies of what lies below it. */
export function updateTallies(partition: Partition, now: Now): void {
  const { offset, next, at } = partition.reportedBelow;
  const { highWatermark } = partition;
  if (at < now.finalBefore && (offset !== next || next !== highWatermark))
    partition.reportedBelow = { offset: next, next: highWatermark, at: now.at };

  if (partition.tallies.length <= MAX_RANGES) return;
  const isShort = (a: Tally, b: Tally): boolean =>
    (b.end - a.begin) * DISTANCE_PER_OFFSET <= highWatermark - b.end;
  const joined = join(partition.tallies, isShort);
  const reported = joined.findLastIndex(({ end }) => end <= offset) + 1;
  partition.tallies = joined.slice(Math.max(0, reported - MAX_RANGES));
}

function isClean({ quarantined }: Tally): boolean {
  return quarantined === 0;
}

function join(tallies: readonly Tally[], mayJoin: (a: Tally, b: Tally) => boolean): Tally[] {
  const joined: Tally[] = [];
  for (const next of tallies) {
    const last = joined.at(-1);
    const continues = last?.end === next.begin && last.transactional === next.transactional;
    if (continues && mayJoin(last, next)) {
      const quarantined = last.quarantined + next.quarantined;
      joined[joined.length - 1] = { ...last, end: next.end, quarantined };
    } else joined.push(next);
  }
  return joined;
}
