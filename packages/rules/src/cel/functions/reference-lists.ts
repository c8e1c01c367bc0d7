/** `x in lists.name`: one lookup in a Set, whatever the size of the list. */
import type { Environment } from '@marcbachmann/cel-js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';

/** Wraps a list's entries, because the CEL library would search a Set item by item. */
export class ReferenceList {
  readonly #entries: ReadonlySet<string>;

  constructor(entries: ReadonlySet<string>) {
    this.#entries = entries;
  }

  /** Finds a string as it is, and a whole number by its digits. No other value is in a list. */
  has(value: unknown): boolean {
    if (typeof value === 'string') return this.#entries.has(value);
    // JSON does not tell 5 from 5.0, so a whole double counts as an int.
    const isWhole =
      typeof value === 'bigint' || value instanceof UnsignedInt || Number.isSafeInteger(value);
    return isWhole && this.#entries.has(String(value));
  }
}

export function registerReferenceLists(cel: Environment): void {
  cel.registerType('referenceList', ReferenceList);
  cel.registerOperator('dyn in referenceList', (value: unknown, list: ReferenceList) =>
    list.has(value),
  );
}
