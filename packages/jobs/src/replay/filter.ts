/** Picks the letters that a command works on. */
import { printable } from '../text.ts';
import type { Candidate } from './candidate.ts';
import { addNote, addProblem, type ReplaySummary } from './summary.ts';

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

const MAX_NAMES = 20;

function listed(names: Iterable<string>): string {
  const sorted = [...names].sort();
  const more = sorted.length > MAX_NAMES ? ' and more' : '';
  return (sorted.slice(0, MAX_NAMES).join(', ') || 'none') + more;
}

export class Selector {
  readonly #filter: LetterFilter;
  readonly #unseenIds: Set<string>;
  /** What the letters have, for as long as none has the filter's owner and check. */
  readonly #seen = { owner: new Set<string>(), check: new Set<string>() };
  #hasNamedAny = false;

  constructor(filter: LetterFilter) {
    this.#filter = filter;
    this.#unseenIds = new Set(filter.id);
  }

  selects(letter: Candidate): boolean {
    const { id, since = -Infinity, until = Infinity } = this.#filter;
    this.#unseenIds.delete(letter.id);
    if (!this.#hasNames(letter)) return false;
    if (id && !id.includes(letter.id)) return false;
    return letter.timestamp >= since && letter.timestamp < until;
  }

  reportMisses(summary: ReplaySummary): void {
    for (const id of this.#unseenIds) addProblem(summary, `No letter has the id ${id}.`);
    if (this.#hasNamedAny || this.#seen.owner.size + this.#seen.check.size === 0) return;
    const parts = (['owner', 'check'] as const).filter((part) => this.#filter[part]);
    const wanted = parts.map((part) => `the ${part} ${this.#filter[part]!.join(' or ')}`);
    const found = parts.map((part) => `The letters' ${part}s: ${listed(this.#seen[part])}.`);
    addNote(summary, printable(`No letter has ${wanted.join(' and ')}. ${found.join(' ')}`));
  }

  #hasNames(letter: Candidate): boolean {
    const { owner, check } = this.#filter;
    const checks = letter.violations.map((failed) => failed.check);
    const hasOwner = owner?.some((each) => each === letter.owner) ?? true;
    const hasCheck = check?.some((each) => checks.includes(each)) ?? true;
    this.#hasNamedAny ||= hasOwner && hasCheck;
    if (!this.#hasNamedAny) {
      if (letter.owner !== undefined) this.#seen.owner.add(letter.owner);
      for (const name of checks) this.#seen.check.add(name);
    }
    return hasOwner && hasCheck;
  }
}
