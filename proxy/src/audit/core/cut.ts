import { reportKey, reportPartition, type Client, type Fact } from '@kafka-gatekeeper/audit';
import type { Note } from './notes.ts';
import { packTraffic } from './packing.ts';
import { TopicResolver, type PartitionNotes } from './topic-resolver.ts';
import type { TopicInUse, TopicLookup, Topics } from './topics.ts';

const ITEMS_PER_TURN = 2000;
/**
 * A flush report is one record, so its list of incompletely reported clients must fit a broker's
 * default size limit.
 */
const MAX_DROPPED_BYTES = 256 << 10;

export interface Routed {
  readonly reportPartition: number;
  readonly fact: Fact;
}

/** All that the tap has collected since the last flush, taken at one instant to become reports. */
export class Cut {
  /** The topics whose names or ids must be looked up before `reports` is called. */
  readonly topicsInUse: readonly TopicInUse[];
  readonly size: number;
  /** The clients whose traffic is reported only in part. `reports` may add more. */
  readonly dropped: Set<Client>;
  readonly #topics: Topics;
  readonly #notes: Note[];
  readonly #flush: Fact<'flush'>;

  constructor(topics: Topics, notes: Note[], dropped: readonly Client[], flush: Fact<'flush'>) {
    this.topicsInUse = topics.takeInUse();
    this.size = notes.length;
    this.#topics = topics;
    this.#notes = notes;
    this.dropped = new Set(dropped);
    this.#flush = flush;
  }

  /**
   * Yields each report partition's `traffic` and then its `flush`. Now and then it yields
   * undefined, so that the caller can let other work run. It can be called only once.
   */
  *reports(
    reportPartitions: number,
    lookUp: (name: string) => TopicLookup,
  ): Generator<Routed | undefined> {
    const resolver = new TopicResolver(this.#topics, this.topicsInUse, lookUp, this.dropped);
    for (const [index, note] of this.#notes.splice(0).entries()) {
      resolver.place(note);
      if (index % ITEMS_PER_TURN === ITEMS_PER_TURN - 1) yield undefined;
    }
    const byReportPartition = Array.from({ length: reportPartitions }, (): PartitionNotes[] => []);
    for (const [index, placed] of resolver.partitions.entries()) {
      const key = reportKey(placed.topic, placed.partition);
      byReportPartition[reportPartition(key, reportPartitions)]!.push(placed);
      if (index % ITEMS_PER_TURN === ITEMS_PER_TURN - 1) yield undefined;
    }
    const flush = { ...this.#flush, ...nameDropped(this.dropped) };
    for (const [index, partitions] of byReportPartition.entries()) {
      for (const fact of packTraffic(partitions)) yield { reportPartition: index, fact };
      yield { reportPartition: index, fact: flush };
    }
  }
}

function nameDropped(clients: ReadonlySet<Client>): Pick<Fact<'flush'>, 'dropped' | 'blind'> {
  if (clients.size === 0) return {};
  const distinct = new Map(clients.values().map((client) => [JSON.stringify(client), client]));
  const bytes = distinct.keys().reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  return bytes > MAX_DROPPED_BYTES ? { blind: true } : { dropped: [...distinct.values()] };
}
