/** Turns a cell into JSON. One that does not fit its type stays a string, for the rule to refuse. */
import {
  epochUnits,
  hasFormat,
  parseDate,
  parseSqlTime,
  timestampText,
  type Spelling,
} from '@kafka-gatekeeper/serde';
import { isWholeJson } from '../json-file.ts';
import { orderShownBy, readDate, readSerial, type DateOrder } from './dates.ts';
import {
  isNumeral,
  JSON_NUMBER,
  markShownBy,
  readNumber,
  withoutCurrency,
  type DecimalMark,
} from './numbers.ts';

export interface CsvOptions {
  readonly decimalMark?: DecimalMark;
  readonly dateOrder?: DateOrder;
}

export interface ColumnSample {
  readonly spelling: Spelling | undefined;
  /** The first cells that are not null. */
  readonly cells: readonly string[];
}

interface Conventions extends CsvOptions {
  readonly delimiter: string;
}

/** Returns undefined for a cell that stays a string. */
export type CellReader = (text: string) => string | undefined;

/** The message says what the cell may mean, and how to choose. */
export class AmbiguousCell extends Error {}

const NUMBER_TYPES = new Set<string | undefined>(['int', 'double', 'decimal']);
const TIME_TYPES = new Set<string | undefined>(['timestamp', 'date']);
/** Digits that arithmetic would spoil: they start with a zero or a plus, or are too many for an int. */
const IDENTIFIER = /^(0\d+|\+\d+|\d{20,})$/;
const LOOKS_LIKE_RFC_3339 = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:[\d.]+(Z|[+-]\d\d:\d\d))?$/i;
/** A column keeps its type in spite of a few bad cells. */
const USUAL_SHARE = 0.75;

export function isNull(text: string): boolean {
  return text === '' || text === 'NULL' || text === 'null' || text === '\\N';
}

function usually(cells: readonly string[], fits: (text: string) => unknown): boolean {
  return cells.length > 0 && cells.filter(fits).length >= cells.length * USUAL_SHARE;
}

/** With no rule to say so, the type of a column whose dates only a spreadsheet would write. */
export function guessTime(name: string, cells: readonly string[]): Spelling | undefined {
  const isNamedAsDay = /(date|day)$/i.test(name);
  const times = cells.map((text) => {
    // Producers write 2024-01-31 too, and 2024.1.31 may be a version.
    if (/^\d{4}[-.]/.test(text)) return '';
    const serial = isNamedAsDay ? readSerial(text) : undefined;
    return serial ?? readDate(text, 'dmy') ?? readDate(text, 'mdy') ?? '';
  });
  const days = times.map(withoutMidnight);
  if (usually(days, (day) => parseDate(day) !== undefined)) return { type: 'date' };
  return usually(times, (time) => parseSqlTime(time) !== undefined)
    ? { type: 'timestamp' }
    : undefined;
}

function withoutMidnight(time: string): string {
  return time.replace(/ 00:00(:00)?$/, '');
}

/** What all the cells that show anything agree on. */
function agreed<T>(
  cells: readonly string[],
  shownBy: (text: string) => T | undefined,
): T | undefined {
  const shown = new Set(cells.map(shownBy));
  shown.delete(undefined);
  return shown.size === 1 ? [...shown][0] : undefined;
}

/** Between commas, an undeclared "1,2" is more likely a list. */
function mayBeNumber(text: string, delimiter: string): boolean {
  if (JSON_NUMBER.test(text)) return true;
  return isNumeral(text) && (delimiter !== ',' || !/,(?!\d{3}\b)/.test(text));
}

export function learnConventions(
  columns: readonly ColumnSample[],
  delimiter: string,
  options: CsvOptions,
): Conventions {
  const numbers = columns.flatMap(({ spelling, cells }) => {
    if (spelling === undefined) return cells.filter((text) => mayBeNumber(text, delimiter));
    return NUMBER_TYPES.has(spelling.type) ? cells : [];
  });
  const times = columns
    .filter(({ spelling }) => TIME_TYPES.has(spelling?.type))
    .flatMap(({ cells }) => cells);
  return {
    delimiter,
    decimalMark: options.decimalMark ?? agreed(numbers, markShownBy),
    dateOrder: options.dateOrder ?? agreed(times, orderShownBy),
  };
}

