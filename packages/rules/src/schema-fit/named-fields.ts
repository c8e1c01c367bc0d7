/** Lists the fields that a rule names, each with its place in the rule. */
import { isOperator, type Declaration, type Expr, type FieldInput } from '../cel/expr.ts';
import { isWithin, ITEM, type Path } from '../cel/path.ts';
import type { CompiledRule } from '../engine/compile-rule.ts';
import type { Problem } from '../problem.ts';

export interface NamedField {
  readonly path: Path;
  readonly place: Problem['path'];
  /** `forbidden` is for a check such as `!has(self.password)`, which wants the field to be absent. */
  readonly use: 'root' | 'declared' | 'owner' | 'monitor' | 'expression' | 'forbidden';
  readonly declared?: Declaration;
  /** Whether every record on every topic of the rule must have the field. */
  readonly isRequired?: boolean;
}

/** The path of the field that each variable of a macro stands for, if it stands for one. */
type Variables = ReadonlyMap<string, Path | undefined>;

function fieldAt({ inputs }: CompiledRule, input: number): FieldInput | undefined {
  const found = inputs[input]!;
  return 'path' in found ? found : undefined;
}

/** The path of the field that an expression gives or tests, if it is one field. */
function pathOf(expr: Expr, rule: CompiledRule, variables: Variables): Path | undefined {
  if ('input' in expr) return fieldAt(rule, expr.input)?.path;
  if (expr.kind === 'name') return variables.get(expr.name);
  const isFilter = expr.kind === 'macro' && expr.name === 'filter';
  if (!isFilter && expr.kind !== 'has' && !isOperator(expr, '[]')) return undefined;
  const [from, key] = expr.args;
  const outer = pathOf(from!, rule, variables);
  if (outer === undefined || isFilter) return outer;
  if (expr.kind === 'has') return [...outer, ...expr.path];
  return [...outer, key!.kind === 'literal' && typeof key!.value === 'string' ? key!.value : ITEM];
}

function* pathsIn(expr: Expr, rule: CompiledRule, variables: Variables): Generator<Path> {
  const path = pathOf(expr, rule, variables);
  if (path) yield path;
  const [first, ...others] = expr.args;
  if (first === undefined) return;
  yield* pathsIn(first, rule, variables);
  let inner = variables;
  if (expr.kind === 'macro') {
    const source = pathOf(first, rule, variables);
    const bound = source && expr.name !== 'cel.bind' ? [...source, ITEM] : source;
    inner = new Map(variables).set(expr.variable, bound);
  }
  for (const other of others) yield* pathsIn(other, rule, inner);
}

function onlyForbids(expr: Expr): boolean {
  if (isOperator(expr, '&&')) return expr.args.every(onlyForbids);
  return isOperator(expr, '!') && expr.args[0]!.kind === 'present';
}

function* inExpression(
  rule: CompiledRule,
  expr: Expr | undefined,
  place: Problem['path'],
): Generator<NamedField> {
  if (expr === undefined) return;
  const use = onlyForbids(expr) ? 'forbidden' : 'expression';
  for (const path of pathsIn(expr, rule, new Map())) yield { path, place, use };
}

function* declaredFields(rule: CompiledRule): Generator<NamedField> {
  const fields = rule.checks.flatMap(({ field }) => (field ? fieldAt(rule, field.input)! : []));
  const mayBeAbsent = fields.filter(({ declared }) => declared!.mayLackValue);
  for (const [index, { path, declared }] of fields.entries()) {
    const isRequired = !rule.when && !mayBeAbsent.some((outer) => isWithin(path, outer.path));
    const place = ['spec', 'fields', index, 'name'];
    yield { path, place, use: 'declared', declared, isRequired };
  }
}

function* ownerFields(rule: CompiledRule): Generator<NamedField> {
  const hasOneKey = rule.source.spec.owner?.key !== undefined;
  for (const [index, input] of rule.owner.inputs.entries()) {
    const place = hasOneKey ? ['spec', 'owner', 'key'] : ['spec', 'owner', 'keys', index];
    yield { path: fieldAt(rule, input)!.path, place, use: 'owner' };
  }
  yield* inExpression(rule, rule.owner.expression?.expr, ['spec', 'owner', 'expression']);
}

/** The other kinds of monitor may name only declared fields. */
function* monitorFields(rule: CompiledRule): Generator<NamedField> {
  for (const [index, { unique }] of (rule.source.spec.monitors ?? []).entries()) {
    for (const [position, name] of (unique?.fields ?? []).entries()) {
      const input = rule.monitorInputs.get(name);
      if (input === undefined) continue;
      const place = ['spec', 'monitors', index, 'unique', 'fields', position];
      yield { path: fieldAt(rule, input)!.path, place, use: 'monitor' };
    }
  }
}

export function* namedFields(rule: CompiledRule): Generator<NamedField> {
  const { fields, checks } = rule.source.spec;
  if (rule.root.length > 0) yield { path: rule.root, place: ['spec', 'root'], use: 'root' };
  yield* declaredFields(rule);
  yield* inExpression(rule, rule.when?.expr, ['spec', 'when']);
  const conditions = new Map(rule.checks.map(({ name, condition }) => [name, condition?.expr]));
  for (const [list, entries] of Object.entries({ fields, checks })) {
    for (const [index, { name }] of entries.entries()) {
      yield* inExpression(rule, conditions.get(name), ['spec', list, index, 'rule']);
    }
  }
  yield* ownerFields(rule);
  yield* monitorFields(rule);
}
