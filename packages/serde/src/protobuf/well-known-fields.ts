/** The way back from well-known.ts: the fields of a message that stands for a single value. */
import { ExactNumber } from '../binary/datum.ts';
import type { Json } from '../edit/exact-json.ts';
import { asDays, asDecimal, asInteger, asNanos, asString } from '../edit/scalars.ts';
import { misfit, twosComplement } from '../edit/scalars.ts';
import type { MessageType } from './types.ts';

const SECOND = 1_000_000_000n;
const DAY_MS = 86_400_000;

function numbers(...values: (bigint | number)[]): Json[] {
  return values.map((value) => new ExactNumber(String(value)));
}

/** `google.protobuf.Value` has one field for each of JSON's types. */
function valueFields(value: Json): Json[] {
  const isKind = [
    value === null,
    value instanceof ExactNumber,
    typeof value === 'string',
    typeof value === 'boolean',
    value instanceof Map,
    Array.isArray(value),
  ];
  return isKind.map((is) => (is ? (value ?? 'NULL_VALUE') : null));
}

function fieldValues(fullName: string, value: Json, place: string): Json[] {
  switch (fullName) {
    case 'google.protobuf.Timestamp': {
      const nanos = asNanos(value, place);
      const fraction = ((nanos % SECOND) + SECOND) % SECOND;
      return numbers((nanos - fraction) / SECOND, fraction);
    }
    case 'google.protobuf.Duration': {
      const seconds = /^(-?\d+(?:\.\d+)?)s$/.exec(asString(value, place))?.[1];
      if (seconds === undefined) misfit(place, 'a duration such as 1.500s');
      const nanos = asInteger(new ExactNumber(seconds), place, 9);
      return numbers(nanos / SECOND, nanos % SECOND);
    }
    case 'google.type.Date': {
      const date = new Date(asDays(value, place) * DAY_MS);
      return numbers(date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate());
    }
    case 'google.type.Decimal':
      return [asDecimal(value, place).toFixed()];
    case 'confluent.type.Decimal': {
      const scale = asDecimal(value, place).decimalPlaces();
      const unscaled = asInteger(value, place, scale);
      const precision = String(unscaled).replace('-', '').length;
      return [twosComplement(unscaled).toString('base64'), ...numbers(precision, scale)];
    }
    case 'google.protobuf.FieldMask':
      return [asString(value, place).split(',').filter(Boolean)];
    case 'google.protobuf.Value':
      return valueFields(value);
    default:
      return [value];
  }
}

/** Returns undefined for an ordinary message. */
export function wellKnownFields(
  { wellKnown, fullName, fields }: MessageType,
  value: Json,
  place: string,
): Map<string, Json> | undefined {
  if (wellKnown === undefined) return undefined;
  return new Map(fieldValues(fullName, value, place).map((each, at) => [fields[at]!.name, each]));
}
