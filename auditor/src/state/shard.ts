/** One partition of the report topic that this replica owns: it reads, judges and stores it. */
import { encodeReport, Signer, type Fact } from '@kafka-gatekeeper/audit';
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import {
  buildBatch,
  packBatches,
  RecordBatch,
  type ConnectionOptions,
  type KafkaClient,
  type StoredRecord,
} from '@kafka-gatekeeper/wire';
import { Ledger, type Outcome } from '@kafka-gatekeeper/ledger';
import { follow } from './follow.ts';
import { encodeSnapshot, restoreLedger, type Snapshots } from './snapshot.ts';
import type { auditTopics } from './topics.ts';

export const FINDING_VERSION = 1;
const LEAST_SNAPSHOT_GAP_MS = 1000;
/** A shard rests this many times as long as its snapshot took. */
const SNAPSHOT_REST = 60;

export interface ShardContext {
  readonly connection: ConnectionOptions;
  readonly kafka: KafkaClient;
  readonly topics: ReturnType<typeof auditTopics>;
  readonly reportTopicId: string;
  readonly shards: number;
  readonly facility: string;
  readonly snapshots: Snapshots;
  onReport(outcome: Outcome, place: { partition: number; offset: number; cause?: string }): void;
  onTrouble(error: unknown): void;
}

export class Shard {
  readonly ledger: Ledger;
  /** Resolves when it is closed, or when the report topic has lost what the ledger had read. */
  readonly ended: Promise<void>;
  /** Changes whenever the ledger may look different. */
  revision = 0;
  caughtUp = false;
  readonly #context: ShardContext;
  readonly #abort = new AbortController();
  readonly #signer: Signer;
  #lastWritten = -1;
  #slot: number;
  #saving = false;
  #saveAt = 0;

  /** `afresh` rebuilds the ledger from the reports alone. */
  constructor(partition: number, context: ShardContext, afresh: boolean) {
    this.#context = context;
    this.#signer = new Signer({ facility: context.facility });
    const { snapshots, shards } = context;
    const restored = afresh
      ? undefined
      : snapshots.open(partition, (snapshot) => restoreLedger(partition, shards, snapshot));
    this.ledger = restored ?? new Ledger(partition, shards);
    this.#slot = snapshots.of(partition)?.slot ?? 0;
    this.ended = follow({
      connection: context.connection,
      topic: context.topics.reports.name,
      partition,
      from: this.ledger.next,
      signal: this.#abort.signal,
      onRecord: (record) => this.#apply(record),
      onCaughtUp: () => void (this.caughtUp = true),
      onTrouble: (error) => context.onTrouble(error),
    });
  }

  /** The log reader may begin a round only once the ledger has applied its last one. */
  get awaitsRound(): boolean {
    return this.caughtUp && this.ledger.next > this.#lastWritten;
  }

  async write(facts: readonly Fact[]): Promise<void> {
    const { kafka, topics } = this.#context;
    const { shard } = this.ledger;
    const records = facts.values().map((fact) => encodeReport(this.#signer.sign(fact, shard)));
    for (const batch of packBatches(records)) {
      const first = await kafka.produce(topics.reports.name, shard, batch);
      this.#lastWritten = first + new RecordBatch(batch).count - 1;
    }
  }

  close(): void {
    this.#abort.abort();
  }

  #apply({ offset, value }: StoredRecord): void {
    const parsed = parseReport(value?.toString() ?? '');
    const outcome = this.ledger.apply(offset, parsed);
    const cause = 'cause' in parsed ? parsed.cause : undefined;
    this.#context.onReport(outcome, { partition: this.ledger.shard, offset, cause });
    const kind = 'report' in parsed && parsed.report.kind;
    if (kind !== 'round' && kind !== 'acknowledgement') return;
    this.revision++;
    const due = performance.now() >= this.#saveAt || this.ledger.changed.size > 0;
    if (!due || this.#saving) return;
    this.#saving = true;
    this.#save()
      .catch((error: unknown) => this.#context.onTrouble(error))
      .finally(() => (this.#saving = false));
  }

  /** Findings go first: after a snapshot, no replay would raise them again. */
  async #save(): Promise<void> {
    const { kafka, topics, reportTopicId } = this.#context;
    const began = performance.now();
    const changed = [...this.ledger.changed.values()];
    this.ledger.changed.clear();
    const findings = changed.map((finding) => ({
      key: Buffer.from(finding.id),
      value: Buffer.from(JSON.stringify({ version: FINDING_VERSION, ...finding })),
    }));
    const chunks = encodeSnapshot(this.ledger, reportTopicId, 1 - this.#slot);
    this.#saveAt =
      began + Math.max(LEAST_SNAPSHOT_GAP_MS, SNAPSHOT_REST * (performance.now() - began));
    try {
      for (const batch of packBatches(findings))
        await kafka.produce(topics.findings.name, 0, batch);
    } catch (error) {
      for (const finding of changed) this.ledger.changed.set(finding.id, finding);
      throw error;
    }
    for (const chunk of chunks) {
      // The partition may now belong to a later release, whose snapshots have the same keys.
      if (this.#abort.signal.aborted) return;
      await kafka.produce(topics.state.name, 0, buildBatch([chunk]));
    }
    this.#slot = 1 - this.#slot;
  }
}
