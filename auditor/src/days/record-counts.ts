/**
 * The ledger judges offsets, and a report counts records. So a day keeps counts of the records in
 * its offsets, cut wherever a group's verdict changes.
 */
import type { Range } from '@kafka-gatekeeper/ledger/ranges';
import type { PartitionDay, RecordCount } from '@kafka-gatekeeper/stored';

export interface Counter {
  /** Counts from the first cut to the last. No count crosses a cut. It may stop early. */
  count(cuts: readonly number[]): Promise<RecordCount[]>;
  /** Whether the range can be counted with little reading. */
  isCheap(range: Range): boolean;
}

const FIGURES = ['records', 'quarantined', 'copies', 'gone'] as const;

export function noRecords(begin: number, end: number): RecordCount {
  return { begin, end, records: 0, quarantined: 0, copies: 0, gone: 0 };
}

export function allGone(begin: number, end: number): RecordCount {
  return { ...noRecords(begin, end), gone: end - begin };
}

export function isAllGone({ begin, end, gone }: RecordCount): boolean {
  return gone === end - begin;
}

/** The offsets that belong to the day. Undefined while that is not known of a first day. */
export function ownOffsets({ first, firstOwn, begin, end }: PartitionDay): Range | undefined {
  if (!first) return { begin, end };
  return firstOwn === undefined ? undefined : { begin: Math.min(firstOwn, end), end };
}

/** Cuts the day's counts at its present verdicts, and counts the offsets that are new. */
export async function updateCounts(
  entry: PartitionDay,
  log: Range,
  counter: Counter,
): Promise<RecordCount[]> {
  const own = ownOffsets(entry);
  if (!own) return [];
  const edges = entry.groups.flatMap(({ ranges }) => ranges.flatMap(([from, to]) => [from, to]));
  const cuts = [...new Set(edges)].sort((a, b) => a - b);
  const inside = ({ begin, end }: Range): number[] => cuts.filter((at) => begin < at && at < end);

  // New offsets come first, since the ledger keeps their tallies only for a while.
  const stored = entry.counts[0]?.begin === own.begin ? entry.counts : [];
  const fresh = { begin: stored.at(-1)?.end ?? own.begin, end: Math.min(own.end, log.end) };
  const added = await counter.count([fresh.begin, ...inside(fresh), fresh.end]);
  const counts: RecordCount[] = [];
  for (const each of stored) counts.push(...(await split(each, inside(each), log, counter)));
  counts.push(...added);

  const joined: RecordCount[] = [];
  for (const next of counts) {
    const last = joined.at(-1);
    const both = last && combine({ begin: last.begin, end: next.end }, last, [next], 1);
    const joins = both && inside(both).length === 0 && isAllGone(last) === isAllGone(next);
    if (joins) joined[joined.length - 1] = both;
    else joined.push(next);
  }
  return joined;
}

/** Counts all parts but one again, and finds that one by subtraction, since it may have expired. */
async function split(
  whole: RecordCount,
  cuts: readonly number[],
  log: Range,
  counter: Counter,
): Promise<RecordCount[]> {
  const isPlain = whole.records - whole.quarantined === whole.end - whole.begin;
  const readable = cuts.filter((at) => at >= log.begin);
  if (isPlain || whole.records === 0 || readable.length === 0) return [whole];

  // A group that has just committed stands near the end, where the tallies are. Otherwise the
  // count begins at the start, because only then is it of use if it stops early.
  const tail = { begin: readable[0]!, end: whole.end };
  const isTailShorter = tail.end - tail.begin < readable.at(-1)! - whole.begin;
  const fromStart = whole.begin >= log.begin && !(isTailShorter && counter.isCheap(tail));
  const parts = await counter.count(
    fromStart ? [whole.begin, ...readable] : [...readable, whole.end],
  );
  const last = parts.at(-1);
  if (!last || (!fromStart && last.end < whole.end)) return [whole];
  const unread = fromStart
    ? { begin: last.end, end: whole.end }
    : { begin: whole.begin, end: readable[0]! };
  const rest = combine(unread, whole, parts, -1);
  // Compaction or a release may have changed what a second reading finds.
  const agrees = FIGURES.every((name) => rest[name] >= 0) && rest.quarantined <= rest.records;
  if (!agrees || rest.records + rest.gone > rest.end - rest.begin) return [whole];
  return fromStart ? [...parts, rest] : [rest, ...parts];
}

function combine(
  range: Range,
  base: RecordCount,
  others: RecordCount[],
  sign: 1 | -1,
): RecordCount {
  const result = { ...base, ...range };
  for (const other of others) for (const name of FIGURES) result[name] += sign * other[name];
  return result;
}
