/**
 * A producer that was refused may send the record again, and succeed: once the rule is corrected, or
 * in a batch without the record that caused the refusal. Replaying its letter would then store it twice.
 */
import {
  offsetOf,
  readRanges,
  type KafkaClient,
  type PartitionRange,
} from '@kafka-gatekeeper/kafka';
import { contentId } from '@kafka-gatekeeper/stored';
import type { Letter } from './letters.ts';

export class Resent {
  readonly #refused = new Set<string>();
  readonly #stored = new Set<string>();
  #earliest = Infinity;

  /** Whether the source topic holds a record with this key and value. */
  has(content: string): boolean {
    return this.#stored.has(content);
  }

  lookFor({ content, timestamp, arrivedAt }: Letter): void {
    if (content === undefined) return;
    this.#refused.add(content);
    this.#earliest = Math.min(this.#earliest, timestamp, arrivedAt);
  }

  async search(kafka: KafkaClient, ranges: readonly PartitionRange[]): Promise<void> {
    if (this.#refused.size === 0) return;
    for (const range of ranges) {
      // A retry has the timestamp of the first attempt, or a later one.
      const begin = await offsetOf(kafka, range, Math.max(this.#earliest, 0));
      if (begin < 0) continue;
      for await (const records of readRanges(kafka, [{ ...range, begin }])) {
        const contents = records.map((record) => contentId(range.topic, record));
        for (const content of contents) if (this.#refused.has(content)) this.#stored.add(content);
      }
    }
  }
}
