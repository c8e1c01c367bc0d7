/**
 * Lets a trial use the lists of the rules in force. The playground opens no file and no ConfigMap
 * itself, so a trial can reach only what a rule in force has already read.
 */
import { isDeepStrictEqual } from 'node:util';
import type { GatekeeperRule, ListSource } from '@kafka-gatekeeper/crds';
import { listSources, listsOf, type Entries } from '@kafka-gatekeeper/rules';
import type { RecordAccess } from '../http/permissions.ts';

export interface LentList {
  readonly namespace: string | undefined;
  readonly source: ListSource;
  /** Absent if the caller may not use the list. */
  readonly entries?: Entries;
}

const INSTEAD = "To try it, give some entries as values, or paste a ConfigMap's manifest too";

/** A trial tells whether a value is in a list, and a list of customers is as private as a record. */
function mayUse({ metadata, spec }: GatekeeperRule, access: RecordAccess): boolean {
  const teams = [metadata.namespace, spec.owner?.default];
  return access.seesAll || teams.some((team) => team !== undefined && access.isInTeamOf(team));
}

/** The lists in force that the pasted text mentions. Others are not worth copying to the worker. */
export function listsToLend(
  pasted: string,
  inForce: readonly GatekeeperRule[],
  access: RecordAccess,
): LentList[] {
  return inForce.flatMap((rule) =>
    listSources(rule).flatMap(([name, source]) => {
      const mention = source.file ?? source.configMap?.name;
      if (mention === undefined || !pasted.includes(mention)) return [];
      const entries = mayUse(rule, access) ? listsOf(rule).get(name) : undefined;
      return { namespace: rule.metadata.namespace, source, entries };
    }),
  );
}

/** The entries for a list of a pasted rule, or a sentence that says why there are none. */
export function borrow(
  lent: readonly LentList[],
  { metadata }: GatekeeperRule,
  source: ListSource,
): Entries | string {
  const same = lent.filter(
    (list) => list.namespace === metadata.namespace && isDeepStrictEqual(list.source, source),
  );
  if (same.length === 0) return `no rule in force in this namespace has such a list. ${INSTEAD}`;
  const entries = same.find((list) => list.entries)?.entries;
  return entries ?? `only admins and the team of its rule may use this list here. ${INSTEAD}`;
}
