/** Which types a single value of a binary record has. They follow JSON's: 5 and 5.0 are one number. */
import { parseFiniteDouble, parseInt64 } from '../numbers.ts';
import { epochDay, isTimestampInRange, parseRfc3339 } from '../timestamps.ts';
import { Day, Time, type TypedValues, type ValueType } from '../values.ts';
import { DatumList, DatumMap, ExactNumber, type Datum } from './datum.ts';

type Scalar = TypedValues[Exclude<ValueType, 'list' | 'map'>];

/** NaN and the infinities are no numbers to a rule. JSON has none, and a sum with one is useless. */
function numberText(datum: Datum | undefined): string | undefined {
  if (datum instanceof ExactNumber) return datum.text;
  return typeof datum === 'bigint' || Number.isFinite(datum) ? `${datum as number}` : undefined;
}

function asInt(datum: Datum | undefined): bigint | undefined {
  if (typeof datum === 'bigint') return datum;
  const text = numberText(datum);
  return text === undefined ? undefined : parseInt64(text);
}

function asDouble(datum: Datum | undefined): number | undefined {
  if (datum instanceof ExactNumber) return parseFiniteDouble(datum.text);
  if (typeof datum === 'bigint') return Number(datum);
  return Number.isFinite(datum) ? (datum as number) : undefined;
}

function asTimestamp(datum: Datum | undefined): bigint | undefined {
  if (typeof datum === 'string') return parseRfc3339(datum);
  return datum instanceof Time && isTimestampInRange(datum.nanos) ? datum.nanos : undefined;
}

/** Returns undefined if the value is absent, null or of another type. */
export function readScalar(datum: Datum | undefined, type: ValueType): Scalar | undefined {
  switch (type) {
    case 'string':
      return typeof datum === 'string' ? datum : undefined;
    case 'bool':
      return typeof datum === 'boolean' ? datum : undefined;
    case 'int':
      return asInt(datum);
    case 'double':
      return asDouble(datum);
    case 'decimal':
      return numberText(datum);
    case 'timestamp':
      return asTimestamp(datum);
    case 'date':
      return datum instanceof Day ? epochDay(BigInt(datum.days)) : undefined;
    default:
      return undefined;
  }
}

export function describeDatum(datum: Datum | undefined): string {
  if (datum === undefined) return 'absent';
  if (datum === null) return 'null';
  if (datum instanceof DatumList) return 'a list';
  if (datum instanceof DatumMap) return 'a map';
  if (datum instanceof Time) return asTimestamp(datum) === undefined ? 'out of range' : 'a time';
  if (datum instanceof Day)
    return readScalar(datum, 'date') === undefined ? 'out of range' : 'a date';
  if (typeof datum === 'string') return 'a string';
  if (typeof datum === 'boolean') return 'a bool';
  return numberText(datum) === undefined ? 'NaN or infinite' : 'a number';
}
