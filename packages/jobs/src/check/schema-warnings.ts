/** Reports the fields that rules name and their schemas lack. It needs no record. */
import { qualifiedName, subjectsOf, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { describeProblem, type RuleSet } from '@kafka-gatekeeper/rules';
import type { Schema, SchemaLookup } from '@kafka-gatekeeper/serde';
import { messageOf } from '@kafka-gatekeeper/wire';
import { printable } from '../text.ts';

const NOT_COMPARED =
  'is compared with no schema, as the registry has no subject TOPIC-value for it. To name another, set schema.subject';

/**
 * Returns how many warnings it printed. Throws if the registry gives no answer. Given the registry,
 * it also notes each rule for which that has no schema.
 */
export async function warnOfMisfits(
  ruleSet: RuleSet,
  rules: readonly GatekeeperRule[],
  registry?: SchemaLookup,
): Promise<number> {
  let count = 0;
  for (const rule of rules) {
    const name = qualifiedName(rule.metadata);
    let hasSchema = Object.values(rule.spec.schema ?? {}).some(Boolean);
    const watched = registry && {
      async latest(subject: string): Promise<Schema | undefined> {
        const schema = await registry.latest(subject);
        hasSchema ||= schema !== undefined && subject.endsWith('-value');
        return schema;
      },
    };
    const problems = await ruleSet.schemaProblems(rule, watched).catch((error: unknown) => {
      throw new Error(`cannot compare ${name} with its schema: ${printable(messageOf(error))}`);
    });
    for (const problem of problems)
      console.error(`warning: ${printable(describeProblem(problem))}`);
    count += problems.length;
    // Silence would read as if the rule had been found to fit.
    if (registry && !hasSchema && problems.length === 0)
      console.error(`note: ${name} ${NOT_COMPARED}`);
  }
  return count;
}

/** For a run with no registry, in which a subject's schema cannot be looked at. */
export function noteUnreadSubjects(rules: readonly GatekeeperRule[]): void {
  if (rules.some(({ spec }) => subjectsOf(spec).length > 0))
    console.error(
      "note: to compare the rules with their subjects' schemas, pass --schema-registry",
    );
}
