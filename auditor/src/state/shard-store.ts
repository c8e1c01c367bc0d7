/** Writes one ledger's findings and snapshots, as often as their cost allows. */
import type { Ledger } from '@kafka-gatekeeper/ledger';
import { TopicWriter, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { encodeSnapshot } from '@kafka-gatekeeper/stored/snapshot';
import type { Snapshots } from './snapshots.ts';
import type { auditTopics } from './topics.ts';

export const FINDING_VERSION = 1;

/** The rest between two snapshots, for each megabyte of JSON past the first. */
const REST_MS_PER_CHUNK = { usual: 1000, withNews: 100 };
const SHORTEST_REST_MS = 1000;
/** The other replicas see this shard through its snapshots, and call it stale after a minute. */
const LONGEST_REST_MS = 30_000;

export interface StoreContext {
  readonly kafka: KafkaClient;
  readonly topics: ReturnType<typeof auditTopics>;
  readonly snapshots: Snapshots;
}

export class ShardStore {
  readonly #context: StoreContext;
  readonly #signal: AbortSignal;
  #slot: number | undefined;
  #writing: Promise<void> | undefined;
  #last = { at: -Infinity, chunks: 1, next: -1 };

  constructor(context: StoreContext, signal: AbortSignal) {
    this.#context = context;
    this.#signal = signal;
  }

  /** News is what the other replicas should show soon: a finding, or an acknowledgement. */
  isDue(withNews: boolean): boolean {
    if (this.#writing) return false;
    const { at, chunks } = this.#last;
    const restMs = withNews
      ? REST_MS_PER_CHUNK.withNews * (chunks - 1)
      : Math.max(REST_MS_PER_CHUNK.usual * (chunks - 1), SHORTEST_REST_MS);
    return performance.now() - at >= Math.min(restMs, LONGEST_REST_MS);
  }

  hasMoved(ledger: Ledger): boolean {
    return ledger.next !== this.#last.next;
  }

  /** Stores the ledger as it is at the call, after any write that is under way. */
  async save(ledger: Ledger): Promise<void> {
    const at = performance.now();
    const { shard, time, next } = ledger;
    const snapshot = encodeSnapshot(ledger);
    this.#last = { at, chunks: snapshot.chunks.length, next };
    const changed = [...ledger.changed.values()];
    const findings = changed.map((finding) => ({
      key: Buffer.from(finding.id),
      value: Buffer.from(JSON.stringify({ version: FINDING_VERSION, ...finding })),
    }));
    ledger.changed.clear();

    const { kafka, topics, snapshots } = this.#context;
    const write = async (): Promise<void> => {
      // Findings go first: after a snapshot, no replay would raise them again.
      await new TopicWriter(kafka, topics.findings.name).write(findings);
      // The chunks of a snapshot are already compressed.
      const stateWriter = new TopicWriter(kafka, topics.state.name, { compression: 'none' });
      const slot = this.#slot ?? snapshots.freeSlot(shard);
      for (const record of snapshots.recordsOf(snapshot, { shard, slot, time })) {
        // The partition may now belong to a later release, whose snapshots have the same keys.
        if (this.#signal.aborted) return;
        await stateWriter.write([record]);
      }
      this.#slot = 1 - slot;
    };
    const writing = (this.#writing ?? Promise.resolve()).then(write);
    this.#writing = writing;
    try {
      await writing;
    } catch (error) {
      const unsent = changed.filter(({ id }) => !ledger.changed.has(id));
      for (const finding of unsent) ledger.changed.set(finding.id, finding);
      throw error;
    } finally {
      if (this.#writing === writing) this.#writing = undefined;
    }
  }
}
