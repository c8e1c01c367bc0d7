/** Whose fetch is it? A fetch names no group, so it is credited by the identity that made it. */
import { below, intersect, subtract, type Span } from './spans.ts';
import { append, keep, type Group, type History, type Reader, type Source } from './state.ts';

/** For this long after its last sign of life, a group may be the one that fetches. */
const ACTIVE_MS = 600_000;

/** Some clients name their software on only one of their connections. */
export function sameClient(a: Source, b: Source): boolean {
  const software = a.software === b.software || a.software === '' || b.software === '';
  return a.client === b.client && a.principal === b.principal && software;
}

export function isCredited(reader: Reader, group: Group): boolean {
  if (reader.group !== null) return reader.group === group.name;
  return group.ties.some((tie) => sameClient(tie, reader.via[0]!));
}

export function readersOf(history: History, group: Group): Reader[] {
  return history.readers.filter((reader) => isCredited(reader, group));
}

export function isUnclaimed(history: History, reader: Reader): boolean {
  return !history.groups.some((group) => isCredited(reader, group));
}

/** What the reader was served that may as well have gone to another group. */
export function sharedSpans(history: History, group: Group, reader: Reader, clock: number): Span[] {
  let limit = 0;
  for (const other of history.groups) {
    if (other === group || reader.group !== null || !isCredited(reader, other)) continue;
    limit = Math.max(limit, clock - other.since < ACTIVE_MS ? Infinity : other.reached);
  }
  return intersect(reader.served, below(limit));
}

export function ownSpans(history: History, group: Group, reader: Reader, clock: number): Span[] {
  return subtract(reader.served, sharedSpans(history, group, reader, clock));
}

/** Moves a source to the end of a list of the latest few. */
export function remember(
  list: readonly Source[],
  source: Source,
  limit: number,
): readonly Source[] {
  if (list.at(-1) === source) return list;
  const others = keep(list, (each) => !sameSource(each, source));
  return others.length === 0 ? alone(source) : append(others, source, limit);
}

const ALONE = new WeakMap<Source, readonly Source[]>();

/** Most lists hold one source, and all those of one source are the same array. */
export function alone(source: Source): readonly Source[] {
  if (!ALONE.has(source)) ALONE.set(source, [source]);
  return ALONE.get(source)!;
}

function sameSource(a: Source, b: Source): boolean {
  return a.host === b.host && a.software === b.software && sameClient(a, b);
}

/** One object for each distinct source, however many partitions it appears on. */
export class Sources {
  readonly #known = new Map<string, Source>();

  intern(seen: Partial<Source> & Pick<Source, 'client' | 'host' | 'facility'>): Source {
    const { client, principal = '', software = '', host, facility } = seen;
    const key = JSON.stringify([client, principal, software, host, facility]);
    let source = this.#known.get(key);
    if (source) return source;
    if (this.#known.size >= 10_000) this.#known.clear();
    source = { client, principal, software, host, facility };
    this.#known.set(key, source);
    return source;
  }
}
