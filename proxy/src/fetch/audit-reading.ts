/**
 * Passes a Fetch response's batches to the audit. A batch that was already searched for withheld
 * records is not read again.
 */
import { splitBatches, WireError } from '@kafka-gatekeeper/wire';
import type { Delivery } from '../audit/core/delivery.ts';
import type { FetchExchange } from '../audit/core/fetches.ts';
import type { FetchedPartition, FetchedTopic, FetchResponse } from '../audit/core/messages.ts';
import { yieldToOthers, openRecords, sliceIsSpent, type Work } from '../relay/work.ts';

/** How the audit follows one Fetch request and its response. */
export interface FetchWatcher {
  /** Left out if the request could not be read. */
  readonly reader?: FetchExchange;
  /** The bytes that the watcher holds until the response arrives. */
  readonly bytes?: number;
  readonly failed: (error: unknown) => void;
  readonly written: () => void;
}

export class AuditReading {
  readonly #reader: FetchExchange;
  readonly #failed: (error: unknown) => void;
  readonly #deliveries = new Map<FetchedPartition, Delivery>();

  constructor(reader: FetchExchange, failed: (error: unknown) => void) {
    this.#reader = reader;
    this.#failed = failed;
  }

  /**
   * Returns a new collector for a partition's batches, which replaces any earlier one. Undefined if
   * the partition is not audited.
   */
  deliveryFor(topic: FetchedTopic, partition: FetchedPartition): Delivery | undefined {
    const delivery = this.#reader.deliveryFor(topic, partition);
    if (delivery) this.#deliveries.set(partition, delivery);
    return delivery;
  }

  /**
   * Reads the audited partitions that are still unread, and only then records the whole response.
   */
  *finish(response: FetchResponse, maxBatchBytes: number): Work<void> {
    try {
      for (const topic of response.responses) yield* this.#readTopic(topic, maxBatchBytes);
      this.#reader.answeredWith(response, this.#deliveries);
    } catch (error) {
      this.#failed(error);
    }
  }

  *#readTopic(topic: FetchedTopic, maxBatchBytes: number): Work<void> {
    for (const partition of topic.partitions) {
      if (!partition.records?.length || this.#deliveries.has(partition)) continue;
      const delivery = this.deliveryFor(topic, partition);
      if (!delivery) continue;
      for (const batch of splitBatches(partition.records).batches) {
        if (sliceIsSpent()) yield yieldToOthers;
        let records: Buffer | undefined;
        try {
          if (delivery.wantsRecords(batch)) records = yield* openRecords(batch, maxBatchBytes);
        } catch (error) {
          if (!(error instanceof WireError)) throw error;
        }
        delivery.add(batch, records);
      }
    }
  }
}
