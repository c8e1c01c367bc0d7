/**
 * What an absent or null optional field means: it equals no constant, and all else about it is
 * unknown. Reading it gives unknown already, so this adds the exceptions to a checked expression.
 */
import { contains, descendants, isOperator } from './expr.ts';
import type { Expr } from './expr.ts';
import type { Scope } from './scope.ts';
import { canBeUnknown } from './unknown.ts';

const WHEN_ABSENT = new Map([
  ['==', false],
  ['!=', true],
  ['in', false],
]);

/** The variables of the enclosing macros whose values come from the record. */
type Varying = ReadonlySet<string>;

function isConstant(expr: Expr, varying: Varying): boolean {
  return !contains(
    expr,
    (each) => 'input' in each || (each.kind === 'name' && varying.has(each.name)),
  );
}

/** The optional field whose absence leaves this without a value, if this is a plain field. */
function optionalField(expr: Expr, scope: Scope): number | undefined {
  if (expr.kind === 'internal' && expr.name === 'toDouble')
    return optionalField(expr.args[0]!, scope);
  const field = expr.kind === 'read' ? scope.declaringField(expr.input) : undefined;
  return field !== undefined && scope.isOptional(field) ? field : undefined;
}

function ifAbsent(input: number, value: boolean, otherwise: Expr): Expr {
  return { kind: 'ifAbsent', input, value, type: 'bool', args: [otherwise] };
}

/** Whether an operand is used as true or false, given whether its parent is. */
function takesCondition(parent: Expr, index: number, parentIsCondition: boolean): boolean {
  if (isOperator(parent, '&&', '||', '!')) return true;
  if (isOperator(parent, '?:')) return index === 0 || parentIsCondition;
  if (parent.kind !== 'macro' || index === 0) return false;
  if (parent.name === 'cel.bind') return parentIsCondition;
  const isTransform = parent.name === 'map' && index === parent.args.length - 1;
  return !isTransform;
}

function compareAbsent(expr: Expr, scope: Scope, varying: Varying, isCondition: boolean): Expr {
  const bare = isCondition ? optionalField(expr, scope) : undefined;
  if (bare !== undefined) return ifAbsent(bare, false, expr);

  // A pattern stays compiled for as long as its literal lives, so leaves are not copied.
  if (expr.args.length === 0) return expr;

  const value = expr.kind === 'operator' ? WHEN_ABSENT.get(expr.operator) : undefined;
  if (value !== undefined) {
    const operands = expr.args.filter((arg) => !isConstant(arg, varying));
    const field = operands.length === 1 ? optionalField(operands[0]!, scope) : undefined;
    if (field !== undefined) return ifAbsent(field, value, expr);
  }

  const bindsRecord = expr.kind === 'macro' && !isConstant(expr.args[0]!, varying);
  const inBody = bindsRecord ? new Set([...varying, expr.variable]) : varying;
  const args = expr.args.map((arg, index) =>
    compareAbsent(
      arg,
      scope,
      index === 0 ? varying : inBody,
      takesCondition(expr, index, isCondition),
    ),
  );
  return { ...expr, args };
}

/** Without this, `A in ["x", "y"]` would make the optional field A a required one. */
function skipIfAllAbsent(part: Expr, scope: Scope, ownField: number | undefined): Expr {
  const inputs = new Set<number>();
  for (const expr of descendants(part)) {
    if (expr.kind === 'present') return part;
    if (expr.kind !== 'read') continue;
    if ('kafka' in scope.inputs[expr.input]!) return part;
    inputs.add(scope.declaringField(expr.input) ?? expr.input);
  }
  // A field's rule never runs without it, and undeclared fields alone are not optional.
  if (ownField !== undefined && inputs.has(ownField)) return part;
  if (!canBeUnknown(part)) return part;
  return { kind: 'skipIfAbsent', inputs: [...inputs], type: part.type, args: [part] };
}

/** `ownField` is the input of the field that the expression is the rule of. */
export function withAbsence(expr: Expr, scope: Scope, ownField: number | undefined): Expr {
  if (isOperator(expr, '&&')) {
    return { ...expr, args: expr.args.map((part) => withAbsence(part, scope, ownField)) };
  }
  return skipIfAllAbsent(compareAbsent(expr, scope, new Set(), true), scope, ownField);
}
