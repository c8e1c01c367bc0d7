/** Reads numbers from their text, without rounding them to doubles. */
import { fitsInt64 } from './values.ts';

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;
const SHORT_INTEGER = /^-?\d{1,18}$/;
/** Enough for an int64, and for the nanoseconds of any timestamp. */
const MAX_INTEGER_DIGITS = 21;

/** Padded base64 of 1 to 48 bytes, which hold more digits than a decimal may have. */
const BASE64 = /^(?:[A-Za-z\d+/]{4}){0,15}[A-Za-z\d+/]{2}(?:[A-Za-z\d+/][A-Za-z\d+/=]|==)$/;

/** Whether the text is a JSON number, or a looser spelling such as `+1`, `007` or `.5`. */
export function isNumberText(text: string): boolean {
  return NUMBER.test(text);
}

/**
 * Multiplies a number by a power of ten, and cuts off its fraction. Returns undefined if the result
 * has too many digits, so that `1e999999` costs no more than its text.
 */
export function scaleToInteger(
  number: string,
  power: number,
): { value: bigint; isExact: boolean } | undefined {
  const [, sign, whole, fraction = '', exponent = '0'] = NUMBER.exec(number)!;
  const digits = whole! + fraction;
  let first = 0;
  let last = digits.length;
  while (digits[first] === '0') first++;
  if (first === last) return { value: 0n, isExact: true };
  while (digits[last - 1] === '0') last--;
  const length = whole!.length - first + Number(exponent) + power;
  if (length > MAX_INTEGER_DIGITS) return undefined;
  if (length <= 0) return { value: 0n, isExact: false };
  const value = BigInt(sign! + digits.slice(first, first + length).padEnd(length, '0'));
  return { value, isExact: length >= last - first };
}

/** The exact value of a number, however it is written, if that is whole and fits int64. */
export function parseInt64(number: string): bigint | undefined {
  if (SHORT_INTEGER.test(number)) return BigInt(number);
  const integer = scaleToInteger(number, 0);
  return integer?.isExact && fitsInt64(integer.value) ? integer.value : undefined;
}

export function parseFiniteDouble(number: string): number | undefined {
  const value = Number(number);
  return Number.isFinite(value) ? value : undefined;
}

/**
 * Reads a decimal as Kafka Connect's JSON converter writes it: base64 of the unscaled integer, in
 * big-endian two's complement.
 */
export function parseBase64Decimal(text: string, scale: number): string | undefined {
  if (!BASE64.test(text)) return undefined;
  const bytes = Buffer.from(text, 'base64');
  return `${BigInt.asIntN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`))}e${-scale}`;
}
