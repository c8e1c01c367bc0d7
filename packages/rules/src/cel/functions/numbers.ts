/** CEL's math extension, and the conversions and overflow tests that the CEL library lacks. */
import type { Environment } from '@marcbachmann/cel-js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { fitsInt64 } from '@kafka-gatekeeper/serde';
import { Failure } from '../failure.ts';

type Numeric = bigint | number | UnsignedInt;

export const DOUBLE_FUNCTIONS: Record<string, (value: number) => number> = {
  ceil: Math.ceil,
  floor: Math.floor,
  trunc: Math.trunc,
  sqrt: Math.sqrt,
  // CEL rounds halves away from zero, but Math.round rounds them up.
  round: (value) => Math.sign(value) * Math.round(Math.abs(value)),
};

const DOUBLE_TESTS: Record<string, (value: number) => boolean> = {
  isNaN: Number.isNaN,
  isFinite: Number.isFinite,
  isInf: (value) => Math.abs(value) === Infinity,
};

const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
};

/** Each function works on its operands as unsigned 64-bit patterns. */
const BITWISE: Record<string, (left: bigint, right: bigint) => bigint> = {
  bitAnd: (left, right) => left & right,
  bitOr: (left, right) => left | right,
  bitXor: (left, right) => left ^ right,
  bitNot: (value) => ~value,
  bitShiftLeft: (value, by) => value << shift(by),
  bitShiftRight: (value, by) => value >> shift(by),
};

function shift(by: bigint): bigint {
  if (by < 0n) throw new Failure('a shift is negative');
  return by > 64n ? 64n : by;
}

export function inRange<T>(value: T): T {
  if (typeof value === 'bigint' && !fitsInt64(value)) throw new Failure('integer overflow');
  return value;
}

export function plain(value: unknown): bigint | number {
  if (value instanceof UnsignedInt) return value.value;
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  throw new Failure('a value is not a number');
}

/**
 * Divides undeclared numbers without truncating, because JSON does not tell 9 from 9.0. A whole
 * quotient of two ints stays an int, which keeps all its digits.
 */
export function divide(dividend: unknown, divisor: unknown): bigint | number {
  const [left, right] = [plain(dividend), plain(divisor)];
  if (Number(right) === 0) throw new Failure('division by zero');
  const areInts = typeof left === 'bigint' && typeof right === 'bigint';
  if (areInts && left % right === 0n) return inRange(left / right);
  return Number(left) / Number(right);
}

function extreme(values: Numeric[], sign: 1 | -1): Numeric {
  if (values.length === 0) throw new Failure('an empty list has no greatest or least');
  return values.reduce((best, value) => {
    const better = sign > 0 ? plain(value) > plain(best) : plain(value) < plain(best);
    return better ? value : best;
  }, values[0]!);
}

function intFromDouble(value: number): bigint {
  if (!(Math.abs(value) < 2 ** 63)) throw new Failure('integer overflow');
  return BigInt(Math.trunc(value));
}

function intFromString(text: string): bigint {
  if (!/^[+-]?\d{1,40}$/.test(text)) throw new Failure('a string is not an integer');
  return inRange(BigInt(text));
}

function doubleFromString(text: string): number {
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (/^([+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|nan)$/i.test(text)) return Number(text);
  throw new Failure('a string is not a number');
}

export function registerNumbers(cel: Environment): void {
  const functions = {
    '_int(int): int': plain,
    '_int(uint): int': (value: UnsignedInt) => inRange(value.value),
    '_int(double): int': intFromDouble,
    '_int(string): int': intFromString,
    '_double(string): double': doubleFromString,
    '_math_abs(int): int': (value: bigint) => inRange(value < 0n ? -value : value),
    '_math_abs(uint): uint': (value: UnsignedInt) => value,
    '_math_abs(double): double': Math.abs,
    '_math_sign(int): int': (value: bigint) => BigInt(Math.sign(Number(value))),
    '_math_sign(uint): uint': (value: UnsignedInt) => new UnsignedInt(value.value > 0n ? 1n : 0n),
    '_math_sign(double): double': Math.sign,
    '_math_greatest(list<T>): T': (values: Numeric[]) => extreme(values, 1),
    '_math_least(list<T>): T': (values: Numeric[]) => extreme(values, -1),
  };
  for (const [signature, run] of Object.entries(functions)) cel.registerFunction(signature, run);

  // JSON does not tell 5 from 5.0, so an undeclared int must work wherever a double does.
  for (const type of ['int', 'uint', 'double']) {
    cel.registerFunction(`_double(${type}): double`, (value: Numeric) => Number(plain(value)));
    for (const [name, run] of Object.entries({ ...DOUBLE_FUNCTIONS, ...DOUBLE_TESTS })) {
      const signature = `_math_${name}(${type}): ${name in DOUBLE_TESTS ? 'bool' : 'double'}`;
      cel.registerFunction(signature, (value: Numeric) => run(Number(plain(value))));
    }
  }
  for (const [operator, run] of Object.entries(ARITHMETIC)) {
    const mixed = (left: Numeric, right: Numeric): number => run(Number(left), Number(right));
    cel.registerOperator(`int ${operator} double: double`, mixed);
    cel.registerOperator(`double ${operator} int: double`, mixed);
  }
  for (const type of ['int', 'uint']) {
    for (const [name, run] of Object.entries(BITWISE)) {
      const second = name === 'bitNot' ? '' : `, ${name.includes('Shift') ? 'int' : type}`;
      cel.registerFunction(
        `_math_${name}(${type}${second}): ${type}`,
        (a: Numeric, b: Numeric = 0n) => {
          const bits = run(BigInt.asUintN(64, BigInt(plain(a))), BigInt(plain(b)));
          return type === 'int'
            ? BigInt.asIntN(64, bits)
            : new UnsignedInt(BigInt.asUintN(64, bits));
        },
      );
    }
  }
}
