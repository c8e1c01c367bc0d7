/**
 * A producer that was refused may send the record again, and succeed: once the rule is corrected, or
 * in a batch without the record that caused the refusal. Replaying its letter would then store it twice.
 */
import { offsetOf, readSpans, type KafkaClient, type Span } from '@kafka-gatekeeper/kafka';
import { contentOf, type Letter } from './letters.ts';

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

  async search(kafka: KafkaClient, spans: readonly Span[]): Promise<void> {
    if (this.#refused.size === 0) return;
    for (const span of spans) {
      // A retry has the timestamp of the first attempt, or a later one.
      const begin = await offsetOf(kafka, span, Math.max(this.#earliest, 0));
      if (begin < 0) continue;
      for await (const records of readSpans(kafka, [{ ...span, begin }])) {
        const contents = records.map((record) => contentOf(span.topic, record));
        for (const content of contents) if (this.#refused.has(content)) this.#stored.add(content);
      }
    }
  }
}
