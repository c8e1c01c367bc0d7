/** Reads the parts of Avro's binary encoding, and refuses those that consumers read differently. */
import { isUtf8 } from 'node:buffer';
import type { AvroType, BranchType, EnumType, FixedType, PrimitiveType } from './types.ts';

/** Bytes that are not Avro. The message is a clause that lacks only its place: "it ends inside". */
export class Fault extends Error {}

const MORE = 0x80;
const MAX_INT_BYTES = 5;
const MAX_LONG_BYTES = 10;
/** A varint of this many bytes holds 49 bits, which a double keeps exactly. */
const EXACT_BYTES = 7;
/** Up to this length, a loop over ASCII is faster than a call to `isUtf8`. */
const SHORT_STRING = 128;

export class Cursor {
  readonly bytes: Buffer;
  readonly end: number;
  position: number;

  constructor(bytes: Buffer, position: number, end: number) {
    this.bytes = bytes;
    this.position = position;
    this.end = end;
  }

  /** Moves past some bytes, and returns where they start. */
  take(length: number): number {
    const start = this.position;
    if (length > this.end - start) throw new Fault('it ends inside');
    this.position = start + length;
    return start;
  }

  /** Java reads any other byte as false, and Python's fastavro as true. */
  boolean(): boolean {
    const byte = this.#byte();
    if (byte > 1) throw new Fault('it has a boolean that is neither 0 nor 1 in');
    return byte === 1;
  }

  /** Java drops the bits past the 32nd, and Python keeps them. */
  int(): number {
    let zigzag = 0;
    for (let index = 0; ; index++) {
      const byte = this.#byte();
      if (index === MAX_INT_BYTES - 1 && byte > 0x0f) {
        throw new Fault('it has a number of more than 32 bits in');
      }
      zigzag |= (byte & ~MORE) << (7 * index);
      if (byte < MORE) return (zigzag >>> 1) ^ -(zigzag & 1);
    }
  }

  /** Reads a long without a bigint. The result is exact if the long takes at most seven bytes. */
  roughLong(): number {
    let byte = this.#byte();
    const isNegative = (byte & 1) === 1;
    let magnitude = (byte & ~MORE) >> 1;
    for (let index = 1, weight = 64; byte >= MORE; index++, weight *= 128) {
      byte = this.#byte();
      if (index === MAX_LONG_BYTES - 1 && byte > 1) {
        throw new Fault('it has a number of more than 64 bits in');
      }
      magnitude += (byte & ~MORE) * weight;
    }
    return isNegative ? -magnitude - 1 : magnitude;
  }

  long(): bigint {
    const start = this.position;
    const rough = this.roughLong();
    if (this.position - start <= EXACT_BYTES) return BigInt(rough);
    let zigzag = 0n;
    for (let at = this.position - 1; at >= start; at--) {
      zigzag = (zigzag << 7n) | BigInt(this.bytes[at]! & ~MORE);
    }
    return (zigzag >> 1n) ^ -(zigzag & 1n);
  }

  /** Reads the length that comes before a string or bytes. */
  length(): number {
    const length = this.int();
    if (length < 0) throw new Fault('it has a negative length in');
    return length;
  }

  /** How many bytes a `fixed` or the next `bytes` holds. */
  sizeOf(type: FixedType | PrimitiveType): number {
    return type.kind === 'fixed' ? type.size : this.length();
  }

  slice(length: number): Buffer {
    return this.bytes.subarray(this.take(length), this.position);
  }

  /** The string must have passed `checkString`. */
  string(): string {
    return this.bytes.toString('utf8', this.take(this.length()), this.position);
  }

  /** Java replaces bytes that are not UTF-8, and Python refuses the record. */
  checkString(): void {
    let at = this.take(this.length());
    const { bytes, position: end } = this;
    if (end - at <= SHORT_STRING) while (at < end && bytes[at]! < 0x80) at++;
    if (at === end || isUtf8(bytes.subarray(at, end))) return;
    throw new Fault('it has a string that is not UTF-8 in');
  }

  /** Reads the index of an enum's symbol or of a union's branch, and returns that choice. */
  choose<T>(choices: readonly T[], what: string): T {
    const choice = choices[this.int()];
    if (choice === undefined) throw new Fault(`it has an unknown ${what} in`);
    return choice;
  }

  /** The type of the next value. Only a union has a choice to read. */
  branchOf(type: AvroType): BranchType {
    return type.kind === 'union' ? this.choose(type.branches, 'union branch') : type;
  }

  skipScalar(type: PrimitiveType | FixedType | EnumType): void {
    switch (type.kind) {
      case 'null':
        break;
      case 'boolean':
      case 'int':
      case 'long':
      case 'enum':
        this.roughLong();
        break;
      case 'float':
        this.take(4);
        break;
      case 'double':
        this.take(8);
        break;
      case 'string':
      case 'bytes':
      case 'fixed':
        this.take(this.sizeOf(type));
        break;
    }
  }

  #byte(): number {
    return this.bytes[this.take(1)]!;
  }
}
