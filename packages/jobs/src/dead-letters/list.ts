/** Counts letters by owner and check, for the command and for the console. */
import type { RuleSet } from '@kafka-gatekeeper/rules';
import type { Standing } from '@kafka-gatekeeper/stored';
import { visitLetters, type LetterFacts, type Remarks, type VisitOptions } from './visit.ts';

export interface LetterGroup {
  readonly owner: string;
  /** Null for letters whose mark had no room for their checks, and that break none today. */
  readonly check: string | null;
  total: number;
  readonly fates: Partial<Record<Standing, number>>;
}

export interface LetterList extends Remarks {
  readonly total: number;
  /** A letter that failed two checks is in two groups. */
  readonly groups: LetterGroup[];
  /** No more than the limit, with those that are waiting first. */
  readonly letters: LetterFacts[];
}

export class LetterTally {
  readonly #limit: number;
  readonly #groups = new Map<string, LetterGroup>();
  readonly #waiting: LetterFacts[] = [];
  readonly #others: LetterFacts[] = [];
  #total = 0;

  constructor(limit = Infinity) {
    this.#limit = limit;
  }

  add(letter: LetterFacts): void {
    const { owner, fate, violations } = letter;
    this.#total++;
    const kept = fate === 'waiting' ? this.#waiting : this.#others;
    if (kept.length < this.#limit) kept.push(letter);
    const checks = violations.length === 0 ? [null] : new Set(violations.map(({ check }) => check));
    for (const check of checks) {
      const key = JSON.stringify([owner, check]);
      const group = this.#groups.get(key) ?? { owner, check, total: 0, fates: {} };
      group.total++;
      group.fates[fate] = (group.fates[fate] ?? 0) + 1;
      this.#groups.set(key, group);
    }
  }

  list(remarks: Remarks): LetterList {
    const waiting = ({ fates }: LetterGroup): number => fates.waiting ?? 0;
    const groups = [...this.#groups.values()];
    groups.sort((a, b) => waiting(b) - waiting(a) || b.total - a.total);
    const letters = [...this.#waiting, ...this.#others].slice(0, this.#limit);
    return { total: this.#total, groups, letters, ...remarks };
  }
}

export interface ListOptions extends VisitOptions {
  readonly limit?: number;
  /** When this aborts, the list has what was found so far, and says so. */
  readonly timeUp?: AbortSignal;
}

export async function listLetters(rules: RuleSet, options: ListOptions): Promise<LetterList> {
  const { limit, timeUp } = options;
  const tally = new LetterTally(limit);
  const progress: VisitOptions['progress'] = (summary) => {
    timeUp?.throwIfAborted();
    options.progress?.(summary);
  };
  const reading = { ...options, progress, dryRun: true };
  try {
    return tally.list(await visitLetters(rules, reading, (letter) => tally.add(letter)));
  } catch (error) {
    if (!timeUp?.aborted || error !== timeUp.reason) throw error;
    const problem = 'Time ran out, so letters are missing. dead-letters list has no time limit.';
    return tally.list({ problems: [problem], notes: [] });
  }
}
