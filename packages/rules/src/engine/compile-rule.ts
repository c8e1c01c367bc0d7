import { qualifiedName, topicMatches, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { joinPath, splitPath, type ValueType } from '@kafka-gatekeeper/serde';
import { withAbsence } from '../cel/absence.ts';
import { checkExpression } from '../cel/check-expression.ts';
import { costPerByte } from '../cel/cost.ts';
import { createEvaluator } from '../cel/evaluator.ts';
import type { Evaluator } from '../cel/evaluator.ts';
import { ExpressionError } from '../cel/expr.ts';
import type { Expr, Input } from '../cel/expr.ts';
import { Scope } from '../cel/scope.ts';
import { listProblems, type ReferenceLists } from '../lists/reference-lists.ts';
import { monitorProblems } from '../monitor-problems.ts';
import { problemAt } from '../problem.ts';
import type { Problem } from '../problem.ts';
import { rollOutProblems } from '../roll-out-problems.ts';
import type { CheckName } from '../verdict.ts';
import { onlyFailsWithout } from './presence.ts';

export const MAX_PATH_STEPS = 32;

const NEVER_FAILS =
  "can never fail for lack of this field, because a field's rule runs only when the field is there. Move the condition to checks";

export interface Condition {
  readonly expr: Expr;
  readonly evaluate: Evaluator;
  /** The message of the violation when the expression is false. */
  readonly message: string;
}

/** One compiled check: a declared field, which may have an expression, or a named condition. */
export interface Check {
  readonly name: string;
  /** The key of this check in `SkipCounts`, which compares keys by identity. */
  readonly id: CheckName;
  readonly field?: { readonly input: number; readonly type: ValueType; readonly optional: boolean };
  readonly condition?: Condition;
}

export interface CompiledRule {
  readonly source: GatekeeperRule;
  readonly name: string;
  readonly inputs: readonly Input[];
  readonly ownerPath: readonly string[] | undefined;
  readonly checks: readonly Check[];
  /** What each byte of a record adds to the cost budget. */
  readonly costPerByte: number;
}

type Place = Problem['path'];

function* pathProblems(name: string, place: Place): Generator<Problem> {
  const path = splitPath(name);
  if (path.includes('')) yield problemAt(place, 'has an empty step. For a dot in a key, write \\.');
  if (path.length > MAX_PATH_STEPS) yield problemAt(place, `has more than ${MAX_PATH_STEPS} steps`);
  if (name !== name.trim()) yield problemAt(place, 'starts or ends with a space');
  if (!name.isWellFormed()) yield problemAt(place, 'is not valid Unicode');
}

function* nameProblems({ spec }: GatekeeperRule, scope: Scope): Generator<Problem> {
  const seen = new Set<string>();
  for (const list of ['fields', 'checks'] as const) {
    for (const [index, { name }] of spec[list].entries()) {
      if (seen.has(name)) {
        yield problemAt(['spec', list, index, 'name'], `another field or check is named "${name}"`);
      }
      seen.add(name);
    }
  }
  for (const [index, { name }] of spec.fields.entries()) {
    const place = ['spec', 'fields', index, 'name'];
    yield* pathProblems(name, place);
    const path = splitPath(name);
    const parents = path.slice(1).map((_, steps) => path.slice(0, steps + 1));
    const scalar = parents.find((parent) => (scope.declaredType(parent) ?? 'map') !== 'map');
    if (scalar) yield problemAt(place, `${joinPath(scalar)} must be a map to hold this field`);
  }
  if (spec.owner?.key !== undefined) yield* pathProblems(spec.owner.key, ['spec', 'owner', 'key']);
}

function compileCondition(
  { rule, message }: { rule?: string; message?: string },
  place: Place,
  scope: Scope,
  problems: Problem[],
  ownField?: number,
): Condition | undefined {
  if (rule === undefined) return undefined;
  try {
    const checked = checkExpression(rule, scope);
    if (checked.type !== 'bool' && checked.type !== 'dyn') {
      throw new ExpressionError(`must be true or false, but its type is ${checked.type}`, 0);
    }
    const expr = withAbsence(checked, scope, ownField);
    const isOptional = ownField !== undefined && scope.isOptional(ownField);
    if (isOptional && onlyFailsWithout(expr, ownField, scope.inputs)) {
      throw new ExpressionError(NEVER_FAILS, 0);
    }
    return { expr, evaluate: createEvaluator(expr), message: message ?? `${rule.trim()} is false` };
  } catch (error) {
    const column = error instanceof ExpressionError ? error.offset + 1 : 1;
    problems.push({ ...problemAt(place, (error as Error).message), expression: rule, column });
    return undefined;
  }
}

/** Compiles a rule and lists its problems. The result may be used only if there are none. */
export function compileRule(
  source: GatekeeperRule,
  lists: ReferenceLists = new Map(),
): { rule: CompiledRule; problems: Problem[] } {
  const { fields, checks, owner } = source.spec;
  const scope = new Scope();
  for (const list of Object.keys(source.spec.lists ?? {})) {
    scope.lists.set(list, lists.get(list) ?? new Set());
  }
  const name = qualifiedName(source.metadata);
  const inputs = fields.map((field) =>
    scope.declare(splitPath(field.name), field.type, field.optional),
  );
  const problems = [
    ...nameProblems(source, scope),
    ...listProblems(source),
    ...rollOutProblems(source),
    ...monitorProblems(source),
  ];
  const compiled: Check[] = [
    ...fields.map((field, index) => ({
      name: field.name,
      id: { rule: name, check: field.name },
      field: { input: inputs[index]!, type: field.type, optional: field.optional },
      condition: compileCondition(
        field,
        ['spec', 'fields', index, 'rule'],
        scope,
        problems,
        inputs[index],
      ),
    })),
    ...checks.map((check, index) => ({
      name: check.name,
      id: { rule: name, check: check.name },
      condition: compileCondition(check, ['spec', 'checks', index, 'rule'], scope, problems),
    })),
  ];
  const costs = compiled.map(({ condition }) => (condition ? costPerByte(condition.expr) : 0));
  const rule = {
    source,
    name,
    inputs: scope.inputs,
    ownerPath: owner?.key === undefined ? undefined : splitPath(owner.key),
    checks: compiled,
    costPerByte: costs.reduce((sum, cost) => sum + cost, 0),
  };
  return { rule, problems };
}

/**
 * Finds the problems of a rule's dead-letter topic. It must not be an internal topic, nor one on
 * which a rule would check the dead letters again.
 */
export function checkDeadLetter(
  rule: GatekeeperRule,
  inForce: readonly GatekeeperRule[],
): Problem[] {
  const topic = rule.spec.deadLetter?.topic;
  if (topic === undefined) return [];
  const place = ['spec', 'deadLetter', 'topic'];
  if (topic.startsWith('__') || topic.startsWith('kafka-gatekeeper.')) {
    return [problemAt(place, `${topic} is an internal topic. Choose another name`)];
  }
  const matching = inForce.find(({ spec }) =>
    spec.topics.some((each) => topicMatches(each, topic)),
  );
  if (matching === undefined) return [];
  const cause = `${topic} is matched by rule ${qualifiedName(matching.metadata)}`;
  return [problemAt(place, `${cause}. Choose a dead-letter topic that no rule matches`)];
}

/** Finds the problems of one rule that has passed its schema, without looking at other rules. */
export function checkRule(rule: GatekeeperRule): Problem[] {
  return [...compileRule(rule).problems, ...checkDeadLetter(rule, [rule])];
}
