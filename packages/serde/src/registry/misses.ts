/**
 * Remembers what the registry did not have, and says when to ask again. A stream of records with
 * one unknown id must cost few requests, yet an id that is registered later must be found.
 */
import { LRUCache } from 'lru-cache';
import type { OutsideSchema } from '../decoder.ts';
import type { Question } from './question.ts';

/** A producer that pauses this long may have registered its schema meanwhile. */
const PAUSE_MS = 250;
/** A miss holds this long while records keep coming. After as long a silence, it is forgotten. */
const HOLD_MS = 10_000;
/** The least time between two repeats of a question. */
const REPEAT_MS = 1000;

const MAX_MISSES = 10_000;

interface Miss {
  readonly verdict: OutsideSchema;
  readonly answeredAt: number;
  readonly mayRepeatAt: number;
  seenAt: number;
  hasPaused: boolean;
}

export class Misses {
  readonly #misses = new LRUCache<string, Miss>({ max: MAX_MISSES });
  /** The askers and questions for which a step has run. */
  readonly #asked = new LRUCache<string, true>({ max: 2 * MAX_MISSES });

  verdict({ key }: Question): OutsideSchema | undefined {
    return this.#misses.get(key)?.verdict;
  }

  add({ key }: Question, verdict: OutsideSchema): void {
    const now = performance.now();
    const mayRepeatAt = this.#misses.has(key) ? now + REPEAT_MS : now;
    this.#misses.set(key, { verdict, answeredAt: now, mayRepeatAt, seenAt: now, hasPaused: false });
  }

  forget({ key }: Question): void {
    this.#misses.delete(key);
  }

  /** Notes that a batch needs the answer, and says whether the registry should be asked. */
  isDue(question: Question, asker: string): boolean {
    const miss = this.#misses.get(question.key);
    if (miss === undefined) return true;
    const now = performance.now();
    const silence = now - miss.seenAt;
    if (silence > HOLD_MS) {
      this.forget(question);
      return true;
    }
    miss.seenAt = now;
    miss.hasPaused ||= silence > PAUSE_MS;
    // Only a new asker waits until the question may be repeated, so no producer is slowed twice.
    if (!this.#asked.get(askedKey(question, asker))) return true;
    return now >= miss.mayRepeatAt && (miss.hasPaused || now - miss.answeredAt > HOLD_MS);
  }

  /** The earliest time to repeat a question, or undefined if it has not missed. */
  mayRepeatAt({ key }: Question): number | undefined {
    return this.#misses.peek(key)?.mayRepeatAt;
  }

  noteAsked(question: Question, asker: string): void {
    if (this.#misses.has(question.key)) this.#asked.set(askedKey(question, asker), true);
  }
}

function askedKey({ key }: Question, asker: string): string {
  return `${key}\n${asker}`;
}
