/**
 * Compaction keeps only each key's last record, so replaying an old record would destroy a newer
 * value. Only a key's latest candidate may be replayed, and only if the topic has no later record
 * for that key.
 */
import { readRanges, partitionRanges, type KafkaClient } from '@kafka-gatekeeper/kafka';
import type { StoredRecord } from '@kafka-gatekeeper/wire';
import { REPLAY_HEADER } from '@kafka-gatekeeper/stored';
import type { Candidate } from './candidate.ts';

function keyOf(partition: number, key: Buffer | null): string {
  return `${partition}/${key?.toString('latin1')}`;
}

/**
 * Whether `second`, which was read after `first`, is the older record of the two. Candidates are
 * read in log order, so in a tie it is not.
 */
function isEarlier(second: Candidate, first: Candidate): boolean {
  const byOffset =
    second.laterFrom === undefined || first.laterFrom === undefined
      ? 0
      : second.laterFrom - first.laterFrom;
  return (byOffset || second.arrivedAt - first.arrivedAt) < 0;
}

export class LatestByKey {
  readonly #kafka: KafkaClient;
  readonly #topic: string;
  readonly #latest = new Map<string, Candidate>();
  /**
   * The key of each candidate, by its id. A replayed copy of a candidate is as old as its original,
   * so finding that copy in the log supersedes nothing.
   */
  readonly #keys = new Map<string, string>();
  readonly #waiting = new Set<Candidate>();
  /** By partition, how far the log has been searched. */
  #searchedTo: number[] | undefined;

  constructor(kafka: KafkaClient, topic: string) {
    this.#kafka = kafka;
    this.#topic = topic;
  }

  /** The candidates that wait to be replayed, superseded or not. */
  get waiting(): Candidate[] {
    return [...this.#waiting];
  }

  add(candidate: Candidate): void {
    this.#waiting.add(candidate);
    this.addReplayed(candidate);
  }

  /**
   * Adds a candidate that an earlier replay has sent. It is not sent again, but it still supersedes
   * older candidates with its key.
   */
  addReplayed(candidate: Candidate): void {
    const key = keyOf(candidate.partition, candidate.key);
    const known = this.#latest.get(key);
    if (!known || !isEarlier(candidate, known)) this.#latest.set(key, candidate);
    this.#keys.set(candidate.id, key);
  }

  /**
   * Searches what is new in the log, and returns the candidates that are still their key's latest.
   */
  async stillLatest(candidates: Candidate[]): Promise<Candidate[]> {
    const ranges = await partitionRanges(this.#kafka, this.#topic);
    // Every search after the first reads uncommitted records. It runs while replay's own
    // transaction is open, and read_committed would stop at that transaction.
    const options = { uncommitted: this.#searchedTo !== undefined };
    for (const range of ranges) {
      const begin = Math.max(range.begin, this.#searchedTo?.[range.partition] ?? 0);
      for await (const records of readRanges(this.#kafka, [{ ...range, begin }], options)) {
        for (const record of records) this.#notice(range.partition, range.end, record);
      }
    }
    this.#searchedTo = ranges.map(({ end }) => end);
    return candidates.filter((each) => this.#latest.get(keyOf(each.partition, each.key)) === each);
  }

  #notice(partition: number, end: number, record: StoredRecord): void {
    const key = keyOf(partition, record.key);
    const candidate = this.#latest.get(key);
    if (candidate === undefined) return;
    const replayId = record.headers.findLast((header) => header.key === REPLAY_HEADER)?.value;
    // A copy whose key was repaired is a new record under that key.
    if (replayId && this.#keys.get(replayId.toString()) === key) return;
    const { laterFrom, timestamp, arrivedAt } = candidate;
    // An offset past the log's end belongs to a deleted topic of this name, so timestamps decide.
    const isLater =
      laterFrom === undefined || laterFrom > end
        ? record.timestamp >= Math.min(timestamp, arrivedAt)
        : record.offset >= laterFrom;
    if (isLater) this.#latest.delete(key);
  }
}
