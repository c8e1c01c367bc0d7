/** Counts the records of each partition's day, and shares one update's bytes among them. */
import { fetchBytes, offsetOf, type KafkaClient } from '@kafka-gatekeeper/kafka';
import type { PartitionTallies } from '@kafka-gatekeeper/ledger';
import type { PartitionView } from '@kafka-gatekeeper/ledger/view';
import { identityOf, type MarkedRecord, type PartitionDay } from '@kafka-gatekeeper/stored';
import { messageOf } from '@kafka-gatekeeper/wire';
import { startOf } from './calendar.ts';
import { PartitionCounter, type CountedLog } from './partition-counter.ts';
import { updateCounts } from './record-counts.ts';

export type WithheldIn = (topic: string) => Promise<(record: MarkedRecord) => boolean>;

export interface CounterOptions {
  kafka: KafkaClient;
  withheldIn: WithheldIn;
  /** Of every audited partition, by `identityOf`. */
  tallies: ReadonlyMap<string, PartitionTallies>;
  bytes: number;
  onRead(bytes: number): void;
}

const NO_TALLIES: PartitionTallies = { tallies: [], reportedBelow: Infinity };

/** One update's counting. What it cannot read, or has no bytes left for, waits for the next. */
export class RecordCounter {
  /** Why a topic could not be read, by its name. */
  readonly failures = new Map<string, string>();
  /** A fetch is never cut short, so this can turn negative. */
  bytesLeft: number;
  readonly #options: CounterOptions;
  readonly #bytesRead = new Map<PartitionView, number>();

  constructor(options: CounterOptions) {
    this.#options = options;
    this.bytesLeft = options.bytes;
  }

  async count(day: string, entry: PartitionDay, view?: PartitionView): Promise<PartitionDay> {
    if (!view || view.deleted || this.failures.has(view.topic)) return entry;
    const tallies = this.#options.tallies.get(identityOf(view)) ?? NO_TALLIES;
    const counter = new PartitionCounter(view, tallies, this.#logOf(view));
    const counted = { ...entry };
    try {
      if (entry.first) counted.firstOwn ??= await this.#firstOwn(day, entry);
      counted.counts = await updateCounts(counted, view.log, counter);
    } catch (error) {
      this.failures.set(view.topic, messageOf(error));
    }
    return counted;
  }

  async #firstOwn(day: string, entry: PartitionDay): Promise<number> {
    if (entry.begin === entry.end) return entry.end;
    // Kafka answers -1 if no record is that late.
    const offset = await offsetOf(this.#options.kafka, entry, startOf(day));
    return offset < 0 ? entry.end : Math.max(entry.begin, Math.min(offset, entry.end));
  }

  #logOf(view: PartitionView): CountedLog {
    const { kafka, withheldIn } = this.#options;
    return {
      withheld: () => withheldIn(view.topic),
      fetch: async (offset, maxBytes) => {
        if (!this.#mayRead(view)) return undefined;
        const options = { topicId: view.topicId, maxBytes, maxWaitMs: 0 };
        const fetched = await fetchBytes(kafka, view, offset, options);
        const { length } = fetched.records;
        this.bytesLeft -= length;
        this.#bytesRead.set(view, (this.#bytesRead.get(view) ?? 0) + length);
        this.#options.onRead(length);
        return fetched;
      },
    };
  }

  /** Half of the bytes are shared evenly, so that a partition that is read in full starves none. */
  #mayRead(view: PartitionView): boolean {
    const half = this.#options.bytes / 2;
    const share = half / this.#options.tallies.size;
    const isWithinShare = (this.#bytesRead.get(view) ?? 0) < share;
    return this.bytesLeft > (isWithinShare ? 0 : Math.max(0, half));
  }
}