function numberCell(text: string, { decimalMark, delimiter }: Conventions): string | undefined {
  if (decimalMark) return readNumber(text, decimalMark);
  const withPoint = readNumber(text, 'point');
  // Spreadsheets take to semicolons where the comma is the decimal mark.
  if (delimiter !== ';' && !text.includes(',')) return withPoint;
  const withComma = readNumber(text, 'comma');
  if (!withPoint || !withComma || withPoint === withComma) return withPoint ?? withComma;
  throw new AmbiguousCell(
    `may be ${withPoint} or ${withComma}. Pass --decimal-mark point or --decimal-mark comma`,
  );
}

function inSqlOrder(text: string, { dateOrder }: Conventions): string | undefined {
  if (dateOrder) return readDate(text, dateOrder);
  const [dayFirst, monthFirst] = [readDate(text, 'dmy'), readDate(text, 'mdy')];
  if (!dayFirst || !monthFirst || dayFirst === monthFirst) return dayFirst ?? monthFirst;
  throw new AmbiguousCell(
    `may be ${dayFirst} or ${monthFirst}. Pass --date-order dmy or --date-order mdy`,
  );
}

function timeCell(text: string, spelling: Spelling, conventions: Conventions): string | undefined {
  if (JSON_NUMBER.test(text)) return text;
  if (LOOKS_LIKE_RFC_3339.test(text)) return undefined;
  if (spelling.type === 'date') {
    const date = withoutMidnight(inSqlOrder(text, conventions) ?? '');
    return parseDate(date) !== undefined ? `"${date}"` : undefined;
  }
  const sql = inSqlOrder(text, conventions) ?? '';
  const nanos = parseSqlTime(sql, spelling.zone);
  if (nanos === undefined) return undefined;
  return `"${hasFormat(spelling, 'sql') ? sql : timestampText(nanos)}"`;
}

function boolCell(text: string): string | undefined {
  if (/^(true|t|yes|1)$/i.test(text)) return 'true';
  return /^(false|f|no|0)$/i.test(text) ? 'false' : undefined;
}

const jsonCell: CellReader = (text) => (isWholeJson(text) ? text : undefined);
const stringCell: CellReader = () => undefined;

function guessReader(cells: readonly string[], conventions: Conventions): CellReader {
  if (cells.some((text) => IDENTIFIER.test(text))) return stringCell;
  const isNumber = (text: string): boolean => mayBeNumber(text, conventions.delimiter);
  const readers: CellReader[] = [
    (text) =>
      isNumber(text) && !IDENTIFIER.test(text) ? numberCell(text, conventions) : undefined,
    (text) => (/^(true|false)$/i.test(text) ? text.toLowerCase() : undefined),
    jsonCell,
  ];
  if (cells.length === 0) return (text) => readers.map((read) => read(text)).find(Boolean);
  const fits = (read: CellReader, text: string): boolean =>
    read === readers[0] ? isNumber(text) : read(text) !== undefined;
  return readers.find((read) => usually(cells, (text) => fits(read, text))) ?? stringCell;
}

function timeReader(
  spelling: Spelling,
  cells: readonly string[],
  conventions: Conventions,
): CellReader {
  const takesNumbers = epochUnits(spelling).length > 0 || hasFormat(spelling, 'epochDays');
  const hasSerials = !takesNumbers && usually(cells, readSerial);
  return (text) => timeCell((hasSerials && readSerial(text)) || text, spelling, conventions);
}

export function cellReader(
  { spelling, cells }: ColumnSample,
  conventions: Conventions,
): CellReader {
  // A currency sign in most cells is the column's format. In a few, it is a fault.
  const isMoney = usually(cells, (text) => withoutCurrency(text) !== text && isNumeral(text));
  if (isMoney && (spelling === undefined || NUMBER_TYPES.has(spelling.type)))
    return (text) => numberCell(withoutCurrency(text), conventions);
  if (spelling === undefined) return guessReader(cells, conventions);
  if (spelling.type === 'string' || hasFormat(spelling, 'base64')) return stringCell;
  if (NUMBER_TYPES.has(spelling.type)) return (text) => numberCell(text, conventions);
  if (TIME_TYPES.has(spelling.type)) return timeReader(spelling, cells, conventions);
  return spelling.type === 'bool' ? boolCell : jsonCell;
}
