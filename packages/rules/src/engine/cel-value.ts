/** Turns a decoded field into the value that expressions see. */
import { Day, isTimestampInRange, MapWithDefaults, NANOS_PER_DAY } from '@kafka-gatekeeper/serde';
import { readSpelled, Time, type DecodedRecord } from '@kafka-gatekeeper/serde';
import { parseDecimal } from '../cel/functions/decimals.ts';
import { CalendarDate, Timestamp } from '../cel/time.ts';
import type { BoundField } from './bind-inputs.ts';

/**
 * Producers write the largest long for "never". Such a time is a number, as in the readable JSON, so
 * that it fails only the expressions that use it.
 */
function celTime({ nanos }: Time): Timestamp | number {
  return isTimestampInRange(nanos) ? new Timestamp(nanos) : Number(nanos);
}

function celDate({ days }: Day): CalendarDate | bigint {
  return isTimestampInRange(BigInt(days) * NANOS_PER_DAY) ? new CalendarDate(days) : BigInt(days);
}

/** Turns the times and dates in a binary record's value into CEL's. It changes lists and maps in place. */
function withCelTimes(value: unknown): unknown {
  if (value instanceof Time) return celTime(value);
  if (value instanceof Day) return celDate(value);
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) value[index] = withCelTimes(value[index]);
  } else if (value instanceof Map) {
    // No default is a time.
    const entries = value instanceof MapWithDefaults ? value.ownEntries() : value;
    for (const [key, entry] of entries) {
      if (typeof entry === 'object') value.set(key, withCelTimes(entry));
    }
  }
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
