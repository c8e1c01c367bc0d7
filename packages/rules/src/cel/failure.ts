import { EvaluationError } from '@marcbachmann/cel-js';

/** An evaluation that cannot finish. The message never holds record contents. */
export class Failure extends Error {}

/**
 * Thrown when an expression reads a declared field that is absent or mistyped. The result is then
 * called "unknown". A check with that result is skipped, and lets the record pass.
 */
export const SKIPPED = new Failure('a declared field is absent or mistyped');

/** Our message for each error code of the CEL library, whose own messages quote the record. */
const LIBRARY_CAUSES: Record<string, string> = {
  no_such_key: 'a key that it reads is absent',
  index_out_of_bounds: 'an index is out of range',
  index_out_of_range: 'an index is out of range',
  numeric_overflow: 'integer overflow',
  division_by_zero: 'division by zero',
  modulo_by_zero: 'modulo by zero',
};

export function causeOf(error: unknown): string {
  if (error instanceof Failure) return error.message;
  if (!(error instanceof EvaluationError)) return 'a value is outside what the operation accepts';
  if (error.code.endsWith('conversion_error')) return 'a value cannot be converted';
  return LIBRARY_CAUSES[error.code] ?? 'a value has the wrong type for the operation';
}
