/**
 * Type-checks the operations that have a decimal operand. Arithmetic and comparisons convert their
 * other operands to decimals. Any other operation gets the decimal as a double, so a decimal works
 * wherever a double does.
 */
import { internal, isOperator, literal } from './expr.ts';
import type { Expr, Operation } from './expr.ts';
import { DECIMAL_FUNCTIONS } from './functions/decimals.ts';

const DECIMALS = 'list<decimal>';
const ARITHMETIC = ['+', '-', '*', '/', '%'];

const isNumber = ({ type }: Expr): boolean => /^(int|uint|double|decimal)$/.test(type);
const mayBeNumber = (expr: Expr): boolean => isNumber(expr) || expr.type === 'dyn';
const isListOfNumbers = (expr: Expr): boolean =>
  expr.type === DECIMALS || (expr.kind === 'list' && expr.args.every(mayBeNumber));

const isInexactSum = (expr: Expr): boolean =>
  expr.kind === 'internal' && (expr.name === 'sum_double' || expr.name === 'sum_dyn');

export function isExact({ type }: Expr): boolean {
  return type === 'decimal' || type === DECIMALS;
}

export function asDouble(expr: Expr): Expr {
  if (expr.type === 'decimal') return internal('toDouble', 'double', [expr]);
  return expr.type === DECIMALS ? internal('toDoubles', 'list<double>', [expr]) : expr;
}

/** Rewrites an operation to give a decimal. Returns undefined if it has no exact form. */
function exactNumber(expr: Expr): Expr | undefined {
  const { args } = expr;
  if (isOperator(expr, ...ARITHMETIC) && args.every(mayBeNumber)) {
    const operands = args.map(exact);
    if (args.length === 1) return internal('decimal_negate', 'decimal', operands);
    return { ...expr, type: 'decimal', args: operands };
  }
  if (isOperator(expr, '?:') && args.slice(1).every(isNumber)) {
    return { ...expr, type: 'decimal', args: [args[0]!, ...args.slice(1).map(exact)] };
  }
  if (expr.kind !== 'call' || args.length !== 1) return undefined;
  const name = expr.name.replace('math.', '');
  if (DECIMAL_FUNCTIONS.has(name) && mayBeNumber(args[0]!)) {
    return internal(`decimal_${name}`, 'decimal', [exact(args[0]!)]);
  }
  if ((name === 'greatest' || name === 'least') && isListOfNumbers(args[0]!)) {
    return internal(`decimal_${name}`, 'decimal', [exactList(args[0]!)]);
  }
  return undefined;
}

/**
 * Rewrites a numeric expression to give a decimal. Arithmetic is converted operand by operand,
 * because converting only the result of `0.1 + 0.2` would keep the rounding error of doubles.
 */
function exact(expr: Expr): Expr {
  const [first] = expr.args;
  if (expr.type === 'decimal') return expr;
  if (expr.kind === 'literal' && (expr.type === 'int' || expr.type === 'double')) {
    const text = expr.text ?? String(expr.value);
    return internal('decimalLiteral', 'decimal', [literal(text, 'string')]);
  }
  if (expr.kind === 'internal' && expr.name === 'toDouble') return first!;
  if (isInexactSum(expr)) return internal('sum_decimal', 'decimal', [exactList(first!)]);
  if (expr.kind === 'internal' && expr.name === 'divide') {
    return { kind: 'operator', operator: '/', type: 'decimal', args: expr.args.map(exact) };
  }
  if (expr.kind === 'call' && expr.name === 'double' && isNumber(first!)) return exact(first!);
  if (expr.kind === 'call' && expr.name === 'dyn' && first!.kind === 'call') {
    return exactNumber(first!) ?? internal('toDecimal', 'decimal', [expr]);
  }
  // Arithmetic on ints stays as it is, because it is exact and its division must truncate.
  const whole = expr.type === 'int' || expr.type === 'uint';
  return (whole ? undefined : exactNumber(expr)) ?? internal('toDecimal', 'decimal', [expr]);
}

function exactList(list: Expr): Expr {
  if (list.type === DECIMALS) return list;
  if (list.kind === 'list') return { ...list, type: DECIMALS, args: list.args.map(exact) };
  if (list.kind === 'macro' && list.name === 'map') {
    return { ...list, type: DECIMALS, args: list.args.with(-1, exact(list.args.at(-1)!)) };
  }
  return internal('toDecimals', DECIMALS, [list]);
}

/** Types `decimal(x)`. Returns undefined unless x may be a number or a string. */
export function toDecimal(expr: Expr): Expr | undefined {
  if (isNumber(expr)) return exact(expr);
  return /^(string|dyn)$/.test(expr.type) ? internal('readDecimal', 'decimal', [expr]) : undefined;
}

/**
 * Converts an operand of `==` or `!=` to a decimal. An undeclared field that holds no number is
 * left as it is, so that it compares as unequal and causes no error.
 */
function comparable(expr: Expr): Expr {
  const isArithmetic = isOperator(expr, ...ARITHMETIC) || expr.kind === 'internal';
  if (expr.type !== 'dyn' || isArithmetic) return exact(expr);
  return internal('decimalIfNumber', 'dyn', [expr]);
}

/**
 * Types an operation that has a decimal operand. Returns undefined if the operation has no exact
 * form, in which case the caller converts the decimals to doubles.
 */
export function exactOperation(operation: Operation, args: readonly Expr[]): Expr | undefined {
  const expr: Expr = { ...operation, type: 'bool', args };
  const [first, second] = args as [Expr, Expr];
  if (isOperator(expr, '<', '<=', '>', '>=') && args.every(mayBeNumber)) {
    return { ...expr, args: args.map(exact) };
  }
  if (isOperator(expr, '==', '!=') && args.every(mayBeNumber)) {
    return { ...expr, args: args.map(comparable) };
  }
  if (isOperator(expr, 'in') && isNumber(first)) {
    const holdsNumbers =
      second.kind === 'list' ? second.args.every(isNumber) : second.type === DECIMALS;
    if (holdsNumbers) return { ...expr, args: [exact(first), exactList(second)] };
  }
  if (expr.kind === 'list' && args.every(isNumber)) return exactList(expr);
  if (expr.kind === 'call' && expr.name === 'int' && args.length === 1 && isNumber(first)) {
    return internal('toInt', 'int', args);
  }
  if (expr.kind === 'call' && expr.name === 'string' && first.type === 'decimal') {
    return internal('decimalText', 'string', args);
  }
  if (isOperator(expr, '[]') && first.type === DECIMALS && /^(int|dyn)$/.test(second.type)) {
    return { ...expr, type: 'decimal' };
  }
  if (
    expr.kind === 'call' &&
    expr.name === 'size' &&
    args.length === 1 &&
    first.type === DECIMALS
  ) {
    return { ...expr, type: 'int' };
  }
  const isBadCondition = isOperator(expr, '?:') && !/^(bool|dyn)$/.test(first.type);
  return isBadCondition ? undefined : exactNumber(expr);
}
