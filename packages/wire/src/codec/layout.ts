/** The shape of the generated tables. One layout covers a range of versions of one message. */
export interface Layout {
  readonly min: number;
  readonly max: number;
  readonly flexibleFrom: number;
  readonly fields: readonly Field[];
}

export type Primitive =
  | 'bool'
  | 'int8'
  | 'int16'
  | 'uint16'
  | 'int32'
  | 'int64'
  | 'uuid'
  | 'string'
  | 'bytes';

export interface Field {
  readonly name: string;
  readonly type: Primitive | readonly Field[];
  readonly array?: true;
  /** The first and last version that have the field. A missing bound means no limit. */
  readonly from?: number;
  readonly to?: number;
  readonly nullable?: readonly [number, number];
  readonly tag?: number;
  readonly default?: boolean | number | bigint | string | null;
}

export interface Tagged {
  /**
   * Tagged fields that this codec does not know, as from a newer Kafka. They are written back
   * unchanged.
   */
  unknownTags?: { tag: number; data: Buffer }[];
}

/** A message to encode. Any field may be left out, and then takes its default. */
export type Draft<T> = T extends Buffer | bigint | string | number | boolean | null
  ? T
  : T extends readonly (infer Element)[]
    ? readonly Draft<Element>[]
    : { readonly [Key in keyof T]?: Draft<T[Key]> };
