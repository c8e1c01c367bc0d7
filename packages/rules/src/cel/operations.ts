/**
 * Type-checks one CEL operation, given its typed operands, and words the error if they do not fit.
 */
import { fitsInt64, isNumberText, isTimeZone, parseDate } from '@kafka-gatekeeper/serde';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { didYouMean } from '../did-you-mean.ts';
import { functionNames, resultType } from './environment.ts';
import { asDouble, exactOperation, isExact, toDecimal } from './exact-numbers.ts';
import { ExpressionError, internal, literal } from './expr.ts';
import type { Expr, Operation } from './expr.ts';
import { keepRegexCompiled } from './regex.ts';
import { parseDuration, parseTimestamp } from './time.ts';
import { writeOperation } from './write-cel.ts';

const ARITHMETIC = new Set(['+', '-', '*', '/']);
const NUMERIC = /^(list<)?(int|uint|double|decimal|dyn)>?$|^list$/;

export function typedLiteral(value: unknown, offset: number): Expr {
  if (typeof value === 'bigint') {
    if (!fitsInt64(value)) throw new ExpressionError(`${value} does not fit an int`, offset);
    return literal(value, 'int');
  }
  if (value instanceof UnsignedInt) return literal(value, 'uint');
  if (value instanceof Uint8Array) return literal(value, 'bytes');
  if (typeof value === 'number') return literal(value, 'double');
  if (value === null) return literal(value, 'null');
  return literal(value, typeof value === 'string' ? 'string' : 'bool');
}

function promote(expr: Expr): Expr {
  if (expr.kind === 'literal' && expr.type === 'int') {
    const double = Number(expr.value);
    return BigInt(double) === expr.value ? literal(double, 'double') : expr;
  }
  if (expr.kind === 'list' && expr.args.length > 0)
    return typedOperation(expr, expr.args.map(promote), 0);
  if (expr.kind !== 'operator' || expr.operator !== '?:') return expr;
  const branches = expr.args.slice(1).map(promote);
  if (branches.some(({ type }) => type !== 'double')) return expr;
  return { ...expr, type: 'double', args: [expr.args[0]!, ...branches] };
}

/** If any operand is a double, turns the int literals into doubles where that keeps their value. */
export function promoteInts(args: readonly Expr[]): readonly Expr[] {
  return args.some(({ type }) => type === 'double') ? args.map(promote) : args;
}

function mixesNumbers(args: readonly Expr[]): boolean {
  const types = args.map(({ type }) => type);
  return types.includes('int') && types.includes('double');
}

function typeOf(operation: Operation, args: readonly Expr[]): string | undefined {
  const types = args.map(({ type }) => type);
  return resultType(types, (names) => writeOperation(operation, names));
}

function mismatch(operation: Operation, args: readonly Expr[]): string {
  const types = args.map(({ type }) => type);
  if (operation.kind === 'call') {
    const receiver = operation.method ? `${types.shift()}.` : '';
    const problem = `there is no function ${receiver}${operation.name}(${types.join(', ')})`;
    const isMethod =
      !operation.method && args.length > 0 && typeOf({ ...operation, method: true }, args);
    return isMethod
      ? `${problem}. Write it after its first argument, as x.${operation.name}(…)`
      : problem;
  }
  if (operation.kind !== 'operator') return `these types do not fit together: ${types.join(', ')}`;
  if (operation.operator === '[]')
    return `${types[0]} has no fields or items of key type ${types[1]}`;
  const problem = `operator ${operation.operator} does not apply to ${types.join(' and ')}`;
  const typeName = args.find((arg) => arg.kind === 'name' && arg.type === 'type');
  if (typeName?.kind === 'name') return `${problem}. For the field, write self.${typeName.name}`;
  if (mixesNumbers(args)) return `${problem}. Convert one with double() or int()`;
  const time = types.find((type) => type === 'timestamp' || type === 'date');
  return time && types.includes('string')
    ? `${problem}. Convert the string with ${time}()`
    : problem;
}

/**
 * Whether the operation is a division with an undeclared operand, and the other is an int or is
 * undeclared. Plain CEL would truncate if the record wrote 9, but not if it wrote 9.0.
 */
function dividesUndeclared(operation: Operation, args: readonly Expr[]): boolean {
  if (operation.kind !== 'operator' || operation.operator !== '/') return false;
  return (
    args.some(({ type }) => type === 'dyn') && args.every(({ type }) => /^(dyn|int)$/.test(type))
  );
}

