/** How each of Protobuf's scalar types, and an enum, is read and what a rule sees of it. */
import { ExactNumber, floatOf, type Datum } from '../binary/datum.ts';
import type { Shape } from '../schema.ts';
import { fitsInt64, type ValueType } from '../values.ts';
import type { EnumDeclaration } from './declarations.ts';
import { int32At, uint64At, WireType } from './wire.ts';

type Zero = bigint | number | boolean | string | null;
type Read = (bytes: Buffer, start: number, end: number) => Datum;

export interface Scalar {
  /** `enum` for every enum. */
  readonly name: string;
  readonly wireType: number;
  readonly read: Read;
  /** The value of a field without presence that is not on the wire. */
  readonly zero: Zero;
  readonly shape: Shape;
  /** The numbers of a closed enum. Google's libraries take any other for an unknown field. */
  readonly onlyNumbers: ReadonlyMap<number, unknown> | undefined;
  /** For an enum, the number of each name. */
  readonly numbers: ReadonlyMap<string, number> | undefined;
}

const { Varint, Fixed32, Fixed64, Length } = WireType;
const ZEROS: Partial<Record<ValueType, Zero>> = { int: 0n, double: 0, bool: false, string: '' };

function unsigned(value: bigint): Datum {
  return fitsInt64(value) ? value : new ExactNumber(String(value));
}

function readSint32(bytes: Buffer, start: number, end: number): bigint {
  const zigzag = int32At(bytes, start, end);
  return BigInt((zigzag >>> 1) ^ -(zigzag & 1));
}

function readSint64(bytes: Buffer, start: number, end: number): bigint {
  const zigzag = uint64At(bytes, start, end);
  return (zigzag >> 1n) ^ -(zigzag & 1n);
}

const TABLE: Record<string, readonly [wireType: number, type: ValueType, read: Read]> = {
  double: [Fixed64, 'double', (bytes, start) => bytes.readDoubleLE(start)],
  float: [Fixed32, 'double', (bytes, start) => floatOf(bytes.readFloatLE(start))],
  int32: [Varint, 'int', (bytes, start, end) => BigInt(int32At(bytes, start, end))],
  uint32: [Varint, 'int', (bytes, start, end) => BigInt(int32At(bytes, start, end) >>> 0)],
  sint32: [Varint, 'int', readSint32],
  int64: [Varint, 'int', (bytes, start, end) => BigInt.asIntN(64, uint64At(bytes, start, end))],
  uint64: [Varint, 'int', (bytes, start, end) => unsigned(uint64At(bytes, start, end))],
  sint64: [Varint, 'int', readSint64],
  fixed32: [Fixed32, 'int', (bytes, start) => BigInt(bytes.readUInt32LE(start))],
  sfixed32: [Fixed32, 'int', (bytes, start) => BigInt(bytes.readInt32LE(start))],
  fixed64: [Fixed64, 'int', (bytes, start) => unsigned(bytes.readBigUInt64LE(start))],
  sfixed64: [Fixed64, 'int', (bytes, start) => bytes.readBigInt64LE(start)],
  bool: [Varint, 'bool', (bytes, start, end) => uint64At(bytes, start, end) !== 0n],
  string: [Length, 'string', (bytes, start, end) => bytes.toString('utf8', start, end)],
  bytes: [Length, 'string', (bytes, start, end) => bytes.toString('base64', start, end)],
};

/** The types that hold more than a rule's type does, or that are spelled in it. */
const NOT_NATIVE = new Set(['bytes', 'uint64', 'fixed64']);

export const SCALARS: ReadonlyMap<string, Scalar> = new Map(
  Object.entries(TABLE).map(([name, [wireType, type, read]]) => {
    const plain = { types: [type], optional: false };
    const shape = NOT_NATIVE.has(name) ? { ...plain, originalType: name } : plain;
    return [
      name,
      {
        name,
        wireType,
        read,
        zero: ZEROS[type]!,
        shape,
        onlyNumbers: undefined,
        numbers: undefined,
      },
    ];
  }),
);

/** As in Protobuf's JSON, an alias gives the first name, and a number without a name is itself. */
export function enumScalar(fullName: string, { values, features }: EnumDeclaration): Scalar {
  const isNull = fullName === 'google.protobuf.NullValue';
  const names = new Map(values.toReversed().map(([name, number]) => [number, name]));
  const firsts = values.filter(([name, number]) => names.get(number) === name);
  const symbols = firsts.map(([name]) => name);
  const read: Read = (bytes, start, end) => {
    const number = int32At(bytes, start, end);
    return names.get(number) ?? BigInt(number);
  };
  return {
    name: 'enum',
    wireType: Varint,
    read: isNull ? () => null : read,
    zero: isNull ? null : symbols[0]!,
    shape: isNull ? { types: [], optional: true } : { types: ['string'], optional: false, symbols },
    onlyNumbers: features.enum_type === 'CLOSED' ? names : undefined,
    numbers: new Map(values),
  };
}

export function isOutsideEnum(scalar: Scalar, bytes: Buffer, start: number, end: number): boolean {
  return scalar.onlyNumbers?.has(int32At(bytes, start, end)) === false;
}
