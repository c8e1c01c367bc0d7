interface Span {
  begin: number;
  end: number;
}

/**
 * Gives a position, in percent, to every offset at which a range starts or ends. Widths grow with
 * the logarithm of a range's length, so ten lost offsets still show beside a billion good ones.
 */
export function offsetScale(spans: readonly Span[]): Map<number, number> {
  const bounds = [...new Set(spans.flatMap(({ begin, end }) => [begin, end]))].sort(
    (a, b) => a - b,
  );
  let total = 0;
  const places = bounds.map((offset, index) => {
    if (index > 0) total += 1 + Math.log2(offset - bounds[index - 1]!);
    return total;
  });
  return new Map(
    bounds.map((offset, index) => [offset, total === 0 ? 0 : (100 * places[index]!) / total]),
  );
}

/**
 * Picks the offsets to label on the axis: both ends, and any between that have room for a label.
 */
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
