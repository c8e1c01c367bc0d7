/** Sorted, disjoint, half-open ranges. No function changes its arguments. */
export interface Span {
  readonly begin: number;
  readonly end: number;
}

export function overlap(a: Span, b: Span): number {
  return Math.max(0, Math.min(a.end, b.end) - Math.max(a.begin, b.begin));
}

export function size(spans: readonly Span[]): number {
  return spans.reduce((sum, { begin, end }) => sum + end - begin, 0);
}

export function below(end: number): Span[] {
  return end > 0 ? [{ begin: 0, end }] : [];
}

/** The index of the first span that ends after an offset. */
export function firstAfter(spans: readonly Span[], offset: number): number {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (spans[middle]!.end <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function overlapping<T extends Span>(spans: readonly T[], { begin, end }: Span): T[] {
  const from = firstAfter(spans, begin);
  let to = from;
  while (to < spans.length && spans[to]!.begin < end) to++;
  return spans.slice(from, to);
}

/** The parts of `spans` that lie within `others`. */
export function intersect<T extends Span>(spans: readonly T[], others: readonly Span[]): T[] {
  return spans.flatMap((span) =>
    overlapping(others, span).map((other) => ({
      ...span,
      begin: Math.max(span.begin, other.begin),
      end: Math.min(span.end, other.end),
    })),
  );
}

export function subtract<T extends Span>(spans: readonly T[], others: readonly Span[]): T[] {
  const rest: T[] = [];
  for (const span of spans) {
    let { begin } = span;
    for (const other of overlapping(others, span)) {
      if (other.begin > begin) rest.push({ ...span, begin, end: other.begin });
      begin = other.end;
    }
    if (begin < span.end) rest.push(begin === span.begin ? span : { ...span, begin });
  }
  return rest;
}

/** Lays a span over the others, and joins it with the neighbours that are `alike`. */
export function paint<T extends Span>(
  spans: readonly T[],
  span: T,
  alike: (a: T, b: T) => boolean = () => true,
): T[] {
  const rest = subtract(spans, [span]);
  let from = firstAfter(rest, span.begin);
  let to = from;
  let { begin, end } = span;
  const [before, after] = [rest[from - 1], rest[to]];
  if (before?.end === begin && alike(before, span)) [begin, from] = [before.begin, from - 1];
  if (after?.begin === end && alike(after, span)) [end, to] = [after.end, to + 1];
  return rest.toSpliced(from, to - from, { ...span, begin, end });
}

/** Takes spans in any order, overlapping or not. */
export function union(spans: readonly Span[]): Span[] {
  const joined: { begin: number; end: number }[] = [];
  for (const { begin, end } of spans.toSorted((a, b) => a.begin - b.begin)) {
    const last = joined.at(-1);
    if (last && begin <= last.end) last.end = Math.max(last.end, end);
    else joined.push({ begin, end });
  }
  return joined;
}
