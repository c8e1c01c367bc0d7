/**
 * The fixed regions of the scanner's WebAssembly memory. Nothing is ever allocated, and untouched
 * pages cost nothing.
 */

export const MAX_SLOTS: i32 = 4096;
export const MAX_TABLE_BYTES: i32 = 512 * 1024;
export const MAX_INPUT_BYTES: i32 = 8 * 1024 * 1024;
export const STRING_ENTRIES: i32 = 4096;

/** Four words for each slot: kind, start, end and flags, as in src/slots.ts. */
export const SLOTS: usize = 4096;
/** Two doubles for each slot: a number's value, or a timestamp's seconds and nanoseconds. */
export const NUMBERS: usize = SLOTS + MAX_SLOTS * 16;
export const TABLE: usize = NUMBERS + MAX_SLOTS * 16;
export const STRINGS: usize = TABLE + MAX_TABLE_BYTES;
export const INPUT: usize = STRINGS + STRING_ENTRIES * 64;

/** The flags of a slot, which src/slots.ts explains. */
export const ESCAPED: i32 = 2;
export const WHOLE: i32 = 4;
export const HUGE: i32 = 8;
export const TIME: i32 = 16;
export const SPACED_TIME: i32 = 32;
export const LOCAL_TIME: i32 = 64;
export const DATE: i32 = 128;
export const QUOTED_NUMBER: i32 = 256;
export const QUOTED_WHOLE: i32 = 512;
