import { failureKey, OTHER_LABEL, type FailureName } from './owner-counts.ts';

export interface ExemptName extends FailureName {
  readonly owner: string;
  /** When the exemption ends. It is no part of the name, and the first one given is kept. */
  readonly exemptUntil?: number;
}

export interface ExemptCount extends ExemptName {
  count: number;
}

/** The name under which exempt violations are counted once a limit on names is reached. */
export const OTHER_EXEMPT: ExemptName = {
  owner: OTHER_LABEL,
  rule: OTHER_LABEL,
  check: OTHER_LABEL,
  reason: OTHER_LABEL,
};

function keyOf(name: ExemptName): string {
  return `${failureKey(name)}\0${name.owner}`;
}

/**
 * Counts exempt violations by owner and check. The rules name these owners, so a producer cannot
 * add to them.
 */
export class ExemptCounts {
  readonly #counts = new Map<string, ExemptCount>();

  get total(): number {
    return this.values().reduce((sum, { count }) => sum + count, 0);
  }

  values(): MapIterator<ExemptCount> {
    return this.#counts.values();
  }

  has(name: ExemptName): boolean {
    return this.#counts.has(keyOf(name));
  }

  /** Returns whether the name is new here. */
  add(name: ExemptName, count: number): boolean {
    const key = keyOf(name);
    const known = this.#counts.get(key);
    if (known) {
      known.count += count;
      return false;
    }
    const { owner, rule, check, reason, exemptUntil } = name;
    this.#counts.set(key, { owner, rule, check, reason, exemptUntil, count });
    return true;
  }
}
