/**
 * A shard is one partition of the report topic together with its ledger. The auditor that owns the
 * shard reads the reports, applies them to the ledger, and stores the results.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { encodeReport, ReportSequencer, type Fact, type ReportOf } from '@kafka-gatekeeper/audit';
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import { Ledger, type Finding, type Outcome } from '@kafka-gatekeeper/ledger';
import { addAcknowledgement } from '@kafka-gatekeeper/ledger/view';
import {
  follow,
  TopicWriter,
  type ConnectionOptions,
  type ExistingTopic,
  type FollowResult,
} from '@kafka-gatekeeper/kafka';
import type { StoredRecord } from '@kafka-gatekeeper/wire';
import { ShardStore, type StoreContext } from './shard-store.ts';
import { restoreLedger } from '@kafka-gatekeeper/stored/snapshot';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;

/**
 * The place in the report topic at which a ledger threw an error. `offset` is undefined if the
 * error came from no report, for example while the snapshot was loaded.
 */
export interface StuckShard {
  readonly partition: number;
  readonly offset: number | undefined;
  readonly error: unknown;
}

export interface ShardContext extends StoreContext {
  readonly connection: ConnectionOptions;
  readonly reportTopic: ExistingTopic;
  readonly facility: string;
  onReport(outcome: Outcome, place: { partition: number; offset: number; cause?: string }): void;
  onTrouble(error: unknown): void;
  onStuck(stuck: StuckShard): void;
  /**
   * Called when a partition's ledger was rebuilt because the report topic was recreated,
   * repartitioned or truncated. Reports that had not been read by then may be lost.
   */
  onCarriedOver(partition: number): void;
  /**
   * Called when one of the audit's own topics was recreated, or when the snapshot or findings topic
   * was truncated.
   */
  onTopicReplaced(): void;
}

/** Keeps the findings that ledgers have dropped. */
interface FindingHistory {
  addFinding(changed: Finding): void;
  closedFinding(id: string): Finding | undefined;
}

export class Shard {
  /** Undefined after the ledger has thrown an error, because it may have applied half a report. */
  ledger: Ledger | undefined;
  stuck: StuckShard | undefined;
  #revision = 0;
  readonly #partition: number;
  readonly #context: ShardContext;
  readonly #history: FindingHistory;
  readonly #closed = new AbortController();
  readonly #sequencer: ReportSequencer;
  readonly #store: ShardStore;
  #caughtUp = false;
  #lastWritten = -1;
  #acknowledged = false;
  #retryMs = FIRST_RETRY_MS;

  constructor(partition: number, context: ShardContext, history: FindingHistory) {
    this.#partition = partition;
    this.#context = context;
    this.#history = history;
    this.#sequencer = new ReportSequencer({ facility: context.facility });
    this.#store = new ShardStore(context, this.#closed.signal);
    void this.#run();
  }

  /** An id that changes whenever the ledger applies a `round` or `acknowledgement` report. */
  get revisionId(): string {
    return `${this.#sequencer.incarnation}/${this.#revision}`;
  }

  /**
   * Whether the shard is ready for the log reader's next round: its ledger has caught up with the
   * report partition, and has applied all that the previous round wrote.
   */
  get awaitsRound(): boolean {
    return this.#caughtUp && this.ledger !== undefined && this.ledger.next > this.#lastWritten;
  }

