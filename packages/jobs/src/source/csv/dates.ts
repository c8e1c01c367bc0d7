/** Turns a date or a time as a spreadsheet writes it into the order that SQL has. */

export type DateOrder = 'dmy' | 'mdy';

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const YEAR_FIRST = /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?!\d)/;
const DOTTED = /^(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})/;
const DAY_AND_NAME = /^(?<day>\d\d?)[ -](?<month>[a-z]{3,9})[ -](?<year>\d{4})/i;
const NAME_AND_DAY = /^(?<month>[a-z]{3,9}) (?<day>\d\d?),? (?<year>\d{4})/i;
const EITHER_ORDER = {
  dmy: /^(?<day>\d\d?)[-/](?<month>\d\d?)[-/](?<year>\d{4})/,
  mdy: /^(?<month>\d\d?)[-/](?<day>\d\d?)[-/](?<year>\d{4})/,
};
const CLOCK = /^,?[ T](\d\d?)(:[\d:.]+)(?:\s?([AP])M)?/i;
/** A spreadsheet counts days from the end of 1899. These are the years 2000 to 2099. */
const SERIALS = { min: 36_526, max: 73_051, ofEpoch: 25_569 };
const SECONDS_PER_DAY = 86_400;

/** Reads a date that a spreadsheet has saved as its number, such as 45322.5. */
export function readSerial(text: string): string | undefined {
  const serial = /^\d{5}([.,]\d+)?$/.test(text) ? Number(text.replace(',', '.')) : 0;
  if (serial < SERIALS.min || serial >= SERIALS.max) return undefined;
  const seconds = Math.round((serial - SERIALS.ofEpoch) * SECONDS_PER_DAY);
  return new Date(seconds * 1000).toISOString().replace(/T(.{8}).*/, ' $1');
}

function twoDigits(number: number): string {
  return String(number).padStart(2, '0');
}

function monthNumber(month: string): number {
  return Number(month) || MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;
}

function withFullHour(time: string): string {
  return time.replace(CLOCK, (whole, hour: string, rest: string, half?: string) => {
    if (half === undefined) return ` ${twoDigits(Number(hour))}${rest}`;
    if (Number(hour) > 12) return whole;
    const noon = half.toUpperCase() === 'P' ? 12 : 0;
    return ` ${twoDigits((Number(hour) % 12) + noon)}${rest}`;
  });
}

/** Returns undefined if, in this order, the text starts with no date. */
export function readDate(text: string, order: DateOrder): string | undefined {
  for (const pattern of [YEAR_FIRST, DOTTED, DAY_AND_NAME, NAME_AND_DAY, EITHER_ORDER[order]]) {
    const match = pattern.exec(text);
    if (!match) continue;
    const { year, month, day } = match.groups!;
    const number = monthNumber(month!);
    if (number < 1 || number > MONTHS.length) return undefined;
    return `${year}-${twoDigits(number)}-${twoDigits(Number(day))}${withFullHour(text.slice(match[0].length))}`;
  }
  return undefined;
}

/** The order that the text must have, as in 31/01/2024. */
export function orderShownBy(text: string): DateOrder | undefined {
  const fitsDayFirst = readDate(text, 'dmy') !== undefined;
  const fitsMonthFirst = readDate(text, 'mdy') !== undefined;
  if (fitsDayFirst === fitsMonthFirst) return undefined;
  return fitsDayFirst ? 'dmy' : 'mdy';
}
