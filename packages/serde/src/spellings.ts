/**
 * Reads a value that a producer spelled in another type, such as a time as a number or a number as
 * a string. This works for every record format, on top of the types that the format has itself.
 */
import type { DecodedRecord } from './decoder.ts';
import { isNumberText, parseBase64Decimal, parseFiniteDouble, parseInt64 } from './numbers.ts';
import { STRING_FORMATS, type StringFormat } from './string-formats.ts';
import {
  EPOCH_UNITS,
  epochDay,
  parseDate,
  parseEpochTime,
  parseRfc3339,
  parseSqlTime,
  type EpochUnit,
} from './timestamps.ts';
import type { TypedValues, ValueType } from './values.ts';

export type Format = StringFormat | EpochUnit | 'rfc3339' | 'sql' | 'epochDays' | 'base64';

/** A type, and the ways in which a value of it may be written. */
export interface Spelling {
  readonly type: ValueType;
  /** Whether a string may hold the value. For a list or a map, `EmbeddedJson` reads that string. */
  readonly fromString?: boolean;
  /** The value must have one of these formats. */
  readonly formats?: readonly Format[];
  /** The time zone of a `sql` time that has no offset. */
  readonly zone?: string;
  /** How many digits of a `base64` decimal lie after the point. */
  readonly scale?: number;
}

type Value = TypedValues[ValueType];

const TIME_FORMATS: Partial<Record<Format, string>> = {
  rfc3339: 'a real RFC 3339 time, such as 2024-09-01T00:00:00Z',
  sql: 'a real SQL time, such as 2024-09-01 00:00:00',
  epochSeconds: 'seconds since 1970',
  epochMillis: 'milliseconds since 1970',
  epochMicros: 'microseconds since 1970',
  epochNanos: 'nanoseconds since 1970',
};
const DATE_FORMATS: Partial<Record<Format, string>> = {
  rfc3339: 'a real date, such as 2024-09-01',
  epochDays: 'whole days since 1970',
};
const IN_STRING: Partial<Record<ValueType, string>> = {
  int: 'a whole number that fits int64',
  double: 'a number that fits a double',
  decimal: 'a number, such as 12.50',
  bool: 'true or false',
  list: 'a JSON array',
  map: 'a JSON object',
};

export function epochUnits({ formats = [] }: Spelling): EpochUnit[] {
  return formats.filter((format): format is EpochUnit => format in EPOCH_UNITS);
}

/** Whether a time or a date may have the format. With none named, it must be RFC 3339 text. */
export function hasFormat({ formats = ['rfc3339'] }: Spelling, format: Format): boolean {
  return formats.includes(format);
}

export function fitsStringFormats(text: string, formats: readonly Format[]): boolean {
  return formats.some((format) => STRING_FORMATS[format as StringFormat].test(text));
}

function fromNumber(number: string, spelling: Spelling): Value | undefined {
  switch (spelling.type) {
    case 'int':
      return parseInt64(number);
    case 'double':
      return parseFiniteDouble(number);
    case 'decimal':
      return number;
    case 'timestamp':
      return parseEpochTime(number, epochUnits(spelling));
    case 'date': {
      const days = hasFormat(spelling, 'epochDays') ? parseInt64(number) : undefined;
      return days === undefined ? undefined : epochDay(days);
    }
    default:
      return undefined;
  }
}

function fromString(text: string, spelling: Spelling): Value | undefined {
  const { type, formats } = spelling;
  if (type === 'string') return !formats || fitsStringFormats(text, formats) ? text : undefined;
  // Digits are valid base64 too, so a decimal that may be base64 is never read as digits.
  if (hasFormat(spelling, 'base64')) return parseBase64Decimal(text, spelling.scale ?? 0);
  if (spelling.fromString && isNumberText(text)) return fromNumber(text, spelling);
  if (type === 'timestamp' && hasFormat(spelling, 'sql')) return parseSqlTime(text, spelling.zone);
  if (type === 'timestamp' && hasFormat(spelling, 'rfc3339')) return parseRfc3339(text);
  if (type === 'date' && hasFormat(spelling, 'rfc3339')) return parseDate(text);
  if (type === 'bool' && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return undefined;
}

/** Whether a value may be written in any way but the record format's own. */
function isRespelled({ type, fromString, formats }: Spelling): boolean {
  if (type === 'list' || type === 'map') return false;
  return fromString === true || formats !== undefined || type === 'date';
}

/** Returns undefined if the field is absent or null, or has none of the spellings. */
export function readSpelled(
  record: DecodedRecord,
  slot: number,
  spelling: Spelling,
): Value | undefined {
  if (!isRespelled(spelling)) return record.read(slot, spelling.type);
  const text = record.read(slot, 'string');
  if (text !== undefined) return fromString(text, spelling);
  const value = record.read(slot, spelling.type);
  if (value !== undefined) return value;
  const number = record.read(slot, 'decimal') ?? record.read(slot, 'int')?.toString();
  return number === undefined ? undefined : fromNumber(number, spelling);
}

/** Whether `readSpelled` would give a value. This does not build a list or a map. */
export function isSpelled(record: DecodedRecord, slot: number, spelling: Spelling): boolean {
  if (!isRespelled(spelling)) return record.is(slot, spelling.type);
  if (spelling.type === 'decimal' && record.is(slot, 'decimal')) return true;
  return readSpelled(record, slot, spelling) !== undefined;
}

/** Says why `isSpelled` is false for a field that is present, without quoting it. */
export function describeMisspelling(
  record: DecodedRecord,
  slot: number,
  spelling: Spelling,
): string {
  const { type, formats } = spelling;
  if (type === 'date' || (type === 'timestamp' && formats)) {
    const words = type === 'date' ? DATE_FORMATS : TIME_FORMATS;
    return `must be ${(formats ?? ['rfc3339']).map((format) => words[format]).join(', or ')}`;
  }
  if (!record.is(slot, 'string')) return record.describeMismatch(slot, type);
  if (hasFormat(spelling, 'base64')) return 'is a string that does not hold a decimal in base64';
  if (formats !== undefined) {
    const described = formats.map((format) => STRING_FORMATS[format as StringFormat].described);
    return `must be ${described.join(', or ')}`;
  }
  if (spelling.fromString) return `is a string that does not hold ${IN_STRING[type]}`;
  return record.describeMismatch(slot, type);
}
