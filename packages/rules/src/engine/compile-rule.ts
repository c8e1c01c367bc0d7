import {
  qualifiedName,
  topicMatches,
  type Action,
  type GatekeeperRule,
} from '@kafka-gatekeeper/crds';
import type { PartSchema } from '@kafka-gatekeeper/serde';
import { withAbsence, withAbsentComparisons } from '../cel/absence.ts';
import { costPerByte, ITEM_FIELD_COST, ITEM_MEMBER_COST, repeatCost } from '../cel/cost.ts';
import { contains, descendants, ExpressionError, inputsOf } from '../cel/expr.ts';
import type { Expr, Input } from '../cel/expr.ts';
import { isInValue, isWithin, ITEM, type Path } from '../cel/path.ts';
import type { Scope } from '../cel/scope.ts';
import { listProblems, type ReferenceLists } from '../lists/reference-lists.ts';
import { monitorProblems } from '../monitor-problems.ts';
import { problemAt } from '../problem.ts';
import type { Problem } from '../problem.ts';
import { rollOutProblems } from '../roll-out-problems.ts';
import type { CheckName } from '../verdict.ts';
import { compileExpression, requireCondition, type Compiled } from './compile-condition.ts';
import { compileSchema } from './compile-schema.ts';
import { CLOSED_CHECK, declarationProblems, declareFields, pathProblems } from './declarations.ts';
import { compileOwner, type CompiledOwner } from './owner.ts';
import { onlyFailsWithout } from './presence.ts';

const NEVER_FAILS =
  "can never fail for lack of this field, because a field's rule runs only when the field is there. Move the condition to checks";

export interface Condition extends Compiled {
  /** The message of the violation when the expression is false. */
  readonly message: string;
  /** What the expression is charged for each item of a list. It is 0 outside a list. */
  readonly itemCost: number;
  /** The declared fields that can make the check skip, by being absent or mistyped. */
  readonly needs: readonly number[];
}

/** One compiled check: a declared field, which may have an expression, or a named condition. */
export interface Check {
  readonly name: string;
  /** The key of this check in `SkipCounts`, which compares keys by identity. */
  readonly id: CheckName;
  /** The check's own action, or else the rule's. */
  readonly action: Action;
  readonly field?: { readonly input: number; readonly optional: boolean };
  /** Whether the check's field is inside a list, so that it runs for each item. */
  readonly isInList?: boolean;
  /** A map that may hold only these keys. */
  readonly closed?: { readonly input: number; readonly keys: ReadonlySet<string> };
  readonly condition?: Condition;
}

/** The expression that says which records a rule applies to. */
export interface When extends Compiled {
  readonly inputs: readonly number[];
  readonly readsValue: boolean;
}

export interface CompiledRule {
  readonly source: GatekeeperRule;
  readonly name: string;
  readonly inputs: readonly Input[];
  /** The inputs that expressions read from the items of a list, as `i.price` in a loop. */
  readonly itemMembers: ReadonlySet<number>;
  /** What a record's value must be. Undefined if the rule ignores the value. */
  readonly valueType: 'map' | 'list' | undefined;
  readonly valueSchema: PartSchema | undefined;
  readonly keySchema: PartSchema | undefined;
  /** Where the rule's names start. */
  readonly root: Path;
  readonly when: When | undefined;
  readonly owner: CompiledOwner;
  readonly checks: readonly Check[];
  /** The inputs of the fields that monitors of uniqueness name, and that the rule does not declare. */
  readonly monitorInputs: ReadonlyMap<string, number>;
  /** What each byte of a record adds to the cost budget. */
  readonly costPerByte: number;
  /** Whether the rule has a loop, `cel.bind`, declared items or a schema, so a small record can be slow. */
  readonly costly: boolean;
}

/** The declared fields that an expression reads, with the items of those that are lists. */
function fieldsNeededBy(expr: Expr, scope: Scope): number[] {
  const needed = new Set<number>();
  for (const part of descendants(expr)) {
    const field = part.kind === 'read' ? scope.declaringField(part.input) : undefined;
    if (field === undefined) continue;
    for (let path = scope.pathOf(field); scope.declaration(path); path = [...path, ITEM]) {
      needed.add(scope.field(path));
    }
  }
  return [...needed];
}

function compileCondition(
  { rule: text, message }: { rule?: string; message?: string },
  place: Problem['path'],
  scope: Scope,
  problems: Problem[],
  ownField?: Path,
): Condition | undefined {
  if (text === undefined) return undefined;
  const own = ownField && scope.field(ownField);
  function finish(checked: Expr): Expr {
    const expr = withAbsence(requireCondition(checked), scope, own);
    if (own !== undefined && scope.isOptional(own) && onlyFailsWithout(expr, own, scope.inputs)) {
      throw new ExpressionError(NEVER_FAILS, 0);
    }
    return expr;
  }
  const compiled = compileExpression({ text, place, ownField, finish }, scope, problems);
  if (compiled === undefined) return undefined;
  return {
    ...compiled,
    message: message ?? `${text.trim()} is false`,
    itemCost: ownField?.includes(ITEM) ? repeatCost(compiled.expr) : 0,
    needs: fieldsNeededBy(compiled.expr, scope),
  };
}

