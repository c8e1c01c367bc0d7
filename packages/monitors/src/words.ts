/** Figures as they appear in sentences. */
import { DAY, HOUR, MINUTE, SECOND } from './time.ts';

const UNITS = Object.entries({ d: DAY, h: HOUR, m: MINUTE, s: SECOND });

/** A span in its two largest units, spelt as in a rule: `1h30m`. */
export function spanText(ms: number): string {
  const parts: string[] = [];
  let rest = ms;
  for (const [unit, length] of UNITS) {
    if (rest >= length) parts.push(`${Math.floor(rest / length)}${unit}`);
    rest %= length;
  }
  return parts.slice(0, 2).join('') || '0s';
}

const rounded = new Intl.NumberFormat('en', {
  maximumFractionDigits: 0,
  maximumSignificantDigits: 4,
  roundingPriority: 'morePrecision',
});

export function numberText(value: number): string {
  return rounded.format(value);
}

/** A decimal with all its digits, and its thousands set apart. */
export function exactText(decimal: string): string {
  return decimal.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en'));
}

export function countText(count: number, noun: string): string {
  return `${numberText(count)} ${noun}${count === 1 ? '' : 's'}`;
}
