/** One auditor's part in the audit: its share of the ledgers, and a copy of everyone's results. */
import { setTimeout as delay } from 'node:timers/promises';
import type { AuditPolicy } from '@kafka-gatekeeper/crds';
import type { StoredRecord } from '@kafka-gatekeeper/wire';
import type { LogReader } from '../log-reader/log-reader.ts';
import { policyFor, roundIntervalMs } from '../log-reader/policies.ts';
import type { Policy } from '@kafka-gatekeeper/ledger';
import { WholeView } from '../view/whole-view.ts';
import { follow } from './follow.ts';
import { holdMembership } from './membership.ts';
import { Shard, type ShardContext } from './shard.ts';
import type { Unreadable } from './unreadable.ts';

export interface ReplicaContext extends ShardContext {
  readonly topicPrefix: string;
  readonly reader: LogReader;
  readonly unreadable: Unreadable;
  policies(): readonly AuditPolicy[];
  onAssigned(partitions: number[]): void;
}

export class Replica {
  readonly view: WholeView;
  readonly #context: ReplicaContext;
  readonly #owned = new Map<number, Shard>();
  readonly #abort = new AbortController();

  constructor(context: ReplicaContext) {
    this.#context = context;
    this.view = new WholeView(context.shards, context.snapshots, this.#owned);
  }

  /** Ends when it is stopped, or when one of its topics has started over. */
  async run(): Promise<void> {
    const { connection, topics, snapshots, topicPrefix } = this.#context;
    const { signal } = this.#abort;
    const onTrouble = (error: unknown): void => this.#context.onTrouble(error);
    const stopped = new Promise<void>((resolve) =>
      signal.addEventListener('abort', () => resolve()),
    );

    const loads = [
      { topic: topics.state.name, onRecord: snapshots.add.bind(snapshots) },
      { topic: topics.findings.name, onRecord: this.#addFinding.bind(this) },
    ].map((reading) => {
      const { promise, resolve: onCaughtUp } = Promise.withResolvers<number>();
      const following = { connection, partition: 0, from: 0, signal, onCaughtUp, onTrouble };
      void follow({ ...following, ...reading }).then(() => this.stop());
      return promise;
    });
    await Promise.race([Promise.all(loads), stopped]);
    if (signal.aborted) return;
    this.view.stateLoaded = true;

    const groupId = `${topicPrefix}.auditor`;
    const onAssigned = (partitions: number[]): void => this.#assign(partitions);
    const topic = topics.reports.name;
    void this.#readLogs();
    await holdMembership({ connection, groupId, topic, signal, onAssigned, onTrouble });
  }

  stop(): void {
    this.#abort.abort();
  }

  #addFinding(record: StoredRecord): void {
    const { topics, unreadable } = this.#context;
    const cause = this.view.addStoredFinding(record);
    if (cause)
      unreadable.add('finding', { topic: topics.findings.name, offset: record.offset }, cause);
  }

  #assign(partitions: number[]): void {
    for (const [partition, shard] of this.#owned) {
      if (partitions.includes(partition)) continue;
      this.#owned.delete(partition);
      shard.close();
    }
    for (const partition of partitions) {
      if (!this.#owned.has(partition) && partition < this.#context.shards)
        this.#open(partition, false);
    }
    this.#context.onAssigned(partitions);
  }

  #open(partition: number, afresh: boolean): void {
    const shard = new Shard(partition, this.#context, afresh);
    this.#owned.set(partition, shard);
    void shard.ended.then(() => {
      if (this.#owned.get(partition) !== shard) return;
      this.#context.onTrouble(
        new Error(`partition ${partition} of the report topic has lost reports`),
      );
      this.#open(partition, true);
    });
  }

  async #readLogs(): Promise<void> {
    while (!this.#abort.signal.aborted) {
      const policies = this.#context.policies();
      const rest = delay(roundIntervalMs(policies));
      const shards = [...this.#owned.values()].filter(({ awaitsRound }) => awaitsRound);
      if (shards.length > 0) {
        await this.#round(shards, policies).catch((error: unknown) =>
          this.#context.onTrouble(error),
        );
      }
      await rest;
      await this.#applied(shards);
    }
  }

  async #round(shards: Shard[], policies: readonly AuditPolicy[]): Promise<void> {
    const known = new Map<string, Policy | undefined>();
    const policyOf = (topic: string): Policy | undefined => {
      const own = topic.startsWith(`${this.#context.topicPrefix}.`);
      if (!known.has(topic)) known.set(topic, own ? undefined : policyFor(policies, topic));
      return known.get(topic);
    };
    const reports = await this.#context.reader.round(
      shards.map(({ ledger }) => ledger),
      policyOf,
    );
    const writes = await Promise.allSettled(shards.map((it) => it.write(reports.get(it.ledger)!)));
    for (const write of writes) if (write.status === 'rejected') throw write.reason;
  }

  /** Gives the shards a moment to catch up. One that does not sits out the next round. */
  async #applied(shards: Shard[]): Promise<void> {
    for (let tries = 0; tries < 40 && !shards.every((it) => it.awaitsRound); tries++)
      await delay(25);
  }
}
