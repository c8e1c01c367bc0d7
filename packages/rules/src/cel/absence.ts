/**
 * Gives absent and null optional fields their meaning. Such a field equals no constant, and is
 * false as a condition. Any other read gives the result "unknown", which skips the check. Unknown
 * is the default, so this file only rewrites an expression to add the two exceptions.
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

/** The names of the enclosing macros' variables that take their values from the record. */
type Varying = ReadonlySet<string>;

function isConstant(expr: Expr, varying: Varying): boolean {
  return !contains(
    expr,
    (each) => 'input' in each || (each.kind === 'name' && varying.has(each.name)),
  );
}

/** An optional field. `holder` has the list item that the field is in, if any. */
interface OptionalField {
  readonly input: number;
  readonly holder: readonly Expr[];
}

/**
 * If the expression only reads a field, returns that field's declaration, or that of its nearest
 * declared parent. Returns undefined unless that declaration is optional.
 */
function optionalField(expr: Expr, scope: Scope): OptionalField | undefined {
  if (expr.kind === 'internal' && expr.name === 'toDouble')
    return optionalField(expr.args[0]!, scope);
  const input = expr.kind === 'read' ? scope.declaringField(expr.input) : undefined;
  return input !== undefined && scope.isOptional(input) ? { input, holder: expr.args } : undefined;
}

function replaced(expr: Expr, old: Expr, fresh: Expr): Expr {
  if (expr === old) return fresh;
  if (expr.args.length === 0) return expr;
  return { ...expr, args: expr.args.map((arg) => replaced(arg, old, fresh)) };
}

function ifAbsent({ input, holder }: OptionalField, value: boolean, otherwise: Expr): Expr {
  const [item] = holder;
  if (item === undefined || item.kind === 'name') {
    return { kind: 'ifAbsent', input, value, type: 'bool', args: [otherwise, ...holder] };
  }
  // The item is needed twice. It gets a name, so that an expression such as `l.filter(…)[0]` runs once.
  const named: Expr = { kind: 'name', name: 'item', type: item.type, args: [] };
  const test = ifAbsent({ input, holder: [named] }, value, replaced(otherwise, item, named));
  return { kind: 'macro', name: 'cel.bind', variable: 'item', type: 'bool', args: [item, test] };
}

/** Whether the parent's operand at `index` is used as a condition, and not as a value. */
function takesCondition(parent: Expr, index: number, parentIsCondition: boolean): boolean {
  if (isOperator(parent, '&&', '||', '!')) return true;
  if (isOperator(parent, '?:')) return index === 0 || parentIsCondition;
  if (parent.kind !== 'macro' || index === 0) return false;
  if (parent.name === 'cel.bind') return parentIsCondition;
  const isTransform = parent.name === 'map' && index === parent.args.length - 1;
  return !isTransform;
}

function compareAbsent(original: Expr, scope: Scope, varying: Varying, isCondition: boolean): Expr {
  const bindsRecord = original.kind === 'macro' && !isConstant(original.args[0]!, varying);
  const inBody = bindsRecord ? new Set([...varying, original.variable]) : varying;
  const args = original.args.map((arg, index) =>
    compareAbsent(
      arg,
      scope,
      index === 0 ? varying : inBody,
      takesCondition(original, index, isCondition),
    ),
  );
  // Leaves are not copied, because a regular expression stays compiled only as long as the original
  // node of its literal lives.
  const expr = args.length === 0 ? original : { ...original, args };

  const bare = isCondition ? optionalField(expr, scope) : undefined;
  if (bare !== undefined) return ifAbsent(bare, false, expr);
  const value = expr.kind === 'operator' ? WHEN_ABSENT.get(expr.operator) : undefined;
  if (value === undefined) return expr;
  const operands = args.filter((arg) => !isConstant(arg, varying));
  const field = operands.length === 1 ? optionalField(operands[0]!, scope) : undefined;
  return field === undefined ? expr : ifAbsent(field, value, expr);
}

/**
 * Rewrites one `&&` part of a check so that it is skipped if all the fields that it reads are
 * absent. Otherwise `A in ["x", "y"]` would fail without A, making the optional field A required.
 */
function skipIfAllAbsent(part: Expr, scope: Scope, ownField: number | undefined): Expr {
  const inputs = new Set<number>();
  for (const expr of descendants(part)) {
    // The fields of a list's items do not count, since the list itself is read too.
    if (expr.args.length > 0) continue;
    if (expr.kind === 'present' || expr.kind === 'isNull') return part;
    if (expr.kind !== 'read') continue;
    if ('kafka' in scope.inputs[expr.input]!) return part;
    inputs.add(scope.declaringField(expr.input) ?? expr.input);
  }
  // A field's own expression never runs when the field is absent, so there is nothing to skip.
  if (ownField !== undefined && inputs.has(ownField)) return part;
  if (!canBeUnknown(part)) return part;
  return { kind: 'skipIfAbsent', inputs: [...inputs], type: part.type, args: [part] };
}

/**
 * Rewrites an expression to handle absent optional fields. If the expression belongs to a declared
 * field, `ownField` is the input number of that field.
 */
export function withAbsence(expr: Expr, scope: Scope, ownField: number | undefined): Expr {
  if (isOperator(expr, '&&')) {
    return { ...expr, args: expr.args.map((part) => withAbsence(part, scope, ownField)) };
  }
  return skipIfAllAbsent(compareAbsent(expr, scope, new Set(), true), scope, ownField);
}

/**
 * As `withAbsence`, for an expression that selects records or owners and so has no check to skip.
 * There, `kind == "order"` is simply false for a record with no `kind`.
 */
export function withAbsentComparisons(expr: Expr, scope: Scope, isCondition: boolean): Expr {
  return compareAbsent(expr, scope, new Set(), isCondition);
}
