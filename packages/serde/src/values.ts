/** The values that decoders give, whatever the format of the record. */

/** A value whose type no rule declares. A map leaves out its null entries, as null means absent. */
export type UntypedValue =
  | null
  | boolean
  | bigint
  | number
  | string
  | UntypedValue[]
  | Map<string, UntypedValue>;

/** For each type that a rule can declare, the JavaScript value that a decoder gives. */
export interface TypedValues {
  string: string;
  /** Fits int64. */
  int: bigint;
  double: number;
  /** The number as text, so that no digit is lost. */
  decimal: string;
  bool: boolean;
  /** Nanoseconds since the epoch. */
  timestamp: bigint;
  /** Days since the epoch. */
  date: number;
  list: UntypedValue[];
  map: Map<string, UntypedValue>;
}

export type ValueType = keyof TypedValues;

export function fitsInt64(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}