  async write(facts: readonly Fact[]): Promise<void> {
    const { kafka, topics } = this.#context;
    const partition = this.#partition;
    const records = facts
      .values()
      .map((fact) => encodeReport(this.#sequencer.stamp(fact, partition)));
    const writer = new TopicWriter(kafka, topics.reports.name, { compression: 'zstd' });
    await writer.write(records, partition, (lastOffset) => (this.#lastWritten = lastOffset));
  }

  /** Stores a snapshot without waiting for one to be due, for when the report topic may be gone. */
  async save(): Promise<void> {
    if (this.ledger && this.#revision > 0) await this.#store.save(this.ledger);
  }

  close(): void {
    this.#closed.abort();
  }

  /**
   * Applies reports until the shard is closed. After an error it goes back to the last snapshot,
   * and so comes to the failed report again.
   */
  async #run(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      try {
        this.ledger ??= this.#load();
        if (this.stuck?.offset === undefined) this.stuck = undefined;
        const ending = await this.#read(this.ledger);
        if (ending.cause === 'replaced') return this.#context.onTopicReplaced();
        if (ending.cause === 'truncated') this.ledger = this.#carryOver(this.ledger, ending.end);
      } catch (error) {
        this.#fail(undefined, error);
      }
      if (this.ledger) continue;
      await delay(this.#retryMs, undefined, { ref: false });
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    }
  }

  #load(): Ledger {
    const { snapshots, reportTopic } = this.#context;
    const shard = this.#partition;
    const shards = reportTopic.partitions;
    const ledger = snapshots.open(shard, (stored) => {
      if ('own' in stored) return restoreLedger(shard, shards, stored.own);
      const carried = Ledger.carryOver(shard, shards, stored.earlier, stored.next);
      this.#context.onCarriedOver(shard);
      return carried;
    });
    return ledger ?? new Ledger(shard, shards);
  }

  #carryOver(before: Ledger, next: number): Ledger {
    const earlier = [{ head: before.head(), partitions: before.partitions() }];
    const ledger = Ledger.carryOver(before.shard, before.shards, earlier, next);
    for (const [id, finding] of before.changed) ledger.changed.set(id, finding);
    this.stuck = undefined;
    this.#context.onCarriedOver(this.#partition);
    return ledger;
  }

  #read(ledger: Ledger): Promise<FollowResult> {
    const { connection, topics, reportTopic } = this.#context;
    const failed = new AbortController();
    this.#caughtUp = false;
    this.#lastWritten = -1;
    return follow({
      connection,
      topic: topics.reports.name,
      topicId: reportTopic.topicId,
      partition: this.#partition,
      from: ledger.next,
      signal: AbortSignal.any([this.#closed.signal, failed.signal]),
      onRecord: (record) => {
        // Save before retrying the report that failed, so that the view shows all earlier reports.
        if (record.offset === this.stuck?.offset) this.#saveChanges(ledger);
        try {
          this.#apply(ledger, record);
        } catch (error) {
          failed.abort();
          this.#fail(record.offset, error);
        }
      },
      onCaughtUp: () => void (this.#caughtUp = true),
      onTrouble: (error) => {
        this.#caughtUp = false;
        // Save now: if the topic was deleted, the applied reports can never be read again.
        if (this.#revision > 0) this.#saveChanges(ledger);
        this.#context.onTrouble(error);
      },
    });
  }

  #apply(ledger: Ledger, { offset, value }: StoredRecord): void {
    const parsed = parseReport(value?.toString() ?? '');
    const outcome = ledger.apply(offset, parsed);
    if (offset >= (this.stuck?.offset ?? Infinity)) {
      this.stuck = undefined;
      this.#retryMs = FIRST_RETRY_MS;
    }
    const cause = 'cause' in parsed ? parsed.cause : undefined;
    this.#context.onReport(outcome, { partition: this.#partition, offset, cause });

    const kind = 'report' in parsed && parsed.report.kind;
    if (kind !== 'round' && kind !== 'acknowledgement') return;
    this.#revision++;
    if ('report' in parsed && parsed.report.kind === 'acknowledgement' && outcome === 'late') {
      this.#acknowledgeDropped(ledger, parsed.report);
    }
    for (const finding of ledger.changed.values()) this.#history.addFinding(finding);
    this.#acknowledged ||= kind === 'acknowledgement';
    if (!this.#store.isDue(this.#acknowledged || ledger.changed.size > 0)) return;
    this.#acknowledged = false;
    this.#saveChanges(ledger);
  }

  /**
   * A ledger drops a finding when it resolves, and people still write notes on it. The shard's owner
   * adds them in the order of the reports, so that two auditors do not overwrite each other's.
   */
  #acknowledgeDropped(ledger: Ledger, report: ReportOf<'acknowledgement'>): void {
    const closed = report.finding && this.#history.closedFinding(report.finding);
    if (!closed) return;
    const finding = { ...closed };
    addAcknowledgement(finding, { by: report.by, at: report.time, note: report.note });
    ledger.changed.set(finding.id, finding);
  }

  #saveChanges(ledger: Ledger): void {
    if (!this.#store.hasMoved(ledger)) return;
    this.#store.save(ledger).catch((error: unknown) => this.#context.onTrouble(error));
  }

  #fail(offset: number | undefined, error: unknown): void {
    this.ledger = undefined;
    this.stuck = { partition: this.#partition, offset, error };
    this.#context.onStuck(this.stuck);
  }
}
