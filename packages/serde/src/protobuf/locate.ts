/** Finds the bytes that count for each field of a message whose bytes were checked. */
import { ExactNumber } from '../binary/datum.ts';
import { isOutsideEnum } from './scalars.ts';
import type { Field, MessageType } from './types.ts';
import { WireReader } from './wire.ts';

/**
 * Pairs of a start and an end. A message that occurs several times has several pairs: merging them
 * gives the same as reading one after the other.
 */
export type Spans = readonly number[];

export const NO_SPANS: Spans = [];

/** The last value of a scalar wins, and so does the last member of a oneof. */
export function locateFields(
  type: MessageType,
  bytes: Buffer,
  spans: Spans,
  only?: ReadonlySet<Field>,
): Map<Field, Spans> {
  const located = new Map<Field, number[]>();
  const reader = new WireReader(bytes);
  let members: Map<string, Field> | undefined;
  for (let at = 0; at < spans.length; at += 2) {
    const spanEnd = spans[at + 1]!;
    for (reader.position = spans[at]!; reader.position < spanEnd;) {
      const end = reader.nextWhole(spanEnd);
      const start = reader.valueStart;
      const field = type.fieldOnWire(reader.number, reader.wireType);
      if (field === undefined) continue;
      const single = field.isRepeated ? undefined : field.scalar;
      // A map's entry keeps such a value, because the entry is then dropped as a whole.
      if (single && !type.isMapEntry && isOutsideEnum(single, bytes, start, end)) continue;
      if (field.oneof !== undefined) {
        members ??= new Map();
        const member = members.get(field.oneof);
        if (member && member !== field) located.delete(member);
        members.set(field.oneof, field);
      }
      if (only && !only.has(field)) continue;
      const earlier = single ? undefined : located.get(field);
      if (earlier) earlier.push(start, end);
      else located.set(field, [start, end]);
    }
  }
  return located;
}

/** Finds the value for each key of a map. The last entry with a key wins. */
export function locateEntries(entry: MessageType, bytes: Buffer, spans: Spans): Map<string, Spans> {
  const keyField = entry.field(1)!;
  const valueField = entry.field(2)!;
  const { read, zero } = keyField.scalar!;
  const values = new Map<string, Spans>();
  for (let at = 0; at < spans.length; at += 2) {
    const located = locateFields(entry, bytes, spans.slice(at, at + 2));
    const value = located.get(valueField);
    const { scalar } = valueField;
    if (value && scalar && isOutsideEnum(scalar, bytes, value[0]!, value[1]!)) continue;
    const keySpan = located.get(keyField);
    const key = keySpan ? read(bytes, keySpan[0]!, keySpan[1]!) : zero;
    values.set(key instanceof ExactNumber ? key.text : `${key as string}`, value ?? NO_SPANS);
  }
  return values;
}