function compileWhen(text: string, scope: Scope, problems: Problem[]): When | undefined {
  const finish = (expr: Expr): Expr => withAbsentComparisons(requireCondition(expr), scope, true);
  const compiled = compileExpression({ text, place: ['spec', 'when'], finish }, scope, problems);
  if (compiled === undefined) return undefined;
  const inputs = inputsOf(compiled.expr);
  const readsValue = inputs.some((number) => {
    const input = scope.inputs[number]!;
    return 'path' in input && isInValue(input.path);
  });
  return { ...compiled, inputs, readsValue };
}

function compileChecks(
  { spec, metadata }: GatekeeperRule,
  owner: CompiledOwner,
  scope: Scope,
  problems: Problem[],
): Check[] {
  const named = ({ name, action = spec.action }: { name: string; action?: Action }): Check => {
    return { name, action, id: { rule: qualifiedName(metadata), check: name } };
  };
  const paths = spec.fields.map(({ name }) => scope.resolve(name));
  const knownPaths = [...paths, ...owner.inputs.map((input) => scope.pathOf(input))];
  function closedAt(map: Path): Check['closed'] {
    const steps = knownPaths.filter((path) => isWithin(path, map)).map((path) => path[map.length]);
    return {
      input: scope.field(map),
      keys: new Set(steps.filter((step) => typeof step === 'string')),
    };
  }

  const ofFields = spec.fields.map((field, index) => {
    const path = paths[index]!;
    return {
      ...named(field),
      field: { input: scope.field(path), optional: field.optional },
      isInList: path.includes(ITEM),
      closed: field.closed ? closedAt(path) : undefined,
      condition: compileCondition(field, ['spec', 'fields', index, 'rule'], scope, problems, path),
    };
  });
  const ofRoot = spec.closed
    ? [{ ...named({ name: CLOSED_CHECK }), closed: closedAt(scope.layout.root) }]
    : [];
  const others = spec.checks.map((check, index) => ({
    ...named(check),
    condition: compileCondition(check, ['spec', 'checks', index, 'rule'], scope, problems),
  }));
  return [...ofFields, ...ofRoot, ...others];
}

function undeclaredInMonitors(
  { spec }: GatekeeperRule,
  scope: Scope,
  problems: Problem[],
): Map<string, number> {
  const inputs = new Map<string, number>();
  for (const [index, { unique }] of (spec.monitors ?? []).entries()) {
    for (const [position, name] of (unique?.fields ?? []).entries()) {
      if (spec.fields.some((field) => field.name === name)) continue;
      const place = ['spec', 'monitors', index, 'unique', 'fields', position];
      problems.push(...pathProblems(name, place, scope));
      inputs.set(name, scope.field(scope.resolve(name)));
    }
  }
  return inputs;
}

/** An item is visited for its own checks, for a read of its list, and for one of a list around that. */
const VISITS_PER_ITEM = 3;

/** What a byte adds to the budget for going through declared lists. An item takes two bytes or more. */
function itemsCostPerByte(checks: readonly Check[], scope: Scope): number {
  const inItems = scope.inputs.filter((input) => 'path' in input && input.path.includes(ITEM));
  const ofConditions = checks.reduce((sum, { condition }) => sum + (condition?.itemCost ?? 0), 0);
  const ofVisit = ITEM_FIELD_COST * inItems.length + ITEM_MEMBER_COST * scope.itemMembers.size;
  return (VISITS_PER_ITEM * ofVisit + ofConditions) / 2;
}

/** Compiles a rule and lists its problems. The result may be used only if there are none. */
export function compileRule(
  source: GatekeeperRule,
  lists: ReferenceLists = new Map(),
): { rule: CompiledRule; problems: Problem[] } {
  const { spec } = source;
  const scope = declareFields(spec);
  for (const name of Object.keys(spec.lists ?? {})) {
    scope.lists.set(name, lists.get(name) ?? new Set());
  }
  const problems = [...declarationProblems(spec, scope), ...listProblems(source)];
  const valueSchema = compileSchema(spec.schema, 'schema', problems);
  const keySchema = compileSchema(spec.key, 'key', problems);
  const owner = compileOwner(spec, scope, problems);
  const when = spec.when === undefined ? undefined : compileWhen(spec.when, scope, problems);
  const checks = compileChecks(source, owner, scope, problems);
  const monitorInputs = undeclaredInMonitors(source, scope, problems);
  const checkNames = checks.map(({ name }) => name);
  problems.push(...rollOutProblems(source, checkNames), ...monitorProblems(source));

  const compiled = [when, owner.expression, ...checks.map(({ condition }) => condition)];
  const expressions = compiled.flatMap((each) => each?.expr ?? []);
  const ofExpressions = expressions.reduce((sum, expr) => sum + costPerByte(expr), 0);
  const ofItems = itemsCostPerByte(checks, scope);
  const valueType = scope.declaration([])?.type === 'list' ? 'list' : 'map';
  const rule: CompiledRule = {
    source,
    name: qualifiedName(source.metadata),
    inputs: scope.inputs,
    itemMembers: scope.itemMembers,
    valueType: scope.layout.ignoresValue ? undefined : valueType,
    valueSchema,
    keySchema,
    root: scope.layout.root,
    when,
    owner,
    checks,
    monitorInputs,
    costPerByte: ofExpressions + ofItems,
    costly:
      ofItems > 0 ||
      Boolean(valueSchema ?? keySchema) ||
      expressions.some((expr) => contains(expr, ({ kind }) => kind === 'macro')),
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
