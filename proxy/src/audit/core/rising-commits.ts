/**
 * Keeps only a few of the commits with which a member advances on a partition. A flush then stays
 * small however often the member commits, and however long the report topic is unavailable.
 */
import type { PositionNote } from './notes.ts';

/** Of a member's consecutive commits with rising offsets, the first and the last two are kept. */
const KEPT_COMMITS = 3;
/**
 * This many transactional commits with rising offsets are kept. Any transaction may abort, so the
 * auditor needs enough of them to find the one that committed.
 */
const KEPT_TRANSACTIONS = 64;
const MAX_STREAM_STARTS = 200_000;

export class RisingCommits {
  /**
   * The latest commits by group, topic and partition. Each list is one member's, in rising order.
   */
  #runs = new Map<string, Map<string, Map<number, PositionNote[]>>>();
  /** When each client id last began a stream on a partition, as the tap's request count (tick). */
  #streamStarts = new Map<string, number>();

  /**
   * Whether the commit needs no note of its own, because it repeats the last commit or has been
   * written over an earlier commit's note.
   */
  absorb(commit: PositionNote, topic: string): boolean {
    const run = this.#runs.get(commit.group)?.get(topic)?.get(commit.partition);
    if (!run) return false;
    const last = run.at(-1)!;
    const isSameMember =
      last.source === commit.source && last.member === commit.member && last.event === commit.event;
    // The last commit before a seek says how much of the old stream was processed.
    const began = this.#streamStarts.get(keyOf(commit.source.client.id, topic, commit.partition));
    const hasSeeked = (began ?? -1) > run[0]!.tick;
    if (!isSameMember || hasSeeked || commit.offset < last.offset) {
      this.end(commit.group, topic, commit.partition);
      return false;
    }
    if (commit.offset === last.offset) {
      // The earlier transaction may have aborted, and the records been read again since.
      if (commit.event === 'transaction') last.tick = commit.tick;
      return true;
    }
    if (run.length < (commit.event === 'commit' ? KEPT_COMMITS : KEPT_TRANSACTIONS)) return false;
    for (let index = 1; index < run.length; index++) {
      const { tick, offset } = run[index + 1] ?? commit;
      run[index]!.tick = tick;
      run[index]!.offset = offset;
    }
    run[1]!.thinned = true;
    return true;
  }

  add(commit: PositionNote, topic: string): void {
    let byTopic = this.#runs.get(commit.group);
    if (!byTopic) this.#runs.set(commit.group, (byTopic = new Map()));
    let byPartition = byTopic.get(topic);
    if (!byPartition) byTopic.set(topic, (byPartition = new Map()));
    byPartition.set(
      commit.partition,
      byPartition.get(commit.partition)?.concat(commit) ?? [commit],
    );
  }

  /**
   * Stops merging later commits into the partition's earlier ones. The latest commit is then sure
   * to be reported, which matters once a client has looked it up or gone on from it.
   */
  end(group: string, topic: string, partition: number): void {
    const byTopic = this.#runs.get(group);
    const byPartition = byTopic?.get(topic);
    if (!byPartition?.delete(partition) || byPartition.size > 0) return;
    byTopic!.delete(topic);
    if (byTopic!.size === 0) this.#runs.delete(group);
  }

  streamBegan(clientId: string, topic: string | undefined, partition: number, tick: number): void {
    if (this.#runs.size === 0 || topic === undefined) return;
    if (this.#streamStarts.size >= MAX_STREAM_STARTS) this.clear();
    this.#streamStarts.set(keyOf(clientId, topic, partition), tick);
  }

  clear(): void {
    this.#runs = new Map();
    this.#streamStarts = new Map();
  }
}

function keyOf(clientId: string, topic: string, partition: number): string {
  return `${partition} ${topic} ${clientId}`;
}
