/**
 * Carries the rules in force to a worker thread. Compiled rules cannot pass between threads, and the
 * files on disk may by now hold other rules, or broken ones.
 */
import { isDeepStrictEqual } from 'node:util';
import { qualifiedName, type GatekeeperRule, type ListSource } from '@kafka-gatekeeper/crds';
import {
  listSources,
  listsOf,
  parsePastedRules,
  type Decoding,
  type Entries,
  type RuleSet,
} from '@kafka-gatekeeper/rules';
import type { Reader } from '../access/record-grants.ts';
import { letterSources, overlap } from './topic-access.ts';

export interface PackedRules {
  readonly documents: readonly string[];
  readonly lists: readonly { rule: string; source: ListSource; entries: Entries }[];
}

/**
 * Packs the rules that a read of `topic` needs. Any topic can hold dead letters, and a letter's owner
 * is found by all the rules of the topic that it came from.
 */
export function packRules(
  inForce: RuleSet | undefined,
  topic: string,
  { grants }: Reader,
): PackedRules {
  const all = inForce?.rules ?? [];
  const needed = [topic, ...grants.filter(({ ownOnly }) => ownOnly).map(({ topics }) => topics)];
  const isNeeded = ({ spec }: GatekeeperRule): boolean =>
    spec.topics.some((pattern) => needed.some((each) => overlap(pattern, each)));
  const rules = letterSources(all, topic).length > 0 ? all : all.filter(isNeeded);
  return { documents: rules.map((rule) => JSON.stringify(rule)), lists: rules.flatMap(packLists) };
}

function packLists(rule: GatekeeperRule): PackedRules['lists'] {
  return listSources(rule).map(([name, source]) => ({
    rule: qualifiedName(rule.metadata),
    source,
    entries: listsOf(rule).get(name)!,
  }));
}

export async function unpackRules(
  { documents, lists }: PackedRules,
  decoding: Decoding,
): Promise<RuleSet | undefined> {
  if (documents.length === 0) return undefined;
  return parsePastedRules(
    documents.join('\n---\n'),
    'the rules in force',
    ({ rule, source }) =>
      lists.find(
        (list) =>
          list.rule === qualifiedName(rule.metadata) && isDeepStrictEqual(list.source, source),
      )!.entries,
    decoding,
  );
}
