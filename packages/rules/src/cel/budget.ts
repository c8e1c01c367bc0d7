/**
 * Limits the work that one rule does on one record. The budget counts operations and not time, so
 * that a retry gets the same verdict. Evaluation is synchronous, so one budget serves the process.
 */
import { MapWithDefaults } from '@kafka-gatekeeper/serde';
import { Failure } from './failure.ts';

/** The units of work that a rule may spend on any record. A larger record is allowed more. */
export const BASE_BUDGET = 250_000;
export const MAX_BUDGET_PER_BYTE = 64;

/**
 * The memory, in words of 8 bytes, that one expression may use for the values that it builds. A
 * larger record is allowed more.
 */
const BASE_WORDS = 1_000_000;
const WORDS_PER_BYTE = 4;
const CHARACTERS_PER_WORD = 8;

/** A pass over a string of up to this length costs nothing beyond the operation's fixed cost. */
export const FREE_LENGTH = 1024;
const CHARACTERS_PER_UNIT = 32;

export const OVER_BUDGET = new Failure('over the cost budget for a record of this size');

export const budget = {
  remaining: BASE_BUDGET,
  /**
   * The memory limit. It is separate from the limit on work, because a large record is allowed
   * enough work to fill the heap.
   */
  wordsPerExpression: BASE_WORDS,
  words: BASE_WORDS,
  /**
   * Whether the current expression has passed a limit. Throwing OVER_BUDGET is not enough, because
   * CEL's `||` and `exists` can swallow an error.
   */
  exceeded: false,
};

export function openBudget(recordBytes: number, unitsPerByte: number): void {
  budget.remaining = BASE_BUDGET + recordBytes * Math.min(unitsPerByte, MAX_BUDGET_PER_BYTE);
  budget.wordsPerExpression = BASE_WORDS + recordBytes * WORDS_PER_BYTE;
}

function exceedBudget(): never {
  budget.exceeded = true;
  throw OVER_BUDGET;
}

export function charge(units: number): void {
  budget.remaining -= units;
  if (budget.remaining < 0) exceedBudget();
}

export function chargeLength(length: number): void {
  if (length > FREE_LENGTH) charge(length / CHARACTERS_PER_UNIT);
}

function reserve(words: number): void {
  budget.words -= words;
  if (budget.words < 0) exceedBudget();
}

export function reserveText(length: number): void {
  reserve(length / CHARACTERS_PER_WORD);
}

/** Counts a value that the expression has built against the memory limit, and returns it. */
export function chargeMemory<T>(value: T): T {
  if (isText(value)) {
    reserveText(value.length);
  } else if (value instanceof MapWithDefaults) {
    for (const entry of value.ownEntries()) chargeMemory(entry);
  } else if (isCollection(value)) {
    reserve(sizeOf(value));
    for (const item of value.values()) chargeMemory(item);
  }
  return value;
}

/** Charges the budget for reading through a value once, nested items included. Returns it. */
export function chargePass<T>(value: T): T {
  if (isText(value)) {
    chargeLength(value.length);
  } else if (isCollection(value)) {
    // Charge before walking the items, so that no more work is done once the budget is exceeded.
    charge(sizeOf(value));
    for (const item of value.values()) chargePass(item);
  }
  return value;
}

/**
 * Charges for the operand of `size`, which must count a string's characters, but knows the size of
 * a list or a map at no cost.
 */
export function chargeIfText<T>(value: T): T {
  return isText(value) ? chargePass(value) : value;
}

/** Charges for the right operand of `in`, which must search a list, but not a map. */
export function chargeIfList<T>(value: T): T {
  return Array.isArray(value) ? chargePass(value) : value;
}

/** Charges in advance for running a loop's body once for each item of a list or a map. */
export function chargeLoop<T>(range: T, bodyCost: bigint): T {
  if (isCollection(range)) charge(sizeOf(range) * Number(bodyCost));
  return range;
}

function sizeOf(collection: unknown[] | Map<unknown, unknown>): number {
  return Array.isArray(collection) ? collection.length : collection.size;
}

function isText(value: unknown): value is string | Uint8Array {
  return typeof value === 'string' || value instanceof Uint8Array;
}

function isCollection(value: unknown): value is unknown[] | Map<unknown, unknown> {
  return Array.isArray(value) || value instanceof Map;
}
