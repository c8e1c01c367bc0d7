/** Turns a number as a spreadsheet writes it into JSON's spelling, with every digit kept. */
import { isNumberText } from '@kafka-gatekeeper/serde';

export type DecimalMark = 'point' | 'comma';

export const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const GROUPED = /^[+-]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?$/;
const FULL_WIDTH = /[＋-９]/g;
const CURRENCY_SIGN = /\s?\p{Sc}\s?/u;

export function withoutCurrency(text: string): string {
  return text.replace(CURRENCY_SIGN, '');
}

/** Accountants write a negative number as (12.50) or 12.50-. */
function withLeadingMinus(text: string): string {
  return text.replace(/^\((.+)\)$|^−(.+)$|^(.+)-$/, '-$1$2$3');
}

/** Returns undefined if, with this mark, the text is no number. */
export function readNumber(text: string, mark: DecimalMark): string | undefined {
  if (mark === 'point' && JSON_NUMBER.test(text)) return text;
  let number = withLeadingMinus(text.trim().replace(FULL_WIDTH, (char) => char.normalize('NFKC')));
  if (mark === 'comma') number = number.replace(/[.,]/g, (char) => (char === '.' ? ',' : '.'));
  if (GROUPED.test(number)) number = number.replace(/[,'’\s]/g, '');
  if (!isNumberText(number)) return undefined;
  return number
    .replace(/^\+/, '')
    .replace(/^(-?)\./, '$10.')
    .replace(/^(-?)0+(?=\d)/, '$1')
    .replace(/\.(?!\d)/, '');
}

function marksThatFit(text: string): DecimalMark[] {
  const bare = withoutCurrency(text);
  return (['point', 'comma'] as const).filter((mark) => readNumber(bare, mark) !== undefined);
}

export function isNumeral(text: string): boolean {
  return marksThatFit(text).length > 0;
}

/** The mark that the text must have, as in 12,5. A text such as 1,234 may have either. */
export function markShownBy(text: string): DecimalMark | undefined {
  const marks = marksThatFit(text);
  return marks.length === 1 ? marks[0] : undefined;
}
