/** Turns a number as a spreadsheet writes it into JSON's spelling, with every digit kept. */
import { isNumberText } from '@kafka-gatekeeper/serde';

export type DecimalMark = 'point' | 'comma';

export const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const GROUPED = /^[+-]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?$/;

/** Accountants write a negative number as (12.50) or 12.50-. */
function withLeadingMinus(text: string): string {
  return text.replace(/^\((.+)\)$|^−(.+)$|^(.+)-$/, '-$1$2$3');
}

/** Returns undefined if, with this mark, the text is no number. */
export function readNumber(text: string, mark: DecimalMark): string | undefined {
  if (mark === 'point' && JSON_NUMBER.test(text)) return text;
  let number = withLeadingMinus(text.trim());
  if (mark === 'comma') number = number.replace(/[.,]/g, (char) => (char === '.' ? ',' : '.'));
  if (GROUPED.test(number)) number = number.replace(/[,'’\s]/g, '');
  if (!isNumberText(number)) return undefined;
  return number
    .replace(/^\+/, '')
    .replace(/^(-?)\./, '$10.')
    .replace(/^(-?)0+(?=\d)/, '$1')
    .replace(/\.(?!\d)/, '');
}

/** The mark that the text must have, as in 12,5. A text such as 1,234 may have either. */
export function markShownBy(text: string): DecimalMark | undefined {
  const fitsPoint = readNumber(text, 'point') !== undefined;
  const fitsComma = readNumber(text, 'comma') !== undefined;
  if (fitsPoint === fitsComma) return undefined;
  return fitsPoint ? 'point' : 'comma';
}
