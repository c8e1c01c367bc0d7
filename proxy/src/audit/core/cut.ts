import { reportKey, reportPartition, type Client, type Fact } from '@kafka-gatekeeper/audit';
import type { Note } from './notes.ts';
import { packTraffic } from './packing.ts';
import { Placing, type PlacedPartition } from './placing.ts';
import type { TopicInUse, TopicLookup, Topics } from './topics.ts';

const STEP = 2000;
/** A flush is one record, which a broker with default limits has to take. */
const MOST_DROPPED_BYTES = 256 << 10;

export interface Routed {
  /** The report partition. */
  readonly home: number;
  readonly fact: Fact;
}

/** All that the tap had seen at one instant, on its way to becoming reports. */
export class Cut {
  /** Their names or ids must have been looked up before `reports` is called. */
  readonly topicsInUse: readonly TopicInUse[];
  readonly size: number;
  /** Clients whose traffic is reported only in part. `reports` may add to them. */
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
   * Yields each report partition's `traffic` and then its `flush`. It also yields nothing now and
   * then, so that the caller can let other work have a turn. It can be called once.
   */
  *reports(
    reportPartitions: number,
    lookUp: (name: string) => TopicLookup,
  ): Generator<Routed | undefined> {
    const placing = new Placing(this.#topics, this.topicsInUse, lookUp, this.dropped);
    for (const [index, note] of this.#notes.splice(0).entries()) {
      placing.place(note);
      if (index % STEP === STEP - 1) yield undefined;
    }
    const homes = Array.from({ length: reportPartitions }, (): PlacedPartition[] => []);
    for (const [index, placed] of placing.partitions.entries()) {
      const key = reportKey(placed.topic, placed.partition);
      homes[reportPartition(key, reportPartitions)]!.push(placed);
      if (index % STEP === STEP - 1) yield undefined;
    }
    const flush = { ...this.#flush, ...nameDropped(this.dropped) };
    for (const [home, partitions] of homes.entries()) {
      for (const fact of packTraffic(partitions)) yield { home, fact };
      yield { home, fact: flush };
    }
  }
}

function nameDropped(clients: ReadonlySet<Client>): Pick<Fact<'flush'>, 'dropped' | 'blind'> {
  if (clients.size === 0) return {};
  const distinct = new Map(clients.values().map((client) => [JSON.stringify(client), client]));
  const bytes = distinct.keys().reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  return bytes > MOST_DROPPED_BYTES ? { blind: true } : { dropped: [...distinct.values()] };
}
