/** Lists are replaced and never changed. That keeps each at its exact size, and lets them be shared. */
export const NONE: readonly never[] = [];

export function keep<T>(list: readonly T[], wanted: (item: T) => boolean): readonly T[] {
  const kept = list.filter(wanted);
  if (kept.length === list.length) return list;
  return kept.length === 0 ? NONE : kept.slice();
}

/** Past the limit, the oldest goes. */
export function append<T>(list: readonly T[], item: T, limit = Infinity): readonly T[] {
  return (list.length < limit ? list : list.slice(1 - limit)).concat([item]);
}
