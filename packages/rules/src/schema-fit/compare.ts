/**
 * Compares a rule with the schemas of its records, before any record arrives. The problems are only
 * warnings: a later version of a schema may add a field, and enforcement must not lapse until then.
 */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { isInValue } from '../cel/path.ts';
import type { CompiledRule } from '../engine/compile-rule.ts';
import { problemAt, type Problem } from '../problem.ts';
import { describeMisfit, suggestName } from './describe-misfit.ts';
import { findMisfits, withoutRepeats, type Misfit } from './misfits.ts';
import { namedFields, type NamedField } from './named-fields.ts';
import { schemasOf, type LatestSchemas, type RuleSchema } from './rule-schemas.ts';

/** Each problem costs a search of the schema for a similar name. */
const MAX_PROBLEMS = 50;

/** The misfits of the record type that the rule fits best. */
async function misfitsIn(fields: readonly NamedField[], { types }: RuleSchema): Promise<Misfit[]> {
  let fewest: Misfit[] | undefined;
  for (const type of types) {
    // A proxy serves its clients between the many messages of a large Protobuf schema.
    await yieldToEventLoop();
    const misfits = findMisfits(fields, type);
    if (fewest === undefined || misfits.length < fewest.length) fewest = misfits;
    if (fewest.length === 0) break;
  }
  return fewest ?? [];
}

async function partProblems(
  fields: readonly NamedField[],
  schemas: readonly RuleSchema[],
): Promise<Problem[]> {
  const found: Misfit[][] = [];
  for (const schema of schemas) found.push(await misfitsIn(fields, schema));
  const byField = Map.groupBy(found.flat(), ({ field }) => field);
  const problems: Problem[] = [];
  for (const [index, schema] of schemas.entries()) {
    const mistakes = found[index]!.filter((misfit) => {
      const { field } = misfit;
      // A rule for several topics may name an optional field that only some of them have.
      if (!field.isRequired && byField.get(field)!.length < schemas.length) return false;
      // A schema is expected to lack a forbidden field, so only a near miss is worth a warning.
      return field.use !== 'forbidden' || suggestName(misfit) !== '';
    });
    for (const misfit of withoutRepeats(mistakes, MAX_PROBLEMS - problems.length)) {
      const { place } = misfit.field;
      const exactPlace = misfit.kind === 'notAsDeclared' ? place.with(-1, 'type') : place;
      problems.push(problemAt(exactPlace, describeMisfit(misfit, schema.name)));
    }
  }
  return problems;
}

/** Rejects if the registry gives no answer. With no registry, only the rule's own schemas count. */
export async function compareWithSchemas(
  rule: CompiledRule,
  registry: LatestSchemas | undefined,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  const fields = [...namedFields(rule)];
  const parts = { value: rule.valueType !== undefined, key: rule.source.spec.key !== undefined };
  for (const part of ['value', 'key'] as const) {
    if (!parts[part]) continue;
    const schemas = await schemasOf(rule, part, registry, problems);
    const inPart = fields.filter(({ path }) => isInValue(path) === (part === 'value'));
    problems.push(...(await partProblems(inPart, schemas)));
  }
  return problems;
}
