/** Exact decimal numbers, for amounts of money. */
import type { Environment } from '@marcbachmann/cel-js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { Decimal as AnyDecimal } from 'decimal.js';
import { LRUCache } from 'lru-cache';
import { isNumberText } from '@kafka-gatekeeper/serde';
import { Failure } from '../failure.ts';
import { inRange } from './numbers.ts';

/** Multiplication takes time quadratic in the digits, so their number needs a bound. */
export const MAX_DECIMAL_DIGITS = 100;

/**
 * Halves are rounded away from zero, as CEL's `math.round` does. By default the library would write
 * an amount such as 0.00000001 with an exponent.
 */
export const Decimal = AnyDecimal.clone({
  precision: MAX_DECIMAL_DIGITS,
  rounding: AnyDecimal.ROUND_HALF_UP,
  toExpNeg: -MAX_DECIMAL_DIGITS,
  toExpPos: MAX_DECIMAL_DIGITS,
});
export type Decimal = AnyDecimal;

/** The library would turn a number with such an exponent into infinity or zero. */
const ENDLESS_EXPONENT = /e[+-]?0*[1-9]\d{12}/i;

/**
 * Parses a decimal. If it has too many digits, returns a Failure, which the caller throws when an
 * expression reads the field.
 */
export function parseDecimal(text: string): Decimal | Failure {
  if (ENDLESS_EXPONENT.test(text)) return new Failure('a decimal is out of range');
  const value = new Decimal(text);
  if (value.precision() <= MAX_DECIMAL_DIGITS) return value;
  return new Failure(`a decimal has more than ${MAX_DECIMAL_DIGITS} digits`);
}

/** An expression has its literals as text, and parsing one takes longer than comparing with it. */
const literals = new LRUCache<string, Decimal>({
  max: 1024,
  memoMethod: (text) => new Decimal(text).toSignificantDigits(),
});

/**
 * Converts a number to a decimal, and returns any other value unchanged. A double becomes the
 * shortest decimal that rounds to it, which is usually how it was written.
 */
function decimalIfNumber(value: unknown): unknown {
  if (value instanceof UnsignedInt) return new Decimal(value.value.toString());
  if (typeof value === 'bigint') return new Decimal(value.toString());
  return typeof value === 'number' ? new Decimal(value) : value;
}

function toDecimal(value: unknown): Decimal {
  const converted = decimalIfNumber(value);
  if (converted instanceof Decimal) return converted;
  throw new Failure('a value is not a number');
}

function readDecimal(value: unknown): Decimal {
  if (typeof value !== 'string') return toDecimal(value);
  const parsed = isNumberText(value)
    ? parseDecimal(value)
    : new Failure('a string is not a number');
  if (parsed instanceof Failure) throw parsed;
  return parsed;
}

function toInt(value: Decimal): bigint {
  if (!value.abs().lt('1e19')) throw new Failure('integer overflow');
  return inRange(BigInt(value.trunc().toFixed()));
}

function divide(left: Decimal, right: Decimal): Decimal {
  if (right.isZero()) throw new Failure('division by zero');
  return left.div(right);
}

function remainder(left: Decimal, right: Decimal): Decimal {
  if (right.isZero()) throw new Failure('modulo by zero');
  // The library works out every digit of the quotient, and 1e999999 % 3 has a million of them.
  if (left.e - right.e > MAX_DECIMAL_DIGITS) throw new Failure('a decimal is out of range');
  return left.mod(right);
}

function extreme(values: Decimal[], beats: 'gt' | 'lt'): Decimal {
  if (values.length === 0) throw new Failure('an empty list has no greatest or least');
  return values.reduce((best, value) => (value[beats](best) ? value : best));
}

/** The `math.` functions of one number that keep a decimal exact. */
export const DECIMAL_FUNCTIONS = new Map<string, (value: Decimal) => Decimal>([
  ['abs', (value) => value.abs()],
  ['ceil', (value) => value.ceil()],
  ['floor', (value) => value.floor()],
  ['round', (value) => value.round()],
  ['trunc', (value) => value.trunc()],
]);

const OPERATORS: Record<string, (left: Decimal, right: Decimal) => Decimal | boolean> = {
  '+': (left, right) => left.plus(right),
  '-': (left, right) => left.minus(right),
  '*': (left, right) => left.times(right),
  '/': divide,
  '%': remainder,
  '==': (left, right) => left.eq(right),
  '<': (left, right) => left.lt(right),
  '<=': (left, right) => left.lte(right),
  '>': (left, right) => left.gt(right),
  '>=': (left, right) => left.gte(right),
};

/**
 * Registers the decimal type and its operators, and returns the functions on decimals. Rules cannot
 * call those functions: exact-numbers.ts inserts the calls.
 */
export function decimalFunctions(cel: Environment): Record<string, (...args: never[]) => unknown> {
  cel.registerType('decimal', Decimal);
  for (const [operator, run] of Object.entries(OPERATORS)) {
    cel.registerOperator(`decimal ${operator} decimal`, run);
  }
  const ofOneNumber = [...DECIMAL_FUNCTIONS].map(
    ([name, run]) => [`_decimal_${name}(decimal): decimal`, run] as const,
  );
  return {
    ...Object.fromEntries(ofOneNumber),
    '_decimal_negate(decimal): decimal': (value: Decimal) => value.neg(),
    '_decimal_greatest(list<decimal>): decimal': (values: Decimal[]) => extreme(values, 'gt'),
    '_decimal_least(list<decimal>): decimal': (values: Decimal[]) => extreme(values, 'lt'),
    '_decimalLiteral(string): decimal': (text: string) => literals.get(text) ?? literals.memo(text),
    '_decimalIfNumber(dyn): dyn': decimalIfNumber,
    '_toDecimal(dyn): decimal': toDecimal,
    '_toDecimals(list): list<decimal>': (values: unknown[]) => values.map(toDecimal),
    '_readDecimal(dyn): decimal': readDecimal,
    '_decimalText(decimal): string': (value: Decimal) => value.toString(),
    '_sum_decimal(list<decimal>): decimal': (values: Decimal[]) =>
      values.reduce((sum, value) => sum.plus(value), new Decimal(0)),
    '_toInt(decimal): int': toInt,
    '_toDouble(decimal): double': (value: Decimal) => value.toNumber(),
    '_toDoubles(list<decimal>): list<double>': (values: Decimal[]) =>
      values.map((value) => value.toNumber()),
  };
}
