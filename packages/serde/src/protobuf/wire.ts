/** Protobuf's wire format: each field is a tag, which is a number and a wire type, and a value. */

export const WireType = {
  Varint: 0,
  Fixed64: 1,
  Length: 2,
  StartGroup: 3,
  EndGroup: 4,
  Fixed32: 5,
} as const;

const MAX_VARINT_BYTES = 10;
/** A tag and a length each have 32 bits. */
const MAX_SHORT_VARINT_BYTES = 5;
const MAX_TAG = 2 ** 32 - 1;

/** What can be wrong with one field. `%` stands for the place. */
export const Problem = {
  Cut: 'it ends inside %',
  LongVarint: '% has a varint that is too long',
  NumberZero: '% has a field with the number 0',
  BadTag: '% has a damaged tag',
  BadWireType: '% has a wire type that Protobuf lacks',
} as const;

/** Steps through the fields between two positions. */
export class WireReader {
  readonly bytes: Buffer;
  position = 0;
  /** Of the field that was read last. The number is 0 if its tag could not be read. */
  number = 0;
  wireType = 0;
  /** Where that field's value starts, after any length. It ends at `position`. */
  valueStart = 0;
  #varint = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  /** Moves past one field, or only past the tag of a group. Returns the problem, if there is one. */
  next(end: number): string | undefined {
    this.number = 0;
    const problem = this.#readShortVarint(end);
    if (problem !== undefined) return problem;
    const tag = this.#varint;
    if (tag > MAX_TAG) return Problem.BadTag;
    this.number = tag >>> 3;
    this.wireType = tag & 7;
    return this.number === 0 ? Problem.NumberZero : this.skipValue(this.wireType, end);
  }

  skipValue(wireType: number, end: number): string | undefined {
    this.valueStart = this.position;
    switch (wireType) {
      case WireType.Varint:
        return this.#skipVarint(end);
      case WireType.Fixed64:
        return this.#skipBytes(8, end);
      case WireType.Length:
        return this.#readShortVarint(end) ?? this.#skipBytes(this.#varint, end);
      case WireType.Fixed32:
        return this.#skipBytes(4, end);
      case WireType.StartGroup:
      case WireType.EndGroup:
        return undefined;
      default:
        return Problem.BadWireType;
    }
  }

  /**
   * Moves past one field of bytes that were checked, and takes a group as a whole. Returns the
   * position at which the value ends.
   */
  nextWhole(end: number): number {
    this.next(end);
    if (this.wireType !== WireType.StartGroup) return this.position;
    const { number, valueStart } = this;
    let valueEnd = valueStart;
    for (let depth = 1; depth > 0;) {
      valueEnd = this.position;
      this.next(end);
      const wireType: number = this.wireType;
      if (wireType === WireType.StartGroup) depth++;
      if (wireType === WireType.EndGroup) depth--;
    }
    this.number = number;
    this.wireType = WireType.StartGroup;
    this.valueStart = valueStart;
    return valueEnd;
  }

  #readShortVarint(end: number): string | undefined {
    let value = 0;
    let scale = 1;
    for (let count = 0; count < MAX_SHORT_VARINT_BYTES; count++) {
      if (this.position >= end) return Problem.Cut;
      const byte = this.bytes[this.position++]!;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) {
        this.#varint = value;
        return undefined;
      }
      scale *= 0x80;
    }
    return Problem.LongVarint;
  }

  #skipVarint(end: number): string | undefined {
    for (let count = 0; count < MAX_VARINT_BYTES; count++) {
      if (this.position >= end) return Problem.Cut;
      if (this.bytes[this.position++]! < 0x80) return undefined;
    }
    return Problem.LongVarint;
  }

  #skipBytes(count: number, end: number): string | undefined {
    if (count > end - this.position) return Problem.Cut;
    this.valueStart = this.position;
    this.position += count;
    return undefined;
  }
}

/** The low 32 bits of a varint that was checked, with a sign. */
export function int32At(bytes: Buffer, start: number, end: number): number {
  let value = 0;
  const last = Math.min(end, start + MAX_SHORT_VARINT_BYTES) - 1;
  for (let at = last; at >= start; at--) value = (value << 7) | (bytes[at]! & 0x7f);
  return value;
}

/** The low 64 bits of a varint that was checked, without a sign. */
export function uint64At(bytes: Buffer, start: number, end: number): bigint {
  if (end - start < MAX_SHORT_VARINT_BYTES) return BigInt(int32At(bytes, start, end));
  let value = 0n;
  for (let at = end - 1; at >= start; at--) value = (value << 7n) | BigInt(bytes[at]! & 0x7f);
  return BigInt.asUintN(64, value);
}
