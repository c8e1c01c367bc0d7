/** Computes a value from a record, with an expression that is written as in one of its rules. */
import type { Field, GatekeeperRule } from '@kafka-gatekeeper/crds';
import { EditError, ExactNumber, type Json, type RecordView } from '@kafka-gatekeeper/serde';
import { withAbsentComparisons } from '../cel/absence.ts';
import { OVER_BUDGET } from '../cel/budget.ts';
import { costPerByte } from '../cel/cost.ts';
import { inputsOf, type Expr } from '../cel/expr.ts';
import { causeOf } from '../cel/failure.ts';
import { Decimal, MAX_DECIMAL_DIGITS } from '../cel/functions/decimals.ts';
import { ITEM, type Path } from '../cel/path.ts';
import { Duration, Timestamp } from '../cel/time.ts';
import { listsOf } from '../lists/reference-lists.ts';
import type { Problem } from '../problem.ts';
import { compileExpression } from './compile-condition.ts';
import { compileRule } from './compile-rule.ts';
import { declareFields } from './declarations.ts';
import type { Decoding } from './decoders.ts';
import { compileOwner } from './owner.ts';
import type { RecordInputs } from './record-inputs.ts';
import { Validator } from './validator.ts';

/** Gives the digits to write for a double in a result. */
export type SpellDouble = (value: number) => string;

/** The result for the item at these indexes, or with none outside a list. Throws an EditError. */
export type Results = (indexes: readonly number[], spell: SpellDouble) => Json;

export interface ValueExpression {
  /** The fields that the expression reads. */
  readonly reads: readonly Path[];
  evaluate(record: RecordView, topic: string): Results;
}

export interface ValueSource {
  readonly text: string;
  /** The field that `it` stands for. Inside a list, the expression runs for each item. */
  readonly own: Path;
  /** These stand in for the rule's own. */
  readonly fields: Field[];
}

/** The path that a name stands for in a rule, which may have a `root`. */
export function pathInRule({ spec }: GatekeeperRule, name: string): Path {
  return declareFields(spec).resolve(name);
}

/** The paths of the fields that a rule declares or reads. */
export function pathsReadBy(source: GatekeeperRule): Path[] {
  return compileRule(source).rule.inputs.flatMap((input) => ('path' in input ? [input.path] : []));
}

function toJson(value: unknown, spell: SpellDouble): Json {
  if (value instanceof Error) throw new EditError(causeOf(value));
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint') return new ExactNumber(String(value));
  if (Number.isFinite(value)) return new ExactNumber(spell(value as number));
  if (Decimal.isDecimal(value) && Math.abs(value.e) <= MAX_DECIMAL_DIGITS)
    return new ExactNumber(value.toFixed());
  if (value instanceof Timestamp || value instanceof Duration) return value.toString();
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (Array.isArray(value)) return value.map((item) => toJson(item, spell));
  if (value instanceof Map)
    return new Map([...value].map(([key, entry]) => [String(key), toJson(entry, spell)]));
  throw new EditError('its result cannot be written as JSON');
}

/** Goes through lists that lie one inside the other, and yields each item of the innermost. */
function* itemsOf(inputs: RecordInputs, [number, ...inner]: number[]): Generator<RecordInputs> {
  if (number === undefined) return yield inputs;
  const list = inputs.field(number);
  if (!inputs.isWellTyped(list)) return;
  for (const item of inputs.items(list)) yield* itemsOf(item, inner);
}

/** Returns the problem if the expression is not valid. */
export function compileValueExpression(
  source: GatekeeperRule,
  { text, own, fields }: ValueSource,
  decoding: Decoding,
): ValueExpression | Problem {
  const spec = { ...source.spec, fields, owner: undefined };
  const scope = declareFields(spec);
  for (const [name, entries] of listsOf(source)) scope.lists.set(name, entries);
  scope.ownFieldMayBeAbsent = true;
  scope.declareListsAbove(own);
  const lists = own.flatMap((step, index) => {
    if (step !== ITEM) return [];
    scope.field(own.slice(0, index + 1));
    return scope.field(own.slice(0, index));
  });
  const problems: Problem[] = [];
  const finish = (expr: Expr): Expr => withAbsentComparisons(expr, scope, false);
  const compiled = compileExpression({ text, place: [], ownField: own, finish }, scope, problems);
  if (compiled === undefined) return problems[0]!;

  const { rule } = compileRule(source);
  const reading = {
    ...rule,
    owner: compileOwner(spec, scope, []),
    inputs: scope.inputs,
    itemMembers: scope.itemMembers,
    when: undefined,
    checks: [],
    costPerByte: rule.costPerByte + costPerByte(compiled.expr),
  };
  const validator = new Validator([reading], decoding);
  const checker = validator.checkers[0]!;
  const read = inputsOf(compiled.expr).map((number) => scope.inputs[number]!);
  return {
    reads: read.flatMap((input) => ('path' in input ? [input.path] : [])),
    evaluate(record, topic) {
      const visit = checker.visit(validator.decode(record)[0], record, topic);
      const results = new Map<string, unknown>();
      checker.openBudget(visit);
      try {
        for (const item of itemsOf(visit.inputs, lists)) {
          results.set(item.indexes.join(), compiled.evaluate(item));
          checker.openBudget(visit);
        }
      } catch (error) {
        throw error === OVER_BUDGET ? new EditError(OVER_BUDGET.message) : error;
      }
      return (indexes, spell) => {
        if (!results.has(indexes.join())) throw new EditError('there is no such item');
        return toJson(results.get(indexes.join()), spell);
      };
    },
  };
}
