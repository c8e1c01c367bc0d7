/** The values that decoders give, whatever the format of the record. */

/** A point in time, in a format that has a type for it. */
export class Time {
  /** Nanoseconds since the epoch. */
  readonly nanos: bigint;

  constructor(nanos: bigint) {
    this.nanos = nanos;
  }
}

/** A date, in a format that has a type for it. */
export class Day {
  /** Days since the epoch. */
  readonly days: number;

  constructor(days: number) {
    this.days = days;
  }
}

/** A value whose type no rule declares. A map leaves out its null entries, as null means absent. */
export type UntypedValue =
  | null
  | boolean
  | bigint
  | number
  | string
  | Time
  | Day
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
