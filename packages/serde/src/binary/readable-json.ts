/** Writes a binary record's values as JSON for people. A rule reads that JSON as it does the record. */
import { dateText, isTimestampInRange, NANOS_PER_DAY, timestampText } from '../timestamps.ts';
import { Day, Time } from '../values.ts';
import { DatumList, DatumMap, ExactNumber, type Datum } from './datum.ts';

/** A small record can stand for a huge text, because the schema holds the names and the defaults. */
const MAX_LENGTH = 1 << 20;

function doubleText(value: number): string {
  if (!Number.isFinite(value)) return `"${value}"`;
  const text = String(value);
  // Without the point, a rule would take the number for an int.
  return /[.e]/.test(text) ? text : `${text}.0`;
}

/** A time that RFC 3339 cannot spell is written as its count of nanoseconds, or of days. */
function scalarText(datum: Exclude<Datum, DatumList | DatumMap>): string {
  if (typeof datum === 'string') return JSON.stringify(datum);
  if (typeof datum === 'number') return doubleText(datum);
  if (datum instanceof ExactNumber) return datum.text;
  if (datum instanceof Time) {
    return isTimestampInRange(datum.nanos) ? `"${timestampText(datum.nanos)}"` : `${datum.nanos}`;
  }
  if (datum instanceof Day) {
    const nanos = BigInt(datum.days) * NANOS_PER_DAY;
    return isTimestampInRange(nanos) ? `"${dateText(nanos)}"` : `${datum.days}`;
  }
  return String(datum);
}

/** The text ends early if it would be longer than `maxLength`. */
export function readableJson(root: Datum, maxLength = MAX_LENGTH): string {
  let text = '';

  function writeList(list: DatumList): void {
    let separator = '';
    text += '[';
    for (const item of list.items()) {
      if (text.length > maxLength) return;
      text += separator;
      separator = ',';
      write(item);
    }
    text += ']';
  }

  function writeMap(map: DatumMap): void {
    let separator = '';
    text += '{';
    for (const [key, value] of map.entries()) {
      if (text.length > maxLength) return;
      text += `${separator}${JSON.stringify(key)}:`;
      separator = ',';
      write(value);
    }
    text += '}';
  }

  function write(datum: Datum): void {
    if (datum instanceof DatumList) writeList(datum);
    else if (datum instanceof DatumMap) writeMap(datum);
    else text += scalarText(datum);
  }

  write(root);
  return text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}…` : text;
}
