import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { problemAt, type Problem } from '../problem.ts';

/** The entries of each list of one rule, by the list's name. */
export type ReferenceLists = ReadonlyMap<string, ReadonlySet<string>>;

export function* listProblems({ spec }: GatekeeperRule): Generator<Problem> {
  for (const [name, list] of Object.entries(spec.lists ?? {})) {
    if (Object.keys(list).length === 1) continue;
    yield problemAt(['spec', 'lists', name], 'set one of values, file and configMap');
  }
}
