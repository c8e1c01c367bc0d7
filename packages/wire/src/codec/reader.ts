import { WireError } from '../errors.ts';
import { decodeName, MAX_NAME_BYTES } from './names.ts';

/** Reads Kafka's primitive types. Every read is bounds-checked, and none copies. */
export class Reader {
  readonly bytes: Buffer;
  position: number;

  constructor(bytes: Buffer, position = 0) {
    this.bytes = bytes;
    this.position = position;
  }

  get remaining(): number {
    return this.bytes.length - this.position;
  }

  /** Moves past `length` bytes, and returns where they start. */
  skip(length: number): number {
    const start = this.position;
    if (length < 0 || length > this.bytes.length - start) {
      throw new WireError(`needs ${length} bytes at byte ${start}, but ${this.remaining} are left`);
    }
    this.position = start + length;
    return start;
  }

  int8(): number {
    return this.bytes.readInt8(this.skip(1));
  }

  int16(): number {
    return this.bytes.readInt16BE(this.skip(2));
  }

  int32(): number {
    return this.bytes.readInt32BE(this.skip(4));
  }

  int64(): bigint {
    return this.bytes.readBigInt64BE(this.skip(8));
  }

  /** Reads an unsigned varint. A value beyond 32 bits wraps around, as it does in the broker. */
  uvarint(): number {
    let value = 0;
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.bytes[this.skip(1)]!;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value >>> 0;
    }
    throw new WireError(`a varint before byte ${this.position} is longer than 5 bytes`);
  }

  varint(): number {
    const zigzag = this.uvarint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /**
   * Reads a signed 64-bit varint. It is exact up to 2^53, which covers any time in milliseconds.
   */
  varlong(): number {
    const negative = this.bytes[this.position]! & 1;
    let magnitude = 0;
    for (let count = 0, scale = 0.5; count < 10; count++, scale *= 128) {
      const byte = this.bytes[this.skip(1)]!;
      magnitude += (byte & (count === 0 ? 0x7e : 0x7f)) * scale;
      if (byte < 0x80) return negative ? -magnitude - 1 : magnitude;
    }
    throw new WireError(`a varlong before byte ${this.position} is longer than 10 bytes`);
  }

  slice(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.position);
  }

  text(length: number): string {
    const start = this.skip(length);
    if (length <= MAX_NAME_BYTES) return decodeName(this.bytes, start, this.position);
    return this.bytes.toString('utf8', start, this.position);
  }

  /** Reads a string. Its length prefix is a varint in flexible versions, and otherwise 16 bits. */
  string(flexible: boolean): string | null {
    const length = flexible ? this.uvarint() - 1 : this.int16();
    return length < 0 ? null : this.text(length);
  }

  /** Reads the length of an array or of bytes. A negative length means null. */
  length(flexible: boolean): number {
    const length = flexible ? this.uvarint() - 1 : this.int32();
    // Each element takes at least a byte. Refusing a larger count stops a forged one from using up
    // memory.
    if (length > this.remaining) {
      throw new WireError(`a length of ${length} exceeds the ${this.remaining} bytes left`);
    }
    return length;
  }

  skipTags(): void {
    for (let count = this.uvarint(); count > 0; count--) {
      this.uvarint();
      this.skip(this.uvarint());
    }
  }
}
