/**
 * Stores one ledger's findings and snapshots. The larger the ledger, the less often it is stored.
 */
import type { Ledger } from '@kafka-gatekeeper/ledger';
import { TopicWriter, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { encodeFinding } from '@kafka-gatekeeper/stored';
import { encodeSnapshot } from '@kafka-gatekeeper/stored/snapshot';
import type { Snapshots } from './snapshots.ts';
import type { auditTopics } from './topics.ts';

/** The pause between two snapshots, for each chunk (a megabyte of JSON) after the first. */
const PAUSE_MS_PER_CHUNK = { usual: 1000, urgent: 100 };
const SHORTEST_PAUSE_MS = 1000;
/**
 * The longest pause between snapshots. Other auditors see a ledger only through its snapshots, and
 * call it stale after a minute.
 */
const LONGEST_PAUSE_MS = 30_000;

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

  /**
   * Whether it is time for the next snapshot. Pass `urgent` if there is a new finding or
   * acknowledgement for other auditors to show, which shortens the pause.
   */
  isDue(urgent: boolean): boolean {
    if (this.#writing) return false;
    const { at, chunks } = this.#last;
    const pauseMs = urgent
      ? PAUSE_MS_PER_CHUNK.urgent * (chunks - 1)
      : Math.max(PAUSE_MS_PER_CHUNK.usual * (chunks - 1), SHORTEST_PAUSE_MS);
    return performance.now() - at >= Math.min(pauseMs, LONGEST_PAUSE_MS);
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
    const findings = changed.map(encodeFinding);
    ledger.changed.clear();

    const { kafka, topics, snapshots } = this.#context;
    const write = async (): Promise<void> => {
      // Findings are written before the snapshot. Reports from before a snapshot are never read
      // again, so in the other order a crash between the two writes would lose the findings.
      await new TopicWriter(kafka, topics.findings.name).write(findings);
      // The chunks of a snapshot are already compressed.
      const stateWriter = new TopicWriter(kafka, topics.state.name, { compression: 'none' });
      const slot = this.#slot ?? snapshots.freeSlot(shard);
      for (const record of snapshots.recordsOf(snapshot, { shard, slot, time })) {
        // Once the shard is closed, an auditor of a newer release may own it, and this write would
        // overwrite that auditor's snapshot.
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
