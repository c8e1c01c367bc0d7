/** Where an honest audit may be in doubt. It goes by what the world did, never by what the audit says. */
import {
  NEVER,
  type Disturbance,
  type Entry,
  type Fate,
  type GroupTruth,
  type PartitionTruth,
  type Party,
  type Truth,
} from './truth.ts';

const ESCAPES_PROXIES = new Set<Disturbance['cause']>([
  'lost proxy',
  'overloaded proxy',
  'outdated proxy',
  'bypass',
]);

/** The causes that hide what a group did. The other causes only make it ambiguous. */
const HIDES_TRAFFIC = new Set<Disturbance['cause']>([
  ...ESCAPES_PROXIES,
  'unclean election',
  'topic made again',
]);

/** The doubts about one group on one partition. */
export class Doubts {
  readonly #truth: Truth;
  readonly #partition: PartitionTruth;
  readonly #group: GroupTruth;
  /** With their times widened by what the audit needs to notice them. */
  readonly #disturbances: Disturbance[];

  constructor(truth: Truth, partition: PartitionTruth, group: GroupTruth) {
    this.#truth = truth;
    this.#partition = partition;
    this.#group = group;
    this.#disturbances = truth.disturbances
      .filter((it) => (it.partition ?? partition) === partition)
      .filter((it) => (it.group ?? group.name) === group.name)
      .map((it) => ({ ...it, since: this.#startOf(it), until: this.#endOf(it) }));
  }

  /** Nowhere in the history did a proxy fail, or a client go around the gateway. */
  get isAllReported(): boolean {
    return !this.#truth.disturbances.some(({ cause }) => ESCAPES_PROXIES.has(cause));
  }

  /** A fault that may have hidden what became of the entry. */
  faultOver(entry: Entry): Disturbance['cause'] | undefined {
    const found = this.#disturbances.find(
      (it) => HIDES_TRAFFIC.has(it.cause) && this.#covers(it, entry),
    );
    return found?.cause;
  }

  /** A move of a consumer that looks the same on the wire whether it had been handed the entry or not. */
  moveOver(entry: Entry): Disturbance['cause'] | undefined {
    const found = this.#disturbances.find(
      (it) => !HIDES_TRAFFIC.has(it.cause) && this.#covers(it, entry),
    );
    return found?.cause;
  }

  /** Whether a client from outside the group has fetched the partition under this identity. */
  hasLookAlike({ identity }: Party): boolean {
    const { fetchers } = this.#partition;
    return fetchers.values().some((it) => it.identity === identity && !this.#isOwn(it));
  }

  get groupHasLookAlike(): boolean {
    return this.#partition.fetchers.values().some((it) => this.#isOwn(it) && this.hasLookAlike(it));
  }

  #isOwn({ group }: Party): boolean {
    return group === this.#group.name;
  }

  /** No doubt covers what was settled before it began, or written after it ended. */
  #covers({ cause, since, until, begin = 0, end = Infinity }: Disturbance, entry: Entry): boolean {
    if (entry.offset < begin || entry.offset >= end) return false;
    const [first] = this.#partition.entries[entry.offset]!;
    if (first!.writtenAt > until) return false;
    return cause === 'unclean election' || settledAt(this.#group.fateOf(entry)) >= since;
  }

  /** Two proxies' events have an order only once each proxy has flushed twice between them. */
  #orderedAfter(time: number): number {
    const cuts = this.#truth.proxies.map(({ flushes }) => {
      const later = flushes.filter(({ cutAt }) => cutAt > time);
      return later.length === flushes.length ? time : (later.slice(0, 2).at(-1)?.cutAt ?? time);
    });
    return Math.max(time, ...cuts);
  }

  #startOf({ since }: Disturbance): number {
    const marks = this.#truth.proxies.map(({ flushes, reportedUntil }) => {
      const earlier = flushes.filter(({ cutAt }) => cutAt <= since);
      const isServing = earlier.length < flushes.length && since < reportedUntil;
      return isServing ? (earlier.slice(-2)[0]?.markedAt ?? since) : since;
    });
    return Math.min(since - 2 * this.#truth.intervalMs, ...marks);
  }

  #endOf({ cause, until }: Disturbance): number {
    if (!HIDES_TRAFFIC.has(cause)) return this.#orderedAfter(until);
    // A silent proxy is written off after eight intervals. Other faults show within a flush.
    const intervals = cause === 'lost proxy' ? 10 : 2;
    // The auditor looks twice in each interval. The time that it is down does not count.
    return this.#truth.surveys.filter((time) => time > until)[2 * intervals + 1] ?? NEVER;
  }
}

function settledAt({ vouchedAt, vouchShownAt, passes }: Fate): number {
  return vouchedAt === NEVER ? (passes.at(-1)?.at ?? NEVER) : vouchShownAt;
}
