/** Counts letters by owner and check, for the command and for the console. */
import type { RuleSet } from '@kafka-gatekeeper/rules';
import type { Standing } from '@kafka-gatekeeper/stored';
import { printable } from '../text.ts';
import { isText } from './byte-fields.ts';
import { visitLetters, type LetterFacts, type Remarks, type VisitOptions } from './visit.ts';

export interface LetterGroup {
  readonly owner: string;
  /** Null for letters whose mark had no room for their checks, and that break none today. */
  readonly check: string | null;
  total: number;
  readonly fates: Partial<Record<Standing, number>>;
}

const MAX_KEY_BYTES = 100;

export interface ListedLetter extends LetterFacts {
  /** The start of the key, as text. */
  readonly key?: string;
}

export interface LetterList extends Remarks {
  readonly total: number;
  /** A letter that failed two checks is in two groups. */
  readonly groups: LetterGroup[];
  /** No more than the limit, with those that are waiting first. */
  readonly letters: ListedLetter[];
}

export class LetterTally {
  readonly #limit: number;
  readonly #groups = new Map<string, LetterGroup>();
  readonly #waiting: ListedLetter[] = [];
  readonly #others: ListedLetter[] = [];
  #total = 0;

  constructor(limit = Infinity) {
    this.#limit = limit;
  }

  add(letter: ListedLetter): void {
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
  readonly withKeys?: boolean;
  /** When this aborts, the list has what was found so far, and says so. */
  readonly timeUp?: AbortSignal;
}

function keyText(key: Buffer): string {
  const start = key.toString(isText(key) ? 'utf8' : 'hex', 0, MAX_KEY_BYTES);
  return printable(start) + (key.length > MAX_KEY_BYTES ? '…' : '');
}

export async function listLetters(rules: RuleSet, options: ListOptions): Promise<LetterList> {
  const { limit, timeUp, withKeys } = options;
  const tally = new LetterTally(limit);
  const progress: VisitOptions['progress'] = (summary) => {
    timeUp?.throwIfAborted();
    options.progress?.(summary);
  };
  const reading = { ...options, progress, dryRun: true };
  try {
    const remarks = await visitLetters(rules, reading, (facts, { key }) =>
      tally.add(withKeys && key ? { ...facts, key: keyText(key) } : facts),
    );
    return tally.list(remarks);
  } catch (error) {
    if (!timeUp?.aborted || error !== timeUp.reason) throw error;
    const problem = 'Time ran out, so letters are missing. dead-letters list has no time limit.';
    return tally.list({ problems: [problem], notes: [] });
  }
}
