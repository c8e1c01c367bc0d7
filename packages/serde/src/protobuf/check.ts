/** The one pass over all of a record's bytes, which refuses what Google's libraries refuse. */
import { isUtf8 } from 'node:buffer';
import { MAX_DEPTH } from '../binary/datum.ts';
import { Fault } from './fault.ts';
import { isMap, isPackable, MessageType, type Field } from './types.ts';
import { WireReader, WireType } from './wire.ts';

const UNKNOWN_GROUP = new MessageType('');
const NO_GROUP = 0;

/** For a short string, a loop costs less than the slice that `isUtf8` needs. */
const MAX_LOOPED_BYTES = 64;

function isUtf8Between(bytes: Buffer, start: number, end: number): boolean {
  let at = start;
  if (end - start <= MAX_LOOPED_BYTES) while (at < end && bytes[at]! < 0x80) at++;
  return at === end || isUtf8(bytes.subarray(at, end));
}

/** Counts the items of a list that come before a position, to say where a fault is. */
function itemsBefore(field: Field, bytes: Buffer, start: number, end: number): number {
  const reader = new WireReader(bytes);
  let count = 0;
  for (reader.position = start; reader.position < end;) {
    reader.nextWhole(end);
    if (reader.number === field.number && reader.wireType === field.wireType) count++;
  }
  return count;
}

class Checker {
  readonly #reader: WireReader;

  constructor(bytes: Buffer, start: number) {
    this.#reader = new WireReader(bytes);
    this.#reader.position = start;
  }

  /** Checks fields up to `end`, or up to the tag that ends the group with the given number. */
  message(type: MessageType, end: number, depth: number, group: number): Fault | undefined {
    if (depth > MAX_DEPTH) return new Fault(`% nests more than ${MAX_DEPTH} deep`);
    const reader = this.#reader;
    const start = reader.position;
    while (reader.position < end) {
      const fieldStart = reader.position;
      const problem = reader.next(end);
      const { number, wireType } = reader;
      if (problem === undefined && wireType === WireType.EndGroup) {
        return number === group ? undefined : new Fault('% ends a group that it did not start');
      }
      const field = type.fieldOnWire(number, wireType);
      const fault = problem === undefined ? this.#value(field, end, depth) : new Fault(problem);
      if (fault === undefined) continue;
      // The number of an unknown field is part of the record's contents.
      if (field === undefined) return fault;
      const isItem = field.isRepeated && !isMap(field) && !isPackable(field);
      if (!isItem) return fault.inside(field.name);
      return fault.inside(field.name, itemsBefore(field, reader.bytes, start, fieldStart));
    }
    return group === NO_GROUP ? undefined : new Fault('it ends inside a group in %');
  }

  #value(field: Field | undefined, end: number, depth: number): Fault | undefined {
    const reader = this.#reader;
    if (reader.wireType === WireType.StartGroup) {
      return this.message(field?.message ?? UNKNOWN_GROUP, end, depth + 1, reader.number);
    }
    if (field === undefined || reader.wireType !== WireType.Length) return undefined;
    const { valueStart, position: valueEnd } = reader;
    if (field.mustBeUtf8) {
      const isText = isUtf8Between(reader.bytes, valueStart, valueEnd);
      return isText ? undefined : new Fault('% is not UTF-8');
    }
    if (field.message === undefined && !isPackable(field)) return undefined;
    reader.position = valueStart;
    if (field.message) return this.message(field.message, valueEnd, depth + 1, NO_GROUP);
    while (reader.position < valueEnd) {
      const problem = reader.skipValue(field.wireType, valueEnd);
      if (problem !== undefined) return new Fault(problem);
    }
    return undefined;
  }
}

export function checkBytes(
  type: MessageType,
  bytes: Buffer,
  start: number,
  end: number,
): Fault | undefined {
  return new Checker(bytes, start).message(type, end, 0, NO_GROUP);
}
