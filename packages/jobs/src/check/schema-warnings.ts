/** Reports the fields that rules name and their schemas lack. It needs no record. */
import { qualifiedName, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { describeProblem, type RuleSet } from '@kafka-gatekeeper/rules';
import { messageOf } from '@kafka-gatekeeper/wire';
import { printable } from './report.ts';

/** Returns how many warnings it printed. Throws if the registry gives no answer. */
export async function warnOfMisfits(
  ruleSet: RuleSet,
  rules: readonly GatekeeperRule[],
): Promise<number> {
  let count = 0;
  for (const rule of rules) {
    const problems = await ruleSet.schemaProblems(rule).catch((error: unknown) => {
      const name = qualifiedName(rule.metadata);
      throw new Error(`cannot compare ${name} with its schema: ${printable(messageOf(error))}`);
    });
    for (const problem of problems)
      console.error(`warning: ${printable(describeProblem(problem))}`);
    count += problems.length;
  }
  return count;
}

/** For a run with no registry, in which a subject's schema cannot be looked at. */
export function noteUnreadSubjects(rules: readonly GatekeeperRule[]): void {
  if (rules.some(({ spec }) => spec.schema?.subject ?? spec.key?.subject))
    console.error(
      "note: to compare the rules with their subjects' schemas, pass --schema-registry",
    );
}
