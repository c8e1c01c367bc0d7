/** Chooses the entries with which a rule comes into force, where some list cannot be read. */
import { isDeepStrictEqual } from 'node:util';
import { enforces, type GatekeeperRule } from '@kafka-gatekeeper/crds';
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

/** What a rule does that needs a grant on Kubernetes. */
function powersOf({ spec }: GatekeeperRule): Set<string> {
  const powers = new Set(spec.topics.map((topic) => `observe ${topic}`));
  if (enforces(spec)) powers.add('enforce');
  if (spec.deadLetter) powers.add(`dead letters to ${spec.deadLetter.topic}`);
  if (spec.samples) powers.add('samples');
  return powers;
}

/**
 * Whether the older version may stand in for one whose list cannot be read. The operator checks the
 * grants of the newer version only, so a team could otherwise keep a withdrawn right by naming a
 * file that does not exist.
 */
export function mayStandIn(older: GatekeeperRule, newer: GatekeeperRule): boolean {
  return powersOf(older).isSubsetOf(powersOf(newer));
}
