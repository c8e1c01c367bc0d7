interface Span {
  begin: number;
  end: number;
}

/**
 * The place, in percent, of every offset where some range starts or ends. Stretches grow with the
 * logarithm of their length, so that ten lost offsets still show beside a billion good ones.
 */
export function offsetScale(spans: readonly Span[]): Map<number, number> {
  const bounds = [...new Set(spans.flatMap(({ begin, end }) => [begin, end]))].sort(
    (a, b) => a - b,
  );
  let total = 0;
  const places = bounds.map(
    (offset, index) => (total += index === 0 ? 0 : 1 + Math.log2(offset - bounds[index - 1]!)),
  );
  return new Map(
    bounds.map((offset, index) => [offset, total === 0 ? 0 : (100 * places[index]!) / total]),
  );
}

/** The two ends, and those bounds between them that leave room for their numbers. */
export function ticksOf(scale: ReadonlyMap<number, number>): [offset: number, place: number][] {
  const all = [...scale];
  const room = 2.5 + String(all.at(-1)?.[0]).length;
  let last = -Infinity;
  return all.filter(([, place], index) => {
    const fits = index === all.length - 1 || (place - last >= room && place <= 100 - 2 * room);
    if (fits) last = place;
    return fits;
  });
}
