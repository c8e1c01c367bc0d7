/**
 * The part of the audit tap that needs no socket and no clock. It is told what crosses each
 * connection. For each flush it makes a cut: all that it has seen since the last flush, taken at
 * one instant. docs/reference/audit-format.md describes the reports that a cut becomes.
 */
import type { Client, Fact } from '@kafka-gatekeeper/audit';
import { MemoryBudget, DEFAULT_LIMITS, type TapLimits } from './memory-budget.ts';
import { RisingCommits } from './rising-commits.ts';
import { TappedConnection, type MemoryBudgets, type Opened, type Peer } from './connection.ts';
import { Cut } from './cut.ts';
import type { Note } from './notes.ts';
import type { TapState } from './shared.ts';
import { Topics, type TopicDirectory } from './topics.ts';
import { WatchedTopics, type TapPolicy } from './watched-topics.ts';

export interface TapOptions {
  /**
   * The address that clients are given. Proxies that a client can move between have the same one.
   */
  readonly advertised: string;
  readonly topics: TopicDirectory;
  readonly limits?: Partial<TapLimits>;
  /**
   * Asks for an early flush, when traffic reaches an offset that is a multiple of
   * `reportEvery.offsets`, or memory is filling up.
   */
  readonly flushEarly?: () => void;
}

export class TapCore {
  advertised: string;
  readonly #shared: TapState;
  readonly #budgets: MemoryBudgets;
  #connections = 0;

  constructor({ advertised, topics, limits: given, flushEarly = () => {} }: TapOptions) {
    const limits = { ...DEFAULT_LIMITS, ...given };
    this.advertised = advertised;
    this.#shared = {
      topics: new Topics(topics),
      risingCommits: new RisingCommits(),
      tick: 0,
      flushEarly,
    };
    this.#budgets = {
      facts: new MemoryBudget(limits.perConnection, limits.perProxy),
      extras: new MemoryBudget(limits.perConnection / 2, limits.perProxy / 2),
      waitingLookups: new MemoryBudget(limits.heldPerConnection, limits.heldPerProxy),
    };
  }

  get watched(): WatchedTopics {
    return this.#shared.topics.watched;
  }

  /** How many entries each budget holds now, and how many have been dropped in all. */
  get entries(): Readonly<Record<'used' | 'extras' | 'held' | 'dropped', number>> {
    const { facts, extras, waitingLookups } = this.#budgets;
    const dropped = facts.dropped + extras.dropped;
    return { used: facts.used, extras: extras.used, held: waitingLookups.used, dropped };
  }

  watch(policies: readonly TapPolicy[]): void {
    this.#shared.topics.watched = new WatchedTopics(policies, this.watched);
  }

  /** Notes that a connection has been opened, for a caller that may `connect` it later. */
  open(): Opened {
    return { connection: this.#connections++, revision: this.watched.revision };
  }

  connect(peer: Peer = {}, opened = this.open()): TappedConnection {
    return new TappedConnection(this.#shared, this.#budgets, opened, peer);
  }

  /**
   * The `mark` report that opens a flush. Kafka must acknowledge it in every report partition
   * before `cut` is called.
   */
  mark(): Fact<'mark'> {
    return { kind: 'mark' };
  }

  cut({ final = false } = {}): Cut {
    const notes: Note[] = [];
    const dropped: Client[] = [];
    for (const connection of this.#connectionsWithState()) {
      if (connection.cut(notes)) dropped.push(connection.client);
    }
    this.#shared.risingCommits.clear();
    return new Cut(this.#shared.topics, notes, dropped, {
      kind: 'flush',
      interval_ms: this.watched.intervalMs,
      topics: this.watched.patterns,
      tick: this.#shared.tick,
      advertised: this.advertised,
      final: final || undefined,
    });
  }

  /**
   * Returns a whole flush's reports by report partition, for a caller that has topic ids at hand.
   */
  flush(reportPartitions: number, options?: { final?: boolean }): Fact[][] {
    const { directory } = this.#shared.topics;
    const facts = Array.from({ length: reportPartitions }, (): Fact[] => []);
    const reports = this.cut(options).reports(reportPartitions, (name) => directory.lookUp(name));
    for (const routed of reports) if (routed) facts[routed.reportPartition]!.push(routed.fact);
    return facts;
  }

  /**
   * Makes the next flush report every stream, changed or not, since earlier reports may be lost.
   */
  reportAgain(): void {
    for (const connection of this.#connectionsWithState()) connection.reportAgain();
  }

  #connectionsWithState(): Set<TappedConnection> {
    const { facts, extras, waitingLookups } = this.#budgets;
    const accounts = [...facts.accounts, ...extras.accounts, ...waitingLookups.accounts];
    return new Set(accounts.map(({ owner }) => owner));
  }
}
