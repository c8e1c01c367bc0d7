import { nextCut, Run } from './run.ts';
import type { Fact } from './schema.ts';
import type { HashedBatch } from './summary.ts';

type IntervalFact = Fact<'interval'>;
type PositionFact = Fact<'position'>;
export type Observation = IntervalFact | PositionFact;

/** Whose view of which partition a run is. Runs merge only when all of this is equal. */
export type Stream = Pick<
  IntervalFact,
  | 'tier'
  | 'topic'
  | 'partition'
  | 'client'
  | 'principal'
  | 'software'
  | 'group'
  | 'conditional'
  | 'unhashed'
>;

export interface Stretch {
  begin: number;
  end: number;
  /** Left out where the offsets hold no record. */
  batch?: HashedBatch;
  withheld?: number;
  skippedFrom?: number;
}

export interface RecorderOptions {
  now?: () => number;
  /** The most observations to hold. Beyond it they are dropped, and `drain` says so. */
  capacity?: number;
  /** A run has reached the grid, and need not wait for the timer. */
  onFull?: () => void;
}

interface OpenRun {
  stream: Stream;
  run: Run;
  time: number;
  withheld: number;
  skippedFrom: number | undefined;
}

const OFFSETS_PER_POSITION = 64;

/** Gathers what one reporter sees between two flushes, in bounded memory. */
export class Recorder {
  readonly #now: () => number;
  readonly #capacity: number;
  readonly #onFull: (() => void) | undefined;
  readonly #runs = new Map<string, OpenRun>();
  readonly #positions = new Map<string, PositionFact>();
  #closed: Observation[] = [];
  #dropped = 0;

  constructor({ now = Date.now, capacity = 100_000, onFull }: RecorderOptions = {}) {
    this.#now = now;
    this.#capacity = capacity;
    this.#onFull = onFull;
  }

  /** `grid` is the policy's `reportEvery.offsets`: runs end at its multiples. */
  cover(stream: Stream, stretch: Stretch, grid: number): void {
    const { end, batch, skippedFrom } = stretch;
    const key = streamKey(stream);
    let open = this.#runs.get(key);
    if (open && open.run.end !== stretch.begin) {
      this.#close(key, open);
      open = undefined;
    }
    for (let at = stretch.begin; at < end;) {
      const first = at === stretch.begin;
      if (!open) {
        if (!this.#admit()) return;
        const [run, time] = [new Run(at), this.#now()];
        open = { stream, run, time, withheld: 0, skippedFrom: first ? skippedFrom : undefined };
        this.#runs.set(key, open);
      }
      if (first) open.withheld += stretch.withheld ?? 0;
      at = nextCut(at, end, grid, batch);
      open.run.extend(at, batch);
      if (at % grid !== 0) continue;
      this.#close(key, open);
      open = undefined;
      this.#onFull?.();
    }
  }

  /** Every distinct offset is kept: the auditor tells a bypass by a commit that nobody saw. */
  position(about: Omit<PositionFact, 'kind' | 'offsets'>, offset: number): void {
    const key = `${about.event} ${streamKey({ ...about, tier: 'consumer' })}`;
    const fact = this.#positions.get(key);
    if (fact?.offsets.at(-1) === offset) return;
    const time = about.time ?? this.#now();
    if (fact && fact.offsets.length < OFFSETS_PER_POSITION) {
      fact.offsets.push(offset);
      (fact.times ??= [fact.time!]).push(time);
      return;
    }
    if (!this.#admit()) return;
    if (fact) this.#closed.push(fact);
    this.#positions.set(key, { kind: 'position', ...about, offsets: [offset], time });
  }

  /** The runs that can grow no further. */
  drainClosed(): Observation[] {
    const closed = this.#closed;
    this.#closed = [];
    return closed;
  }

  drain(): { observations: Observation[]; dropped: number } {
    for (const [key, open] of this.#runs) this.#close(key, open);
    const observations = this.drainClosed().concat([...this.#positions.values()]);
    const dropped = this.#dropped;
    this.#positions.clear();
    this.#dropped = 0;
    return { observations, dropped };
  }

  #admit(): boolean {
    if (this.#closed.length + this.#runs.size + this.#positions.size < this.#capacity) return true;
    this.#dropped++;
    return false;
  }

  #close(key: string, { stream, run, time, withheld, skippedFrom }: OpenRun): void {
    this.#runs.delete(key);
    this.#closed.push({
      kind: 'interval',
      ...stream,
      time,
      offset_begin: run.begin,
      offset_end: run.end,
      ...run.totals(),
      parts: run.parts.length > 1 ? run.parts : undefined,
      withheld: withheld || undefined,
      skipped_from: skippedFrom,
    });
  }
}

/** Lengths keep names with any characters apart. */
function streamKey(stream: Stream): string {
  const { tier, topic, partition, client, principal = '', software = '', group = '' } = stream;
  const flags = `${stream.conditional ? 't' : ''}${stream.unhashed ? 'u' : ''}`;
  const lengths = `${client.length} ${principal.length} ${software.length}`;
  return `${tier} ${flags} ${topic} ${partition} ${lengths} ${client}${principal}${software}${group}`;
}

/** All that can be said of an observation that may be about either of two topics of one name. */
export function inDoubt(observation: Observation, topic_id: string | undefined): Observation[] {
  if (observation.kind === 'position') {
    // A commit of no offset still says that the client belongs to the group.
    const tie = observation.event !== 'midstream' && {
      event: 'commit' as const,
      offsets: [-1],
      times: undefined,
    };
    return [{ ...observation, topic_id, ...tie }];
  }
  if (observation.tier !== 'consumer') return [];
  const { topic, partition, client, principal, software, time, offset_end } = observation;
  const about = { topic, topic_id, partition, client, principal, software, time };
  return [{ kind: 'position', event: 'midstream', ...about, group: '', offsets: [offset_end] }];
}
