/**
 * One auditor's work for as long as the audit's own topics are neither recreated nor resized. It
 * keeps the ledgers of the report partitions that are assigned to it, and follows the snapshots and
 * findings that all auditors store.
 */
import { setTimeout as delay } from 'node:timers/promises';
import type { AuditPolicy } from '@kafka-gatekeeper/crds';
import type { Policy } from '@kafka-gatekeeper/ledger';
import { follow, TopicWriter } from '@kafka-gatekeeper/kafka';
import { stayInGroup } from '@kafka-gatekeeper/kafka/group-member';
import type { Unreadable } from '@kafka-gatekeeper/service';
import type { StoredRecord } from '@kafka-gatekeeper/wire';
import type { LogReader } from '../log-reader/log-reader.ts';
import { policyFor, roundIntervalMs } from '../log-reader/policies.ts';
import { WholeView } from '../view/whole-view.ts';
import { Shard, type ShardContext, type StuckShard } from './shard.ts';

export interface AuditRunContext extends ShardContext {
  readonly topicPrefix: string;
  readonly topicIds: Record<'state' | 'findings', string>;
  readonly reader: LogReader;
  readonly unreadable: Unreadable;
  policies(): readonly AuditPolicy[];
  onLoaded(): void;
  onAssigned(partitions: number[]): void;
}

export class AuditRun {
  readonly view: WholeView;
  readonly #context: AuditRunContext;
  readonly #owned = new Map<number, Shard>();
  readonly #abort = new AbortController();

  constructor(context: AuditRunContext) {
    this.#context = context;
    this.view = new WholeView(context.reportTopic.partitions, context.snapshots, this.#owned);
  }

  get stuck(): StuckShard[] {
    return [...this.#owned.values()].flatMap(({ stuck }) => stuck ?? []);
  }

  /** Starts the work. Resolves only after `stop`, once the auditor has left its consumer group. */
  async start(): Promise<void> {
    const { connection, topics, topicIds, snapshots, topicPrefix } = this.#context;
    const { signal } = this.#abort;
    const onTrouble = (error: unknown): void => this.#context.onTrouble(error);
    const stopped = new Promise<void>((resolve) =>
      signal.addEventListener('abort', () => resolve()),
    );

    const loads = [
      this.#load(topics.state.name, topicIds.state, (record) => snapshots.add(record)),
      this.#load(topics.findings.name, topicIds.findings, (record) => this.#addFinding(record)),
    ];
    await Promise.race([Promise.all(loads), stopped]);
    if (signal.aborted) return;
    this.view.stateLoaded = true;
    this.#context.onLoaded();

    const groupId = `${topicPrefix}.auditor`;
    const onAssigned = (partitions: number[]): void => this.#assign(partitions);
    const topic = topics.reports.name;
    void this.#readLogs();
    // A ledger's position is stored in its snapshot, so the group commits nothing. If two auditors
    // both believe that they own a partition, they compute the same ledger, which is harmless.
    await stayInGroup({ connection, groupId, topic, signal, onAssigned, onTrouble });
  }

  async save(): Promise<void> {
    for (const shard of this.#owned.values()) await shard.save();
  }

  /**
   * Stops the work. `view` keeps its contents, to be shown until the next `AuditRun` has loaded.
   */
  stop(): void {
    this.#abort.abort();
    for (const shard of this.#owned.values()) shard.close();
  }

  /** Follows a topic until `stop`. Resolves when the topic has first been read to its end. */
  #load(topic: string, topicId: string, onRecord: (record: StoredRecord) => void): Promise<number> {
    const caughtUp = Promise.withResolvers<number>();
    void follow({
      connection: this.#context.connection,
      topic,
      topicId,
      partition: 0,
      from: 0,
      signal: this.#abort.signal,
      onRecord,
      onCaughtUp: caughtUp.resolve,
      onTrouble: (error) => this.#context.onTrouble(error),
    }).then(({ cause }) => {
      if (cause !== 'aborted') this.#context.onTopicReplaced();
    });
    return caughtUp.promise;
  }

  #addFinding(record: StoredRecord): void {
    const { topics, unreadable } = this.#context;
    const cause = this.view.addStoredFinding(record);
    if (cause)
      unreadable.add('finding', { topic: topics.findings.name, offset: record.offset }, cause);
  }

  #assign(partitions: number[]): void {
    if (this.#abort.signal.aborted) return;
    for (const [partition, shard] of this.#owned) {
      if (partitions.includes(partition)) continue;
      this.#owned.delete(partition);
      shard.close();
    }
    for (const partition of partitions) {
      if (!this.#owned.has(partition) && partition < this.#context.reportTopic.partitions)
        this.#owned.set(partition, new Shard(partition, this.#context, this.view));
    }
    this.#context.onAssigned(partitions);
  }

  async #readLogs(): Promise<void> {
    const onTrouble = (error: unknown): void => this.#context.onTrouble(error);
    while (!this.#abort.signal.aborted) {
      const policies = this.#context.policies();
      const pause = delay(roundIntervalMs(policies));
      const shards = [...this.#owned.values()].filter(({ awaitsRound }) => awaitsRound);
      if (shards.length > 0) await this.#round(shards, policies).catch(onTrouble);
      if (this.#owned.has(0)) await this.#deleteEarlierSnapshots().catch(onTrouble);
      await pause;
      await this.#waitUntilApplied(shards);
    }
  }

  async #round(shards: Shard[], policies: readonly AuditPolicy[]): Promise<void> {
    const known = new Map<string, Policy | undefined>();
    const policyOf = (topic: string): Policy | undefined => {
      const own = topic.startsWith(`${this.#context.topicPrefix}.`);
      if (!known.has(topic)) known.set(topic, own ? undefined : policyFor(policies, topic));
      return known.get(topic);
    };
    const ledgers = shards.map(({ ledger }) => ledger!);
    const reports = await this.#context.reader.round(ledgers, policyOf);
    if (this.#abort.signal.aborted) return;
    // A shard is left out if its ledger failed or was replaced while the log reader was working.
    const unchanged = shards.filter(({ ledger }) => ledger && reports.has(ledger));
    const writes = await Promise.allSettled(
      unchanged.map((shard) => shard.write(reports.get(shard.ledger!)!)),
    );
    for (const write of writes) if (write.status === 'rejected') throw write.reason;
  }

  async #deleteEarlierSnapshots(): Promise<void> {
    const { kafka, topics, snapshots } = this.#context;
    await new TopicWriter(kafka, topics.state.name).write(snapshots.tombstones());
  }

  /**
   * Waits up to a second for the shards to apply the reports of the log reader's latest round. A
   * shard that takes longer is left out of the next round.
   */
  async #waitUntilApplied(shards: Shard[]): Promise<void> {
    for (let tries = 0; tries < 40 && !shards.every((it) => it.awaitsRound); tries++)
      await delay(25);
  }
}
