/** Pairs starts with sources, one to one and as many as possible, in every way that this can be done. */
export interface Pairings<Start, Source> {
  /** For each start, the sources that it has in some pairing. */
  readonly sourcesOf: Map<Start, Source[]>;
  /** What some pairing leaves single. */
  readonly singleStarts: Set<Start>;
  readonly singleSources: Set<Source>;
}

export function pairUp<Start, Source>(
  starts: readonly Start[],
  sources: readonly Source[],
  fits: (start: Start, source: Source) => boolean,
): Pairings<Start, Source> {
  const options = new Map(starts.map((it) => [it, sources.filter((source) => fits(it, source))]));
  const takenBy = new Map<Source, Start>();

  function place(start: Start, tried: Set<Source>): boolean {
    const source =
      options.get(start)!.find((it) => !takenBy.has(it)) ??
      options.get(start)!.find((it) => !tried.has(it) && place(takenBy.get(it)!, tried.add(it)));
    if (source !== undefined) takenBy.set(source, start);
    return source !== undefined;
  }
  const unplaced = starts.filter((start) => !place(start, new Set()));

  /** The starts that would have to make way, in turn, if this one took another source. */
  function displaced(start: Start): Set<Start> {
    const reached = new Set([start]);
    for (const each of reached) {
      for (const source of options.get(each)!) reached.add(takenBy.get(source) ?? start);
    }
    return reached;
  }
  const displacedBy = new Map(starts.map((start) => [start, displaced(start)]));
  const hasFreeOption = (start: Start): boolean =>
    options.get(start)!.some((source) => !takenBy.has(source));
  const yielding = (source: Source): Set<Start> => displacedBy.get(takenBy.get(source)!)!;

  const singleStarts = new Set(unplaced.flatMap((start) => [...displacedBy.get(start)!]));
  const singleSources = new Set(
    sources.filter((it) => !takenBy.has(it) || yielding(it).values().some(hasFreeOption)),
  );
  const sourcesOf = new Map<Start, Source[]>();
  for (const [start, own] of options) {
    const isPossible = (it: Source): boolean =>
      singleStarts.has(start) || singleSources.has(it) || yielding(it).has(start);
    sourcesOf.set(start, own.filter(isPossible));
  }
  return { sourcesOf, singleStarts, singleSources };
}
