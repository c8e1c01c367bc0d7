/** Sets of offsets, as sorted and disjoint half-open ranges. No function changes its arguments. */
export interface Range {
  readonly begin: number;
  readonly end: number;
}

export type Ranges = readonly Range[];

/** The offsets from `begin` up to, but not including, `end`. Empty unless `begin` is the lower. */
export function between(begin: number, end: number): Range[] {
  return begin < end ? [{ begin, end }] : [];
}

export function below(end: number): Range[] {
  return between(0, end);
}

export function size(ranges: Ranges): number {
  return ranges.reduce((sum, { begin, end }) => sum + end - begin, 0);
}

/** The ranges that share an offset with the given range, uncut. They are found by binary search. */
export function overlapping<T extends Range>(ranges: readonly T[], { begin, end }: Range): T[] {
  let [from, high] = [0, ranges.length];
  while (from < high) {
    const middle = (from + high) >>> 1;
    if (ranges[middle]!.end <= begin) from = middle + 1;
    else high = middle;
  }
  let to = from;
  while (to < ranges.length && ranges[to]!.begin < end) to++;
  return ranges.slice(from, to);
}

export function overlaps(ranges: Ranges, range: Range): boolean {
  return overlapping(ranges, range).length > 0;
}

/** The parts of `ranges` that lie within `others`. Each part keeps its range's other fields. */
export function intersect<T extends Range>(ranges: readonly T[], others: Ranges): T[] {
  const parts: T[] = [];
  for (const range of ranges) {
    for (const { begin, end } of overlapping(others, range)) {
      parts.push(resized(range, Math.max(range.begin, begin), Math.min(range.end, end)));
    }
  }
  return parts;
}

export function subtract<T extends Range>(ranges: readonly T[], others: Ranges): T[] {
  const rest: T[] = [];
  for (const range of ranges) {
    let { begin } = range;
    for (const other of overlapping(others, range)) {
      if (other.begin > begin) rest.push(resized(range, begin, other.begin));
      begin = other.end;
    }
    if (begin < range.end) rest.push(resized(range, begin, range.end));
  }
  return rest;
}

export function covers(ranges: Ranges, range: Range): boolean {
  return subtract([range], ranges).length === 0;
}

/** Merges ranges, which may be in any order and overlap, into sorted and disjoint ones. */
export function union(ranges: Ranges): Range[] {
  const joined: { begin: number; end: number }[] = [];
  for (const { begin, end } of ranges.toSorted(byBegin)) {
    const last = joined.at(-1);
    if (last && begin <= last.end) last.end = Math.max(last.end, end);
    else if (begin < end) joined.push({ begin, end });
  }
  return joined.slice();
}

export function byBegin(a: Range, b: Range): number {
  return a.begin - b.begin;
}

function resized<T extends Range>(range: T, begin: number, end: number): T {
  return begin === range.begin && end === range.end ? range : { ...range, begin, end };
}
