/** JSON Schema compares numbers as decimals, which doubles cannot always do. */
import { Decimal } from 'decimal.js';
import { charge } from './budget.ts';

/** Doubles keep all decimals of up to this many digits apart, and in order. */
export const SAFE_DIGITS = 15;
const SAFE_BELOW = 10 ** SAFE_DIGITS;
const SAFE_ABOVE = 1e-300;
const FIRST_STAND_IN = 2 ** 50;

/** Each value has one form: a double if that prints as the same value, and otherwise a Decimal. */
export type ExactNumber = number | Decimal;

/**
 * The numbers of one JSON text that are not safe as doubles. The parsed value holds a stand-in for
 * each: a double above all safe ones, which is whole only if the real number is.
 */
export class LongNumbers {
  readonly #numbers: Decimal[] = [];

  /** The text to parse in place of a number, or undefined if the number is safe. */
  standIn(text: string): string | undefined {
    charge(20 + text.length);
    const double = Number(text);
    const size = Math.abs(double);
    const isInRange = size < SAFE_BELOW && size > SAFE_ABOVE;
    if (isInRange && (text.length <= SAFE_DIGITS || String(double) === text)) return undefined;

    charge(120);
    // Decimal would turn a longer exponent into zero or infinity.
    const number = new Decimal(text.replace(/(?<=e[+-]?)0*[1-9]\d{15,}$/i, String(SAFE_BELOW)));
    if (number.isZero() || (isInRange && number.equals(double))) return undefined;
    const standIn = FIRST_STAND_IN + this.#numbers.push(number) - 1;
    return number.isInteger() ? `${standIn}` : `${standIn}.5`;
  }

  exact(parsed: number): ExactNumber {
    return parsed < SAFE_BELOW ? parsed : this.#numbers[Math.floor(parsed) - FIRST_STAND_IN]!;
  }
}

/** Negative if `left` is the smaller, and zero if they are equal. */
export function compare(left: ExactNumber, right: ExactNumber): number {
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  const [first, second] = [new Decimal(left), new Decimal(right)];
  charge(50 + first.d.length + second.d.length);
  return first.comparedTo(second);
}

/** A number's size as digits with no trailing zero, times a power of ten. */
function split(number: ExactNumber): { digits: string; power: number } {
  const [mantissa, exponent] = number.toExponential().split('e');
  const digits = mantissa!.replace(/[-.]/g, '');
  return { digits, power: Number(exponent) - digits.length + 1 };
}

function isMultiple(number: ExactNumber, divisor: ExactNumber): boolean {
  if (number === 0) return true;
  const [big, small] = [split(number), split(divisor)];
  const length = big.digits.length + small.digits.length;
  charge(100 + 4 * length + length ** 2 / 1000);
  if (big.power < small.power) return false;
  // Zeros only supply factors 2 and 5, and a divisor has fewer than four of those for each digit.
  const zeros = Math.min(big.power - small.power, 4 * small.digits.length);
  return BigInt(big.digits + '0'.repeat(zeros)) % BigInt(small.digits) === 0n;
}

/** Gives a test for the multiples of a divisor. Most take only whole numbers, such as of cents. */
export function multipleTest(divisor: ExactNumber): (number: ExactNumber) => boolean {
  const places = new Decimal(divisor).decimalPlaces();
  const scale = 10 ** places;
  const scaled = (number: ExactNumber): number | undefined => {
    if (typeof number !== 'number' || places > SAFE_DIGITS) return undefined;
    const whole = Math.round(number * scale);
    return Math.abs(whole) < SAFE_BELOW && whole / scale === number ? whole : undefined;
  };
  const step = scaled(divisor);
  return (number) => {
    charge(5);
    const whole = scaled(number);
    if (step === undefined || whole === undefined) return isMultiple(number, divisor);
    return whole % step === 0;
  };
}
