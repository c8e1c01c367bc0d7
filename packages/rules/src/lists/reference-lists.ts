/** A rule's reference lists, once they have been read. */
import { hash } from 'node:crypto';
import { MAX_LISTS, type GatekeeperRule, type ListSource } from '@kafka-gatekeeper/crds';
import { problemAt, type Problem } from '../problem.ts';

const MAX_NAME_LENGTH = 128;

export type Entries = ReadonlySet<string>;

/** The entries of each list of one rule, by the list's name. */
export type ReferenceLists = ReadonlyMap<string, Entries>;

/** Says why a list cannot be read. The message never quotes an entry, as the list may be private. */
export class ListError extends Error {
  override readonly name = 'ListError';
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }

  /** The message, after the name of the file or ConfigMap and the line. */
  at(place: string): string {
    return `${place}${this.line === undefined ? '' : `, line ${this.line}`}: ${this.message}`;
  }
}

/** For `.catch()`: returns a ListError as a value, and throws any other error again. */
export function returnListError(error: unknown): ListError {
  if (error instanceof ListError) return error;
  throw error;
}

export function listSources({ spec }: GatekeeperRule): [name: string, source: ListSource][] {
  return Object.entries(spec.lists ?? {});
}

/** What is wrong with the way that a list is declared, if anything. */
export function sourceFault(source: ListSource): string | undefined {
  const { values, file, configMap, column, columnNumber } = source;
  const origins = [values, file, configMap].filter((origin) => origin !== undefined);
  const columns = [column, columnNumber].filter((choice) => choice !== undefined);
  if (origins.length !== 1) return 'set one of values, file and configMap';
  if (columns.length > 1) return 'set column or columnNumber, not both';
  if (values && columns.length > 0) return 'only a file or a configMap has columns';
  if (values?.length === 0) return 'has no entries, so no value would be in it';
  return undefined;
}

export function* listProblems(rule: GatekeeperRule): Generator<Problem> {
  const sources = listSources(rule);
  if (sources.length > MAX_LISTS) {
    yield problemAt(['spec', 'lists'], `must have at most ${MAX_LISTS} lists`);
  }
  for (const [name, source] of sources) {
    const fault =
      name.length > MAX_NAME_LENGTH
        ? `must have a name of at most ${MAX_NAME_LENGTH} characters`
        : sourceFault(source);
    if (fault) yield problemAt(['spec', 'lists', name], fault);
  }
}

const digests = new WeakMap<Entries, string>();

function digestOfEntries(entries: Entries): string {
  if (!digests.has(entries)) digests.set(entries, hash('sha256', JSON.stringify([...entries])));
  return digests.get(entries)!;
}

const listsByRule = new WeakMap<GatekeeperRule, ReferenceLists>();

/** Returns a copy of the rule, for which `listsOf` gives these lists. */
export function withLists(rule: GatekeeperRule, lists: ReferenceLists): GatekeeperRule {
  const copy = { ...rule };
  listsByRule.set(copy, lists);
  return copy;
}

/** The lists with which one of a RuleSet's rules was compiled. */
export function listsOf(rule: GatekeeperRule): ReferenceLists {
  return listsByRule.get(rule) ?? new Map();
}

/** A hash of the entries of each list of one of a RuleSet's rules, wherever they came from. */
export function listDigests(rule: GatekeeperRule): [name: string, digest: string][] {
  const lists = listsOf(rule);
  return [...lists.keys()].sort().map((name) => [name, digestOfEntries(lists.get(name)!)]);
}
