/** What a scan leaves behind: for each slot of the field tree, the kind and place of its value. */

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

/** The 32-bit words of one slot. A string's span includes its quotes. */
export const KIND = 0;
export const START = 1;
export const END = 2;
export const FLAGS = 3;
export const SLOT_WORDS = 4;

/** The key occurred more than once. The span is that of its last value. */
export const REPEATED = 1;

export const MAX_JSON_DEPTH = 1000;

export interface Spans {
  readonly bytes: Buffer;
  readonly slots: Int32Array;
}
