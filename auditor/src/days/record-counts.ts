/**
 * The ledger judges offsets, and a report counts records. So a day keeps counts of the records in
 * its offsets, cut wherever a group's verdict changes.
 */
import type { Range } from '@kafka-gatekeeper/ledger/ranges';
import type { PartitionDay, RecordCount } from '@kafka-gatekeeper/stored';

/** Counts between each pair of neighbouring offsets. It may stop early, even inside a pair. */
export type CountBetween = (cuts: readonly number[]) => Promise<RecordCount[]>;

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
  count: CountBetween,
): Promise<RecordCount[]> {
  const own = ownOffsets(entry);
  if (!own) return [];
  const edges = entry.groups.flatMap(({ ranges }) => ranges.flatMap(([from, to]) => [from, to]));
  const cuts = [...new Set(edges)].sort((a, b) => a - b);
  const inside = ({ begin, end }: Range): number[] => cuts.filter((at) => begin < at && at < end);

  const counts: RecordCount[] = [];
  const stored = entry.counts[0]?.begin === own.begin ? entry.counts : [];
  for (const each of stored) counts.push(...(await split(each, inside(each), log, count)));

  const reached = counts.at(-1)?.end ?? own.begin;
  const end = Math.min(own.end, log.end);
  const fresh = { begin: reached, end };
  if (reached < end) counts.push(...(await count([reached, ...inside(fresh), end])));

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
  count: CountBetween,
): Promise<RecordCount[]> {
  const isPlain = whole.records - whole.quarantined === whole.end - whole.begin;
  const readable = cuts.filter((at) => at >= log.begin);
  if (isPlain || whole.records === 0 || readable.length === 0) return [whole];

  const hasStart = whole.begin >= log.begin;
  const parts = await count(hasStart ? [whole.begin, ...readable] : [...readable, whole.end]);
  const last = parts.at(-1);
  if (!last || (!hasStart && last.end < whole.end)) return [whole];
  const unread = hasStart
    ? { begin: last.end, end: whole.end }
    : { begin: whole.begin, end: readable[0]! };
  const rest = combine(unread, whole, parts, -1);
  // Compaction or a release may have changed what a second reading finds.
  const agrees = FIGURES.every((name) => rest[name] >= 0) && rest.quarantined <= rest.records;
  if (!agrees || rest.records + rest.gone > rest.end - rest.begin) return [whole];
  return hasStart ? [...parts, rest] : [rest, ...parts];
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
