import type { BatchResult } from './batch-result.ts';

/** A producer has at most five batches in flight for a partition, and the broker remembers five. */
const BATCHES_REMEMBERED = 5;
const PRODUCERS_PER_GENERATION = 25_000;

/** Recognises an idempotent producer's retry, so that its records are counted once. */
export class RetryFilter {
  // When `#recent` is full it replaces `#older`. This forgets idle producers with no timer or scan.
  #recent = new Map<string, number[]>();
  #older = new Map<string, number[]>();

  isRetry({ topic, partition, producer }: BatchResult): boolean {
    if (producer === undefined) return false;
    const key = `${producer.id}/${producer.epoch}/${partition}/${topic}`;
    let sequences = this.#recent.get(key);
    if (sequences === undefined) {
      sequences = this.#older.get(key) ?? [];
      if (this.#recent.size >= PRODUCERS_PER_GENERATION) {
        this.#older = this.#recent;
        this.#recent = new Map();
      }
      this.#recent.set(key, sequences);
    }
    if (sequences.includes(producer.baseSequence)) return true;
    sequences.push(producer.baseSequence);
    if (sequences.length > BATCHES_REMEMBERED) sequences.shift();
    return false;
  }
}
