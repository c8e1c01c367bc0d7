/**
 * Thins a member's rising commits on a partition, so that a flush holds few of them however often
 * the member commits, and however long the report topic keeps it waiting.
 */
import type { PositionNote } from './notes.ts';

/** The first, the last, and the one before the last. */
const KEPT_COMMITS = 3;
/** Any of them may have aborted, so the auditor needs more to find the one that held. */
const KEPT_TRANSACTIONS = 64;
const MOST_STREAM_STARTS = 200_000;

export class CommitRuns {
  /** By group, topic and partition: the latest commits, while they are one member's and rise. */
  #runs = new Map<string, Map<string, Map<number, PositionNote[]>>>();
  /** The tick at which a client id last began a stream on a partition. */
  #streamStarts = new Map<string, number>();

  /** Returns true if the commit needs no note of its own: it repeats one, or has taken one over. */
  absorb(commit: PositionNote, topic: string): boolean {
    const run = this.#runs.get(commit.group)?.get(topic)?.get(commit.partition);
    if (!run) return false;
    const last = run.at(-1)!;
    const isSameMember =
      last.source === commit.source && last.member === commit.member && last.event === commit.event;
    // The last commit before a seek says how much of the old stream was processed.
    const began = this.#streamStarts.get(keyOf(commit.source.client.id, topic, commit.partition));
    const hasSought = (began ?? -1) > run[0]!.tick;
    if (!isSameMember || hasSought || commit.offset < last.offset) {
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

  /** Someone has seen the last commit, or gone on from it, so it has to stay. */
  end(group: string, topic: string, partition: number): void {
    const byTopic = this.#runs.get(group);
    const byPartition = byTopic?.get(topic);
    if (!byPartition?.delete(partition) || byPartition.size > 0) return;
    byTopic!.delete(topic);
    if (byTopic!.size === 0) this.#runs.delete(group);
  }

  streamBegan(clientId: string, topic: string | undefined, partition: number, tick: number): void {
    if (this.#runs.size === 0 || topic === undefined) return;
    if (this.#streamStarts.size >= MOST_STREAM_STARTS) this.clear();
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
