/**
 * All of the audit tap that needs no socket and no clock. It is told what crosses each connection,
 * and cuts the facts that docs/audit-format.md describes.
 */
import type { Client, Fact } from '@kafka-gatekeeper/audit';
import { Allowance, DEFAULT_LIMITS, type Limits } from './allowance.ts';
import { CommitRuns } from './commit-runs.ts';
import { Connection, type Allowances, type Peer } from './connection.ts';
import { Cut } from './cut.ts';
import type { Note } from './notes.ts';
import type { Shared } from './shared.ts';
import { Topics, type TopicDirectory } from './topics.ts';
import { WatchedTopics, type Policy } from './watched-topics.ts';

export interface TapOptions {
  /** Equal for proxies that one client can move between. */
  readonly advertised: string;
  readonly topics: TopicDirectory;
  readonly limits?: Partial<Limits>;
  /** A run has reached the grid or memory is filling up, so a flush should come early. */
  readonly hurry?: () => void;
}

export class TapCore {
  advertised: string;
  readonly #shared: Shared;
  readonly #allowances: Allowances;
  #connections = 0;

  constructor({ advertised, topics, limits: given, hurry = () => {} }: TapOptions) {
    const limits = { ...DEFAULT_LIMITS, ...given };
    this.advertised = advertised;
    this.#shared = { topics: new Topics(topics), commitRuns: new CommitRuns(), tick: 0, hurry };
    this.#allowances = {
      facts: new Allowance(limits.perConnection, limits.perProxy),
      extras: new Allowance(limits.perConnection / 2, limits.perProxy / 2),
      heldLookups: new Allowance(limits.heldPerConnection, limits.heldPerProxy),
    };
  }

  get watched(): WatchedTopics {
    return this.#shared.topics.watched;
  }

  /** The entries in memory now, and all that have been given up. */
  get entries(): Readonly<Record<'used' | 'extras' | 'held' | 'dropped', number>> {
    const { facts, extras, heldLookups } = this.#allowances;
    const dropped = facts.dropped + extras.dropped;
    return { used: facts.used, extras: extras.used, held: heldLookups.used, dropped };
  }

  watch(policies: readonly Policy[]): void {
    this.#shared.topics.watched = new WatchedTopics(policies, this.watched);
  }

  connect(peer: Peer = {}): Connection {
    return new Connection(this.#shared, this.#allowances, this.#connections++, peer);
  }

  /** Goes to every report partition. The next cut waits until all have acknowledged it. */
  mark(): Fact<'mark'> {
    return { kind: 'mark' };
  }

  cut({ final = false } = {}): Cut {
    const notes: Note[] = [];
    const dropped: Client[] = [];
    for (const connection of this.#connectionsWithState()) {
      if (connection.cut(notes)) dropped.push(connection.client);
    }
    this.#shared.commitRuns.clear();
    return new Cut(this.#shared.topics, notes, dropped, {
      kind: 'flush',
      interval_ms: this.watched.intervalMs,
      topics: this.watched.patterns,
      tick: this.#shared.tick,
      advertised: this.advertised,
      final: final || undefined,
    });
  }

  /** A whole cut in one go, by report partition, for a caller whose lookups need no waiting. */
  flush(reportPartitions: number, options?: { final?: boolean }): Fact[][] {
    const { directory } = this.#shared.topics;
    const facts = Array.from({ length: reportPartitions }, (): Fact[] => []);
    const reports = this.cut(options).reports(reportPartitions, (name) => directory.lookUp(name));
    for (const routed of reports) if (routed) facts[routed.home]!.push(routed.fact);
    return facts;
  }

  /** Earlier reports may be gone, so the next flush has every stream, changed or not. */
  reportAgain(): void {
    for (const connection of this.#connectionsWithState()) connection.reportAgain();
  }

  #connectionsWithState(): Set<Connection> {
    const { facts, extras, heldLookups } = this.#allowances;
    const accounts = [...facts.accounts, ...extras.accounts, ...heldLookups.accounts];
    return new Set(accounts.map(({ owner }) => owner));
  }
}
