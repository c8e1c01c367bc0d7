/** Checks all the bytes of a record in one pass, and builds none of its values. */
import { MAX_DEPTH } from '../binary/datum.ts';
import { Malformed } from '../decoder.ts';
import { Cursor, Fault } from './cursor.ts';
import { checkDecimal } from './decimals.ts';
import { pathText, type Step } from './paths.ts';
import type { AvroType, CollectionType, RecordType } from './types.ts';

/**
 * A null and a record take no bytes of their own, so a few bytes can stand for billions of them.
 * These bound the values of a record, and so the work of every pass over it.
 */
const BASE_VALUES = 1000;
const VALUES_PER_BYTE = 8;

class Checker extends Cursor {
  /** The way to the value that is being checked. After a fault, it still leads there. */
  readonly path: Step[] = [];
  #valuesLeft = BASE_VALUES + (this.end - this.position) * VALUES_PER_BYTE;

  check(declared: AvroType): void {
    if (--this.#valuesLeft < 0) throw new Fault('it has too many values for its size in');
    const type = this.branchOf(declared);
    switch (type.kind) {
      case 'boolean':
        this.boolean();
        break;
      case 'int':
        this.int();
        break;
      case 'string':
        this.checkString();
        break;
      case 'bytes':
      case 'fixed':
        if (type.logical?.valueType !== 'decimal') this.take(this.sizeOf(type));
        else checkDecimal(this, this.sizeOf(type), type.logical);
        break;
      case 'enum':
        this.choose(type.symbols, 'enum symbol');
        break;
      case 'record':
        this.#checkRecord(type);
        break;
      case 'array':
      case 'map':
        this.#checkCollection(type);
        break;
      default:
        this.skipScalar(type);
    }
  }

  #checkRecord({ fields }: RecordType): void {
    this.#checkDepth();
    for (const field of fields) {
      this.path.push(field.name);
      this.check(field.type);
      this.path.pop();
    }
  }

  /** Items come in blocks, each after its count. A negative count is followed by the block's size. */
  #checkCollection({ kind, items }: CollectionType): void {
    this.#checkDepth();
    let index = 0;
    for (let count = this.roughLong(); count !== 0; count = this.roughLong()) {
      const size = count < 0 ? this.roughLong() : undefined;
      const start = this.position;
      if (Math.abs(count) > this.#valuesLeft) {
        throw new Fault('it counts too many items for its size in');
      }
      for (let left = Math.abs(count); left > 0; left--) {
        // A map's keys are contents of the record, so they stay out of the path.
        this.path.push(kind === 'map' ? null : index++);
        if (kind === 'map') this.checkString();
        this.check(items);
        this.path.pop();
      }
      // A consumer that skips the field goes by the size, and one that reads it goes by the count.
      if (size !== undefined && size !== this.position - start) {
        throw new Fault('it has a block of the wrong size in');
      }
    }
  }

  #checkDepth(): void {
    if (this.path.length >= MAX_DEPTH) throw new Fault(`it nests more than ${MAX_DEPTH} deep in`);
  }
}

/** Checks the record that begins at `start`, and returns where it ends. */
export function findRecordEnd(
  type: AvroType,
  bytes: Buffer,
  start: number,
  end: number,
): Malformed | number {
  const checker = new Checker(bytes, start, end);
  try {
    checker.check(type);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return new Malformed(`${error.message} ${pathText(checker.path) || 'its top-level value'}`);
  }
  return checker.position;
}

export function checkRecord(
  type: AvroType,
  bytes: Buffer,
  start: number,
  end: number,
): Malformed | undefined {
  const recordEnd = findRecordEnd(type, bytes, start, end);
  if (recordEnd instanceof Malformed) return recordEnd;
  // Avro has no tags, so spare bytes are often the only sign that another schema wrote the record.
  const spare = end - recordEnd;
  if (spare === 0) return undefined;
  return new Malformed(`it has ${spare} ${spare === 1 ? 'byte' : 'bytes'} after its last value`);
}
