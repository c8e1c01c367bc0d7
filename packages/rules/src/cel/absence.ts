/**
 * Gives absent and null optional fields their meaning. Such a field equals no constant, and is
 * false when used as a condition. Any other use of it is unknown, which skips the check. Reading
 * the field already gives unknown, so this file only adds the exceptions to an expression.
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

/** If the expression only reads a field, returns the optional declaration that covers the field. */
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

  // Leaves are not copied, because a compiled pattern is cached only while its literal node lives.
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

/**
 * Skips a part of a check if all the fields that it reads are absent. Otherwise `A in ["x", "y"]`
 * would fail without A, and so would make the optional field A required.
 */
function skipIfAllAbsent(part: Expr, scope: Scope, ownField: number | undefined): Expr {
  const inputs = new Set<number>();
  for (const expr of descendants(part)) {
    if (expr.kind === 'present') return part;
    if (expr.kind !== 'read') continue;
    if ('kafka' in scope.inputs[expr.input]!) return part;
    inputs.add(scope.declaringField(expr.input) ?? expr.input);
  }
  // A field's own expression never runs when the field is absent, so there is nothing to skip.
  if (ownField !== undefined && inputs.has(ownField)) return part;
  if (!canBeUnknown(part)) return part;
  return { kind: 'skipIfAbsent', inputs: [...inputs], type: part.type, args: [part] };
}

/** If the expression is the rule of a field, `ownField` is the input number of that field. */
export function withAbsence(expr: Expr, scope: Scope, ownField: number | undefined): Expr {
  if (isOperator(expr, '&&')) {
    return { ...expr, args: expr.args.map((part) => withAbsence(part, scope, ownField)) };
  }
  return skipIfAllAbsent(compareAbsent(expr, scope, new Set(), true), scope, ownField);
}
