/**
 * Maximum bipartite matching. Pairs starts with sources, one to one and as many as possible. There
 * can be several such largest pairings, and the result says what holds in at least one of them.
 */
export interface Pairings<Start, Source> {
  /** For each start, the sources that it has in some largest pairing. */
  readonly sourcesOf: Map<Start, Source[]>;
  /** The starts and the sources that have no partner in some largest pairing. */
  readonly singleStarts: Set<Start>;
  readonly singleSources: Set<Source>;
}

export function pairUp<Start, Source>(
  starts: readonly Start[],
  sources: readonly Source[],
  fits: (start: Start, source: Source) => boolean,
): Pairings<Start, Source> {
  const options = new Map(
    starts.map((start) => [start, sources.filter((source) => fits(start, source))]),
  );
  const takenBy = new Map<Source, Start>();

  /**
   * Gives the start a free source, or else one whose present start can move to another. Returns
   * false if there is neither.
   */
  function place(start: Start, tried: Set<Source>): boolean {
    const canBeFreed = (source: Source): boolean =>
      !tried.has(source) && place(takenBy.get(source)!, tried.add(source));
    const own = options.get(start)!;
    const chosen = own.find((source) => !takenBy.has(source)) ?? own.find(canBeFreed);
    if (chosen !== undefined) takenBy.set(chosen, start);
    return chosen !== undefined;
  }
  const unplaced = starts.filter((start) => !place(start, new Set()));

  /** The start itself, and all that might have to make way in turn if it took another source. */
  function displaced(start: Start): Set<Start> {
    const reached = new Set([start]);
    for (const moving of reached) {
      for (const source of options.get(moving)!) reached.add(takenBy.get(source) ?? start);
    }
    return reached;
  }
  const displacedBy = new Map(starts.map((start) => [start, displaced(start)]));
  const hasFreeOption = (start: Start): boolean =>
    options.get(start)!.some((source) => !takenBy.has(source));
  const movedToFree = (source: Source): Set<Start> => displacedBy.get(takenBy.get(source)!)!;

  const singleStarts = new Set(unplaced.flatMap((start) => [...displacedBy.get(start)!]));
  const mayStaySingle = (source: Source): boolean =>
    !takenBy.has(source) || movedToFree(source).values().some(hasFreeOption);
  const singleSources = new Set(sources.filter(mayStaySingle));
  const sourcesOf = new Map<Start, Source[]>();
  for (const [start, own] of options) {
    const isPossible = (source: Source): boolean =>
      singleStarts.has(start) || singleSources.has(source) || movedToFree(source).has(start);
    sourcesOf.set(start, own.filter(isPossible));
  }
  return { sourcesOf, singleStarts, singleSources };
}
