/** What one connection has produced since the last flush. */
import { HashedBatch, type Digests, type Run } from '@kafka-gatekeeper/audit';
import type { Note, ProducedNote } from './notes.ts';
import { hashInto, joinLast, reachesGrid } from './runs.ts';
import type { ConnectionScope } from './shared.ts';
import { topicOf } from './topics.ts';

/** A batch that the broker has acknowledged. */
export interface StoredBatch {
  readonly topic: string;
  readonly partition: number;
  readonly baseOffset: number;
  readonly digests: Digests;
  /** True if a transaction or a quarantine may keep the batch's records from consumers. */
  readonly conditional?: boolean;
  /** True if the producer did not ask for acks=all, so a leader change may lose the batch. */
  readonly leaderOnly?: boolean;
}

export class Produced {
  readonly #scope: ConnectionScope;
  #notes = new Map<string, ProducedNote>();

  constructor(scope: ConnectionScope) {
    this.#scope = scope;
  }

  add(stored: StoredBatch): void {
    const { shared, source, extras } = this.#scope;
    const { partition, baseOffset, conditional = false, leaderOnly = false } = stored;
    const topic = topicOf(stored.topic);
    const grid = shared.topics.watchOf(topic)?.grid;
    if (grid === undefined || partition < 0 || baseOffset < 0) return;
    const batch = new HashedBatch(stored.digests, baseOffset);
    const end = baseOffset + batch.count;
    if (!Number.isSafeInteger(end)) return;
    const runs: Run[] = [];
    hashInto(runs, baseOffset, end, grid, batch);

    const key = `${partition} ${conditional} ${leaderOnly} ${topic.key}`;
    const kind = 'produced';
    const note = this.#notes.get(key) ?? {
      kind,
      source,
      topic,
      partition,
      conditional,
      leaderOnly,
      runs: [],
    };
    for (const run of runs) {
      if (reachesGrid(run, grid)) shared.flushEarly();
      if (joinLast(note.runs, run, grid, extras.isUnderHalfFull) || !extras.takeUntilFlush(1))
        continue;
      note.runs.push(run);
      if (note.runs.length > 1) continue;
      this.#notes.set(key, note);
      shared.topics.use(topic, true);
    }
  }

  cut(notes: Note[]): void {
    for (const note of this.#notes.values()) notes.push(note);
    this.forgetAll();
  }

  forgetAll(): void {
    this.#notes = new Map();
  }
}
