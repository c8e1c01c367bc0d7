/** What one connection has produced since the last flush. */
import { HashedBatch, type Digests, type ProducedFact, type Run } from '@kafka-gatekeeper/audit';
import type { Note, ProducedNote } from './notes.ts';
import { hashInto, joinLast, reachesGrid } from './runs.ts';
import type { ConnectionScope } from './shared.ts';
import { topicOf } from './topics.ts';

/** A range of quarantined records may be this many times shorter than the run before it. */
const RUN_PER_RANGE = 16;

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
  readonly origin?: ProducedFact['origin'];
  /** The indexes of the records that were marked as quarantined, in order. */
  readonly quarantined?: readonly number[];
}

export class Produced {
  readonly #scope: ConnectionScope;
  #notes = new Map<string, ProducedNote>();

  constructor(scope: ConnectionScope) {
    this.#scope = scope;
  }

  add(stored: StoredBatch): void {
    const { shared, source, extras } = this.#scope;
    const { partition, baseOffset, origin, conditional = false, leaderOnly = false } = stored;
    const topic = topicOf(stored.topic);
    const grid = shared.topics.watchOf(topic)?.grid;
    if (grid === undefined || partition < 0 || baseOffset < 0) return;
    const batch = new HashedBatch(stored.digests, baseOffset);
    const end = baseOffset + batch.count;
    if (!Number.isSafeInteger(end)) return;
    const runs: Run[] = [];
    hashInto(runs, baseOffset, end, grid, batch);

    const key = `${partition} ${conditional} ${leaderOnly} ${origin} ${topic.key}`;
    const kind = 'produced';
    const note = this.#notes.get(key) ?? {
      kind,
      source,
      topic,
      partition,
      conditional,
      leaderOnly,
      origin,
      runs: [],
    };
    for (const run of runs) {
      if (reachesGrid(run, grid)) shared.flushEarly();
      const isJoined = joinLast(note.runs, run, grid, extras.isUnderHalfFull);
      if (!isJoined && !extras.takeUntilFlush(1)) continue;
      if (!isJoined) note.runs.push(run);
      for (const index of stored.quarantined ?? []) {
        const offset = baseOffset + index;
        if (run.begin <= offset && offset < run.end) addQuarantined(note, offset);
      }
      if (isJoined || note.runs.length > 1) continue;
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

/**
 * Notes a quarantined record of the note's last run. Ranges get wider as the run grows, so that a
 * flood of bad records makes only a few of them.
 */
function addQuarantined(note: ProducedNote, offset: number): void {
  const run = note.runs.at(-1)!;
  note.quarantined ??= new Map();
  const ranges = note.quarantined.get(run) ?? [];
  note.quarantined.set(run, ranges);
  const last = ranges.at(-1);
  const isNear = last && (offset - last[0]) * RUN_PER_RANGE <= offset - run.begin;
  if (isNear) ranges[ranges.length - 1] = [last[0], offset + 1, last[2] + 1];
  else ranges.push([offset, offset + 1, 1]);
}
