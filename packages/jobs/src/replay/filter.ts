/** Picks the letters that a command works on. */
import type { Candidate } from './candidate.ts';
import { addProblem, type ReplaySummary } from './summary.ts';

/** A letter must match every part that is set, and any one value of a list. */
export interface LetterFilter {
  readonly owner?: readonly string[];
  /** The checks that the letter failed at the gateway. */
  readonly check?: readonly string[];
  readonly id?: readonly string[];
  /** Bounds on the original's timestamp. `until` itself is outside. */
  readonly since?: number;
  readonly until?: number;
}

export class Selector {
  readonly #filter: LetterFilter;
  readonly #unseenIds: Set<string>;

  constructor(filter: LetterFilter) {
    this.#filter = filter;
    this.#unseenIds = new Set(filter.id);
  }

  selects(letter: Candidate): boolean {
    const { owner, check, id, since = -Infinity, until = Infinity } = this.#filter;
    this.#unseenIds.delete(letter.id);
    if (id && !id.includes(letter.id)) return false;
    if (owner && !owner.some((each) => each === letter.owner)) return false;
    if (check && !letter.violations.some((failed) => check.includes(failed.check))) return false;
    return letter.timestamp >= since && letter.timestamp < until;
  }

  reportUnknownIds(summary: ReplaySummary): void {
    for (const id of this.#unseenIds) addProblem(summary, `No letter has the id ${id}.`);
  }
}
