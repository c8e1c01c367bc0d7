/** The messages that stand for a single value, such as a time. A rule sees that value. */
import {
  decimalOf,
  ExactNumber,
  MAX_DECIMAL_BYTES,
  type Datum,
  type DatumList,
} from '../binary/datum.ts';
import { isNumberText } from '../numbers.ts';
import type { Shape } from '../schema.ts';
import { Day, Time, type ValueType } from '../values.ts';
import { SCALARS } from './scalars.ts';
import { isMap, type Field, type MessageType } from './types.ts';

export interface WellKnown {
  /** The types of the fields, which are numbered from 1. A namesake with others is a plain message. */
  readonly fieldTypes: string;
  /** Returns undefined if the fields make no such value. A rule then sees the fields. */
  read(values: readonly Datum[]): Datum | undefined;
  readonly shape: Shape;
}

const NANOS_PER_SECOND = 1_000_000_000n;
/** Ten thousand years. */
const MAX_DURATION_SECONDS = 315_576_000_000n;
const MILLIS_PER_DAY = 86_400_000;
const ANYTHING: Shape = { types: [], optional: true };

function readTimestamp(values: readonly Datum[]): Time | undefined {
  const [seconds, nanos] = values as [bigint, bigint];
  if (nanos < 0n || nanos >= NANOS_PER_SECOND) return undefined;
  return new Time(seconds * NANOS_PER_SECOND + nanos);
}

/** As in Protobuf's JSON, the fraction has 0, 3, 6 or 9 digits. */
function readDuration(values: readonly Datum[]): string | undefined {
  const [seconds, nanos] = values as [bigint, bigint];
  const sign = seconds < 0n || nanos < 0n ? -1n : 1n;
  if (seconds * nanos < 0n || nanos * sign >= NANOS_PER_SECOND) return undefined;
  if (seconds * sign > MAX_DURATION_SECONDS) return undefined;
  const fraction = `.${String(nanos * sign).padStart(9, '0')}`.replace(/\.?(?:000)+$/, '');
  return `${sign < 0n ? '-' : ''}${seconds * sign}${fraction}s`;
}

/** A year, month or day of 0 makes a partial date, such as a birthday. That is no one day. */
function readDate(values: readonly Datum[]): Day | undefined {
  const [year, month, day] = values.map(Number) as [number, number, number];
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  const isReal = date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return isReal && year >= 1 && year <= 9999 ? new Day(date.getTime() / MILLIS_PER_DAY) : undefined;
}

/** Google's spelling is looser than JSON's: it has `+1`, `007`, `.5`, `5.`, and no text for zero. */
function readDecimalText([value]: readonly Datum[]): ExactNumber | undefined {
  const text = (value as string).toLowerCase() || '0';
  if (!isNumberText(text)) return undefined;
  const digits = text
    .replace(/^[+-]?0*/, '')
    .replace(/^(?!\d)/, '0')
    .replace(/\.(?!\d)/, '');
  return new ExactNumber(text.startsWith('-') ? `-${digits}` : digits);
}

function readConfluentDecimal([value, , scale]: readonly Datum[]): ExactNumber | undefined {
  const unscaled = Buffer.from(value as string, 'base64');
  return unscaled.length > MAX_DECIMAL_BYTES ? undefined : decimalOf(unscaled, Number(scale));
}

function readFieldMask([paths]: readonly Datum[]): string {
  return [...((paths as DatumList).items() as Iterable<string>)].join(',');
}

/** Only one field is set, of a wrapper and of each of JSON's types. */
function readOnlyField(values: readonly Datum[]): Datum {
  return values.find((value) => value !== null) ?? null;
}

function known(fieldTypes: string, read: WellKnown['read'], type: ValueType, more = {}): WellKnown {
  return { fieldTypes, read, shape: { types: [type], optional: false, ...more } };
}

function wrapper(scalar: string): WellKnown {
  return { fieldTypes: scalar, read: readOnlyField, shape: SCALARS.get(scalar)!.shape };
}

const WELL_KNOWN = new Map<string, WellKnown>(
  Object.entries({
    'google.protobuf.Timestamp': known('int64 int32', readTimestamp, 'timestamp'),
    'google.protobuf.Duration': known('int64 int32', readDuration, 'string', {
      originalType: 'google.protobuf.Duration',
    }),
    'google.protobuf.FieldMask': known('string[]', readFieldMask, 'string', {
      originalType: 'google.protobuf.FieldMask',
    }),
    'google.protobuf.Struct': known('map', readOnlyField, 'map', { otherFields: ANYTHING }),
    'google.protobuf.ListValue': known('message[]', readOnlyField, 'list', { items: ANYTHING }),
    'google.protobuf.Value': {
      fieldTypes: 'enum? double? string? bool? message? message?',
      read: readOnlyField,
      shape: ANYTHING,
    },
    'google.protobuf.DoubleValue': wrapper('double'),
    'google.protobuf.FloatValue': wrapper('float'),
    'google.protobuf.Int64Value': wrapper('int64'),
    'google.protobuf.UInt64Value': wrapper('uint64'),
    'google.protobuf.Int32Value': wrapper('int32'),
    'google.protobuf.UInt32Value': wrapper('uint32'),
    'google.protobuf.BoolValue': wrapper('bool'),
    'google.protobuf.StringValue': wrapper('string'),
    'google.protobuf.BytesValue': wrapper('bytes'),
    'google.type.Date': known('int32 int32 int32', readDate, 'date'),
    'google.type.Decimal': known('string', readDecimalText, 'decimal'),
    'confluent.type.Decimal': known('bytes uint32 int32', readConfluentDecimal, 'decimal'),
  }),
);

function typeText(field: Field): string {
  if (isMap(field)) return 'map';
  const name = field.scalar?.name ?? 'message';
  if (field.isRepeated) return `${name}[]`;
  return field.hasPresence ? `${name}?` : name;
}

export function findWellKnown({ fullName, fields }: MessageType): WellKnown | undefined {
  const wellKnown = WELL_KNOWN.get(fullName);
  if (wellKnown === undefined || fields.some(({ number }, at) => number !== at + 1))
    return undefined;
  return fields.map(typeText).join(' ') === wellKnown.fieldTypes ? wellKnown : undefined;
}
