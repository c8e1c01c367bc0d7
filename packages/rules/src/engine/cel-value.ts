/** Turns a decoded field into the value that expressions see. */
import { Day, readSpelled, Time, type DecodedRecord } from '@kafka-gatekeeper/serde';
import { parseDecimal } from '../cel/functions/decimals.ts';
import { CalendarDate, Timestamp } from '../cel/time.ts';
import type { BoundField } from './bind-inputs.ts';

/** Turns the times and dates in a binary record's value into CEL's. It changes lists and maps in place. */
function withCelTimes(value: unknown): unknown {
  if (value instanceof Time) return new Timestamp(value.nanos);
  if (value instanceof Day) return new CalendarDate(value.days);
  if (Array.isArray(value))
    for (const [index, item] of value.entries()) value[index] = withCelTimes(item);
  if (value instanceof Map) for (const [key, entry] of value) value.set(key, withCelTimes(entry));
  return value;
}

/** Reads a field that is present as a CEL value. Returns undefined if it has the wrong type. */
export function celValue(fields: DecodedRecord, field: BoundField): unknown {
  const value = readField(fields, field);
  return fields.isBinary ? withCelTimes(value) : value;
}

function readField(fields: DecodedRecord, { slot, path, declared }: BoundField): unknown {
  if (path.length === 0) return fields.readWhole();
  if (declared === undefined) return fields.readUntyped(slot);
  const value = readSpelled(fields, slot, declared);
  if (value === undefined) return undefined;
  if (declared.type === 'timestamp') return new Timestamp(value as bigint);
  if (declared.type === 'date') return new CalendarDate(value as number);
  return declared.type === 'decimal' ? parseDecimal(value as string) : value;
}
