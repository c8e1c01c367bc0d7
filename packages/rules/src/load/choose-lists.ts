/** Chooses the entries with which a rule comes into force, where some list cannot be read. */
import { isDeepStrictEqual } from 'node:util';
import {
  enforces,
  showsValues,
  specWithout,
  type GatekeeperRule,
  type RuleRight,
} from '@kafka-gatekeeper/crds';
import { declaredLists, ownEntries, type ListLookup } from '../lists/read-lists.ts';
import { listsOf, type Entries, type ReferenceLists } from '../lists/reference-lists.ts';
import { problemAt, type Problem } from '../problem.ts';
import type { ResourceEntry } from './parse-file.ts';

export interface ChosenLists {
  readonly lists: ReferenceLists;
  /** The problems of the lists that keep the entries which they had in `before`. */
  readonly stale: Problem[];
  /** The problems of the lists that have no entries to fall back on. */
  readonly unread: Problem[];
}

export function chooseLists(
  entry: ResourceEntry,
  lookUp: ListLookup,
  before: GatekeeperRule | undefined,
): ChosenLists {
  const lists = new Map<string, Entries>();
  const stale: Problem[] = [];
  const unread: Problem[] = [];
  for (const list of declaredLists(entry)) {
    const { name, source } = list;
    const result = ownEntries(list) ?? lookUp(list);
    if (typeof result !== 'string') {
      lists.set(name, result);
      continue;
    }
    const hadSameSource = before && isDeepStrictEqual(before.spec.lists?.[name], source);
    if (hadSameSource) lists.set(name, listsOf(before).get(name)!);
    (hadSameSource ? stale : unread).push(problemAt(['spec', 'lists', name], result));
  }
  return { lists, stale, unread };
}

function mayShowValues({ spec }: GatekeeperRule): boolean {
  return spec.samples !== undefined || (spec.monitors ?? []).some(showsValues);
}

/**
 * The older version of a rule, to stand in for a newer one whose list cannot be read. It is cut down
 * to the newer one's topics and rights. The operator checks the grants of the newer version only, so
 * a team could otherwise keep a withdrawn right by naming a file that does not exist.
 */
export function standIn(older: GatekeeperRule, newer: GatekeeperRule): GatekeeperRule | undefined {
  const topics = older.spec.topics.filter((topic) => newer.spec.topics.includes(topic));
  if (topics.length === 0) return undefined;
  const givenUp: RuleRight[] = [];
  if (!enforces(newer.spec)) givenUp.push('Enforce');
  if (older.spec.deadLetter?.topic !== newer.spec.deadLetter?.topic) givenUp.push('DeadLetter');
  if (!mayShowValues(newer)) givenUp.push('Samples');
  return { ...older, spec: { ...specWithout(givenUp, older.spec), topics } };
}
