/** Collects the records to replay to one source topic, and sends them in transactions. */
import { hasCode } from '@kafka-gatekeeper/kafka';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import type { Candidate } from './candidate.ts';
import type { LatestByKey } from './latest-by-key.ts';
import type { ReplaySender, SendWatcher } from './sender.ts';
import { addProblem, cannotRead, leave, type ReplaySummary } from './summary.ts';

/**
 * The most bytes in one transaction, so that each batch stays under a broker's default 1 MB limit.
 */
const TRANSACTION_BYTES = 512 << 10;

export interface OutboxParts {
  readonly topic: string;
  readonly summary: ReplaySummary;
  /** Undefined in a dry run. */
  readonly sender?: ReplaySender;
  /**
   * Set if the topic is compacted, or if its cleanup policy is unknown (`certain` is then false).
   */
  readonly compaction?: { readonly latest: LatestByKey; readonly certain: boolean };
}

export class Outbox {
  readonly #parts: OutboxParts;
  readonly #toSend: Candidate[] = [];
  readonly #toDiscard: Candidate[] = [];

  constructor(parts: OutboxParts) {
    this.#parts = parts;
  }

  /**
   * Whether the record has a key and its topic may be compacted. Such a record is sent only if it
   * is the latest of its key.
   */
  competes({ key }: Candidate): boolean {
    return this.#parts.compaction !== undefined && key !== null;
  }

  add(candidate: Candidate): void {
    if (this.competes(candidate)) this.#parts.compaction!.latest.add(candidate);
    else this.#toSend.push(candidate);
  }

  addReplayed(candidate: Candidate): void {
    if (this.competes(candidate)) this.#parts.compaction!.latest.addReplayed(candidate);
  }

  discard(candidate: Candidate): void {
    this.#toDiscard.push(candidate);
  }

  /**
   * Sends the records that compaction cannot affect, and enters the discarded ones in the journal.
   */
  async flush(): Promise<void> {
    await this.#send(this.#toSend.splice(0), (records) => Promise.resolve(records));
    for (const group of inTransactions(this.#toDiscard.splice(0)))
      await this.#parts.sender?.discard(group);
  }

  /**
   * On a topic that may be compacted, sends each key's latest record. Call it after all are added.
   */
  async finish(): Promise<void> {
    const { topic, summary, compaction } = this.#parts;
    const waiting = compaction?.latest.waiting ?? [];
    if (waiting.length === 0) return;
    let latest: Candidate[];
    try {
      latest = await this.#stillLatest(waiting);
    } catch (error) {
      if (!hasCode(error, ErrorCode.TOPIC_AUTHORIZATION_FAILED)) throw error;
      for (const record of waiting) leave(summary, record, 'unchecked');
      return addProblem(summary, cannotRead(topic));
    }
    // A producer may write to a key at any moment, so the log is searched again before each commit.
    await this.#send(latest, (records) => this.#stillLatest(records));
  }

  async #stillLatest(records: Candidate[]): Promise<Candidate[]> {
    const { topic, summary, compaction } = this.#parts;
    const latest = await compaction!.latest.stillLatest(records);
    const kept = new Set(latest);
    const reason = compaction!.certain ? 'superseded' : 'unchecked';
    for (const record of records) if (!kept.has(record)) leave(summary, record, reason);
    if (!compaction!.certain && latest.length < records.length) {
      addProblem(
        summary,
        `Cannot tell whether ${topic} is compacted. Replay needs DescribeConfigs on that topic.`,
      );
    }
    return latest;
  }

  async #send(records: Candidate[], stillWanted: SendWatcher['stillWanted']): Promise<void> {
    const { topic, summary, sender } = this.#parts;
    const watcher: SendWatcher = {
      stillWanted,
      sent: (sent) => {
        summary.replayed += sent.length;
        summary.repaired += sent.filter(({ decision }) => decision?.fate === 'repaired').length;
      },
      refused: (record, cause) => {
        leave(summary, record, 'refused', cause);
        addProblem(summary, `A record for ${topic} was refused with ${cause}.`);
      },
    };
    if (sender === undefined) return watcher.sent(records);
    for (const group of inTransactions(records)) await sender.send(group, watcher);
  }
}

function* inTransactions(records: readonly Candidate[]): Generator<Candidate[]> {
  let group: Candidate[] = [];
  let bytes = 0;
  for (const record of records) {
    const parts = [record.key, record.value, ...record.headers.map(({ value }) => value)];
    // The 1000 bytes allow for the record's header names and its entry in the journal.
    const overhead = 1000 + Buffer.byteLength(record.decision?.reason ?? '');
    const size = parts.reduce((sum, part) => sum + (part?.length ?? 0), overhead);
    if (group.length > 0 && bytes + size > TRANSACTION_BYTES) {
      yield group;
      [group, bytes] = [[], 0];
    }
    group.push(record);
    bytes += size;
  }
  if (group.length > 0) yield group;
}
