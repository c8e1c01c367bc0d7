import { DatumList, DatumMap, ExactNumber } from '../../src/binary/datum.ts';
import { Malformed, Time } from '../../src/index.ts';

export const doubleBits = (value) =>
  Number.isNaN(value)
    ? 'double NaN'
    : `double ${Buffer.from(Float64Array.of(value).buffer).toString('hex')}`;

function plain(datum, isFloat) {
  if (datum instanceof DatumList) return Array.from(datum.items(), (item) => plain(item, isFloat));
  if (datum instanceof DatumMap) {
    const entries = [...datum.entries()];
    return Object.fromEntries(
      entries.map(([key, value]) => [`.${key}`, plain(value, isFloat || key.startsWith('float_'))]),
    );
  }
  if (datum instanceof Time) return `time ${datum.nanos}`;
  if (datum instanceof ExactNumber) return `int ${datum.text}`;
  if (typeof datum === 'bigint') return `int ${datum}`;
  if (typeof datum === 'number') return doubleBits(isFloat ? Math.fround(datum) : datum);
  return datum;
}

/** What our reader makes of a generated record, as JSON that loses no digit and no type. */
export function readPlain(type, record) {
  // The bytes on either side would be a field, if the reader strayed there.
  const bytes = Buffer.concat([Buffer.from([8, 1]), record, Buffer.from([8, 1])]);
  const datum = type.read(bytes, 2, bytes.length - 2);
  return datum instanceof Malformed ? 'malformed' : plain(datum, false);
}