export function typedOperation(operation: Operation, args: readonly Expr[], offset: number): Expr {
  if (operation.kind !== 'macro' && args.some(isExact)) {
    return (
      exactOperation(operation, args) ??
      typedOperation(operation, promoteInts(args.map(asDouble)), offset)
    );
  }
  if (dividesUndeclared(operation, args)) return internal('divide', 'dyn', args);
  // CEL forbids arithmetic on an int and a double. The library would accept it, because we register
  // it for undeclared numbers, so it is refused here when both types are known.
  const refused =
    operation.kind === 'operator' && ARITHMETIC.has(operation.operator) && mixesNumbers(args);
  const type = refused ? undefined : typeOf(operation, args);
  if (type === undefined) throw new ExpressionError(mismatch(operation, args), offset);
  return { ...operation, type, args };
}

/** Refuses a bad literal pattern, time or duration at load time, before it fails every record. */
function checkLiteralArgument(name: string, args: readonly Expr[], offset: number): void {
  const last = args.at(-1);
  if (last?.kind !== 'literal' || typeof last.value !== 'string') return;
  try {
    if (name === 'matches') keepRegexCompiled(last.value, last);
    if (name === 'timestamp' && !parseTimestamp(last.value)) {
      throw new Error('not a real RFC 3339 time, such as 2024-09-01T00:00:00Z');
    }
    if (name === 'date' && args.length === 1 && parseDate(last.value) === undefined) {
      throw new Error('not a real date, such as 2024-09-01');
    }
    if (name === 'date' && args.length === 2 && !isTimeZone(last.value)) {
      throw new Error('not a time zone, such as Europe/Paris');
    }
    if (name === 'decimal' && !isNumberText(last.value)) {
      throw new Error('not a number, such as 12.50');
    }
    if (name === 'duration' && !parseDuration(last.value)) {
      throw new Error('not a duration such as 1h30m. The largest unit is h');
    }
  } catch (error) {
    throw new ExpressionError(`${name}(): ${(error as Error).message}`, offset);
  }
}

const SUMS: Record<string, string> = {
  'list<int>': 'int',
  'list<double>': 'double',
  'list<decimal>': 'decimal',
  list: 'dyn',
  dyn: 'dyn',
};

/**
 * Types `sum`, `unique` or `distinct`. They keep decimals exact, and an empty list must sum to the
 * zero of its declared type, so the library cannot choose their overloads.
 */
export function listCall(name: string, list: Expr): Expr | undefined {
  if (!/^(list|dyn)/.test(list.type)) return undefined;
  if (name === 'unique') return internal('isUnique', 'bool', [list]);
  if (name === 'distinct') {
    const type = list.type === 'dyn' ? 'list' : list.type;
    return { ...internal('distinctItems', type, [list]), declaredAt: list.declaredAt };
  }
  const type = name === 'sum' ? SUMS[list.type] : undefined;
  return type === undefined ? undefined : internal(`sum_${type}`, type, [list]);
}

export function typedCall(
  name: string,
  method: boolean,
  args: readonly Expr[],
  offset: number,
): Expr {
  if (!functionNames.has(name)) {
    const hint = name === 'now' ? NO_CLOCK : didYouMean(name, functionNames);
    throw new ExpressionError(`unknown function ${name}()${hint}`, offset);
  }
  checkLiteralArgument(name, args, offset);
  if (args.length === 1) {
    const converted = name === 'decimal' && !method ? toDecimal(args[0]!) : undefined;
    const known = converted ?? (method ? listCall(name, args[0]!) : undefined);
    if (known !== undefined) return known;
  }
  if (name === 'math.greatest' || name === 'math.least') {
    if (args.length === 0 || !args.every(({ type }) => NUMERIC.test(type))) {
      throw new ExpressionError(`${name}() needs numbers, or one list of numbers`, offset);
    }
    const isList = args.length === 1 && /^(list|dyn)/.test(args[0]!.type);
    if (!isList) args = [typedOperation({ kind: 'list' }, promoteInts(args), offset)];
  }
  const call = typedOperation({ kind: 'call', name, method }, args, offset);
  // `math.abs` and `math.sign` return their argument's type. For a `dyn` argument the library would
  // assume int, so the result is wrapped in `dyn()`.
  const keepsType = (name === 'math.abs' || name === 'math.sign') && args[0]!.type === 'dyn';
  return keepsType
    ? typedOperation({ kind: 'call', name: 'dyn', method: false }, [call], offset)
    : call;
}

export const NO_CLOCK =
  '. There is no clock, so that a retry gets the same verdict: use kafka.timestamp';
