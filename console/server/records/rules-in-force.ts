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
import { letterSources } from './topic-access.ts';

export interface PackedRules {
  readonly documents: readonly string[];
  readonly lists: readonly { rule: string; source: ListSource; entries: Entries }[];
}

/** Packs the rules that a read of `topic` needs. Dead letters can come from any topic. */
export function packRules(inForce: RuleSet | undefined, topic: string): PackedRules {
  const all = inForce?.rules ?? [];
  const holdsLetters = letterSources(all, topic).length > 0;
  const rules = holdsLetters ? all : (inForce?.forTopic(topic)?.rules ?? []);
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
