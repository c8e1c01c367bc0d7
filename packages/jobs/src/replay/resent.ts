/**
 * Finds refused records that their producer has since sent again with success, for example after
 * the rule was corrected. Replaying the dead letter of such a record would store it twice.
 */
import {
  offsetOf,
  readRanges,
  type KafkaClient,
  type PartitionRange,
} from '@kafka-gatekeeper/kafka';
import { contentId, REPAIR_HEADER } from '@kafka-gatekeeper/stored';
import type { Candidate } from './candidate.ts';

export class Resent {
  readonly #refused = new Set<string>();
  readonly #stored = new Set<string>();
  #earliest = Infinity;

  /** Whether `search` found a record with this hash of key and value in the source topic. */
  has(content: string): boolean {
    return this.#stored.has(content);
  }

  lookFor({ content, timestamp, arrivedAt }: Candidate): void {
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
        // Two letters may be repaired alike. The journal knows if one is a retry of the other.
        const sent = records.filter(({ headers }) =>
          headers.every(({ key }) => key !== REPAIR_HEADER),
        );
        const contents = sent.map((record) => contentId(range.topic, record));
        for (const content of contents) if (this.#refused.has(content)) this.#stored.add(content);
      }
    }
  }
}
