/** The layout of `FastRecord.slots`: the kind, position and flags of the value in each slot. */

export const Kind = {
  Absent: 0,
  Null: 1,
  False: 2,
  True: 3,
  Number: 4,
  String: 5,
  List: 6,
  Map: 7,
} as const;

/**
 * The indexes of a slot's 32-bit words. END minus START must be at least the length of a string, or
 * the number of digits of a number, because generated code uses it as a bound.
 */
export const KIND = 0;
export const START = 1;
export const END = 2;
export const FLAGS = 3;
export const SLOT_WORDS = 4;

/** The bits of the FLAGS word. Those that assembly/layout.ts repeats must have the same values. */
export const SlotFlag = {
  /** The record holds the field more than once. START and END describe its last value. */
  Repeated: 1,
  /** The string holds an escape sequence. */
  Escaped: 2,
  /** The number is whole and fits int64. A decoder need not flag every such number. */
  Whole: 4,
  /** The number may be too large for a double. A decoder must flag every number that is. */
  Huge: 8,
  // The flags below say what a string spells. A decoder need not flag every such string.
  /** An RFC 3339 time. */
  Time: 16,
  /** A time with a space in place of the T, and an offset. */
  SpacedTime: 32,
  /** A time with no offset. It is read as UTC. */
  LocalTime: 64,
  /** A date. It is read as its midnight in UTC. */
  Date: 128,
  /** A number that fits a double. */
  QuotedNumber: 256,
  /** A whole number that fits int64. */
  QuotedWhole: 512,
} as const;
