/**
 * The one empty list that the whole ledger shares, so lists are replaced and never changed. V8
 * gives spare room to an array that is pushed to or filtered, which a hundred thousand groups
 * cannot afford. A copy made by `slice` or `concat` has its exact size.
 */
export const NONE: readonly never[] = [];

/** Like `filter`, but returns the same list if nothing is removed. */
export function keep<T>(list: readonly T[], wanted: (item: T) => boolean): readonly T[] {
  const kept = list.filter(wanted);
  if (kept.length === list.length) return list;
  return kept.length === 0 ? NONE : kept.slice();
}

/** Adds an item at the end. If the list has reached `limit`, its oldest item is removed. */
export function append<T>(list: readonly T[], item: T, limit = Infinity): readonly T[] {
  const kept = list.length < limit ? list : list.slice(1 - limit);
  return kept.concat([item]);
}
