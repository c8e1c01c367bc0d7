/** An Avro schema, reduced to what reading a record needs. Recursive records form a cycle. */
import type { LogicalType } from './logical-types.ts';

export const PRIMITIVES = [
  'null',
  'boolean',
  'int',
  'long',
  'float',
  'double',
  'bytes',
  'string',
] as const;

export interface PrimitiveType {
  readonly kind: (typeof PRIMITIVES)[number];
  readonly logical?: LogicalType;
  /** Kafka Connect's name for the type, such as `io.debezium.time.MicroTimestamp`. */
  readonly connectName?: string;
}

export interface FixedType {
  readonly kind: 'fixed';
  readonly name: string;
  readonly size: number;
  readonly logical?: LogicalType;
}

export interface EnumType {
  readonly kind: 'enum';
  readonly name: string;
  readonly symbols: readonly string[];
}

export interface Field {
  readonly name: string;
  readonly type: AvroType;
}

export interface RecordType {
  readonly kind: 'record';
  readonly name: string;
  readonly fields: readonly Field[];
}

export interface CollectionType {
  readonly kind: 'array' | 'map';
  /** The type of an array's items, or of a map's values. */
  readonly items: AvroType;
}

export interface UnionType {
  readonly kind: 'union';
  readonly branches: readonly BranchType[];
}

export type NamedType = FixedType | EnumType | RecordType;
/** Avro allows no union directly inside another. */
export type BranchType = PrimitiveType | NamedType | CollectionType;
export type AvroType = BranchType | UnionType;
