/**
 * Adds up the counts of batches for a moment, and then hands them to the metrics and to the
 * console's summary. Both look up every owner and apply limits of their own. Doing that for each
 * batch took a tenth of the proxy's time.
 */
import { VerdictCounts } from '@kafka-gatekeeper/rules';
import type { BatchResult } from '../produce/batch-result.ts';

/** The counts of some records of one topic, and the rules that checked the latest of them. */
export type TopicCounts = Pick<BatchResult, 'topic' | 'validator' | 'counts'>;

const MAX_WAIT_MS = 1000;
/** Clients choose the names of topics and owners, so the counts are handed over at this size. */
const MAX_BYTES = 256 << 10;
const BYTES_PER_TOPIC = 500;

interface Entry {
  readonly counts: VerdictCounts;
  validator: BatchResult['validator'];
}

export class RecentCounts {
  readonly #listeners: ((counts: TopicCounts) => void)[] = [];
  readonly #topics = new Map<string, Entry>();
  #bytes = 0;
  #timer: NodeJS.Timeout | undefined;

  onFlush(listener: (counts: TopicCounts) => void): void {
    this.#listeners.push(listener);
  }

  add({ topic, validator, counts }: TopicCounts): void {
    let entry = this.#topics.get(topic);
    if (entry === undefined) {
      entry = { counts: new VerdictCounts(), validator };
      this.#topics.set(topic, entry);
      this.#bytes += BYTES_PER_TOPIC + topic.length;
      this.#timer ??= setTimeout(() => this.flush(), MAX_WAIT_MS).unref();
    }
    entry.validator = validator;
    this.#bytes += entry.counts.addAll(counts);
    if (this.#bytes > MAX_BYTES) this.flush();
  }

  /** Hands over all that has been added. Call this before reading what a listener has counted. */
  flush(): void {
    for (const [topic, { validator, counts }] of this.#topics) {
      for (const listener of this.#listeners) listener({ topic, validator, counts });
    }
    this.#topics.clear();
    this.#bytes = 0;
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
