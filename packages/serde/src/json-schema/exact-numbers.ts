/** JSON Schema compares numbers as decimals, which doubles cannot always do. */
import { Decimal } from 'decimal.js';
import { charge } from './budget.ts';

/** Doubles keep all decimals of up to this many digits apart, and in order. */
export const SAFE_DIGITS = 15;
const SAFE_BELOW = 10 ** SAFE_DIGITS;
const MIN_SAFE_EXPONENT = -300;
const FIRST_STAND_IN = 2 ** 50;

/** Each value has one form: a double if that is safe, and otherwise a Decimal. */
export type ExactNumber = number | Decimal;

/**
 * The numbers of one JSON text that are not safe as doubles. The parsed value holds a stand-in for
 * each: a double above all safe ones, which is whole only if the real number is.
 */
export class LongNumbers {
  readonly #numbers: Decimal[] = [];

  /** The text to parse in place of a number. */
  standIn(text: string): string {
    // Decimal would turn a longer exponent into zero or infinity.
    const number = new Decimal(text.replace(/(?<=e[+-]?)0*[1-9]\d{15,}$/i, String(SAFE_BELOW)));
    const isSafe =
      number.precision() <= SAFE_DIGITS && number.e < SAFE_DIGITS && number.e > MIN_SAFE_EXPONENT;
    if (isSafe) return text;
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
  charge(20 + first.d.length + second.d.length);
  return first.comparedTo(second);
}

/** A number's size as digits with no trailing zero, times a power of ten. */
function split(number: ExactNumber): { digits: string; power: number } {
  const [mantissa, exponent] = number.toExponential().split('e');
  const digits = mantissa!.replace(/[-.]/g, '');
  return { digits, power: Number(exponent) - digits.length + 1 };
}

export function isMultiple(number: ExactNumber, divisor: ExactNumber): boolean {
  if (number === 0) return true;
  const [big, small] = [split(number), split(divisor)];
  const length = big.digits.length + small.digits.length;
  charge(40 + length + length ** 2 / 1000);
  if (big.power < small.power) return false;
  // Zeros only supply factors 2 and 5, and a divisor has fewer than four of those for each digit.
  const zeros = Math.min(big.power - small.power, 4 * small.digits.length);
  return BigInt(big.digits + '0'.repeat(zeros)) % BigInt(small.digits) === 0n;
}
