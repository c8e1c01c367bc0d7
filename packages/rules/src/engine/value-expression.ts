/** Computes a value from a record, with an expression that is written as in one of its rules. */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { EditError, ExactNumber, type Json, type RecordView } from '@kafka-gatekeeper/serde';
import { withAbsentComparisons } from '../cel/absence.ts';
import { costPerByte } from '../cel/cost.ts';
import type { Expr } from '../cel/expr.ts';
import { causeOf } from '../cel/failure.ts';
import { Decimal, MAX_DECIMAL_DIGITS } from '../cel/functions/decimals.ts';
import type { Path } from '../cel/path.ts';
import { Duration, Timestamp } from '../cel/time.ts';
import type { Problem } from '../problem.ts';
import { compileExpression } from './compile-condition.ts';
import { compileRule } from './compile-rule.ts';
import { declareFields } from './declarations.ts';
import type { Decoding } from './decoders.ts';
import { compileOwner } from './owner.ts';
import { Validator } from './validator.ts';

/** Throws an EditError if the expression has no value for the record. */
export type ValueExpression = (record: RecordView, topic: string) => Json;

/** The path that a name stands for in a rule, which may have a `root`. */
export function pathInRule({ spec }: GatekeeperRule, name: string): Path {
  return declareFields(spec).resolve(name);
}

function toJson(value: unknown): Json {
  if (value instanceof Error) throw new EditError(causeOf(value));
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint' || Number.isFinite(value))
    return new ExactNumber(`${value as number}`);
  if (Decimal.isDecimal(value) && Math.abs(value.e) <= MAX_DECIMAL_DIGITS)
    return new ExactNumber(value.toFixed());
  if (value instanceof Timestamp || value instanceof Duration) return value.toString();
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map)
    return new Map([...value].map(([key, entry]) => [String(key), toJson(entry)]));
  throw new EditError('its result cannot be written as JSON');
}

/** `it` stands for the field at `own`. Returns the problem if the expression is not valid. */
export function compileValueExpression(
  source: GatekeeperRule,
  { text, own }: { text: string; own?: Path },
  decoding: Decoding,
): ValueExpression | Problem {
  const spec = { ...source.spec, owner: undefined };
  const scope = declareFields(spec);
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
  return (record, topic) => {
    const visit = checker.visit(validator.decode(record)[0], record, topic);
    checker.openBudget(visit);
    return toJson(compiled.evaluate(visit.inputs));
  };
}
