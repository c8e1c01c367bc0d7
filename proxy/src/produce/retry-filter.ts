import type { BatchResult } from './batch-result.ts';
import { PartitionMap } from './partition-map.ts';

/** A producer has at most five batches in flight for a partition, and the broker remembers five. */
const BATCHES_REMEMBERED = 5;
const PRODUCERS_PER_GENERATION = 25_000;

/** The latest batches of one producer on one partition. */
interface RecentBatches {
  readonly epoch: number;
  readonly baseSequences: number[];
}

/** For each partition, its producers by id. */
type Generation = PartitionMap<Map<number, RecentBatches>>;

/** Recognises an idempotent producer's retry, so that its records are counted once. */
export class RetryFilter {
  // When `#recent` is full it replaces `#older`. This forgets idle producers with no timer or scan.
  #recent: Generation = new PartitionMap();
  #older: Generation = new PartitionMap();
  #recentProducers = 0;

  isRetry({ topic, partition, producer }: BatchResult): boolean {
    if (producer === undefined) return false;
    const { id, epoch, baseSequence } = producer;
    let batches = this.#recent.get(topic, partition)?.get(id);
    if (batches?.epoch !== epoch) {
      const older = this.#older.get(topic, partition)?.get(id);
      // Sequence numbers start again with each epoch.
      batches = older?.epoch === epoch ? older : { epoch, baseSequences: [] };
      this.#remember(topic, partition, id, batches);
    }
    const { baseSequences } = batches;
    if (baseSequences.includes(baseSequence)) return true;
    baseSequences.push(baseSequence);
    if (baseSequences.length > BATCHES_REMEMBERED) baseSequences.shift();
    return false;
  }

  #remember(topic: string, partition: number, id: number, batches: RecentBatches): void {
    if (this.#recentProducers >= PRODUCERS_PER_GENERATION) {
      this.#older = this.#recent;
      this.#recent = new PartitionMap();
      this.#recentProducers = 0;
    }
    const producers = this.#recent.get(topic, partition) ?? new Map<number, RecentBatches>();
    this.#recent.set(topic, partition, producers.set(id, batches));
    this.#recentProducers++;
  }
}
