/** Stores one reader's state and view, and applies the acknowledgements that are meant for it. */
import { seriesKey } from '../series.ts';
import type { SharedState } from '../shared-state.ts';
import type { TopicReader } from './topic-reader.ts';

/** Whoever loads an older state reads the log again from its offsets, so nothing is lost. */
const STATE_EVERY_MS = 30_000;
const VIEW_EVERY_MS = 10_000;
/** Other replicas call a topic `behind` if its stored view is older than this. */
export const VIEW_STALE_MS = 60_000;

/** After a write, none follows for this many times as long as it took. So a large state is rare. */
const STATE_REST = 30;
const VIEW_REST = 5;
const LONGEST_REST_PERIODS = 3;

/** A write is due once a period, and sooner if a series has changed its state. */
class Schedule {
  readonly #everyMs: number;
  readonly #rest: number;
  #restUntil = 0;
  #dueAt = 0;
  #written: string | undefined;

  constructor(everyMs: number, rest: number) {
    this.#everyMs = everyMs;
    this.#rest = rest;
  }

  async writeIfDue(states: string, urgent: boolean, write: () => Promise<void>): Promise<void> {
    const began = performance.now();
    const isWanted = began >= this.#dueAt || states !== this.#written;
    if (!urgent && (!isWanted || began < this.#restUntil)) return;
    await write();
    const now = performance.now();
    const longestMs = LONGEST_REST_PERIODS * this.#everyMs;
    this.#restUntil = now + Math.min(this.#rest * (now - began), longestMs);
    this.#dueAt = now + this.#everyMs;
    this.#written = states;
  }
}

export class TopicSaver {
  /** Whether the last attempt to store has failed. */
  failing = false;
  readonly #reader: TopicReader;
  /** The acknowledgements that the monitors have been given, and that are not yet seen deleted. */
  #applied = new Set<string>();
  readonly #state = new Schedule(STATE_EVERY_MS, STATE_REST);
  readonly #view = new Schedule(VIEW_EVERY_MS, VIEW_REST);

  constructor(reader: TopicReader) {
    this.#reader = reader;
  }

  /** Stores what is due, or everything if `last`. The reader must not take a turn meanwhile. */
  async save(shared: SharedState, last = false): Promise<void> {
    try {
      await this.#save(shared, last);
      this.failing = false;
    } catch (error) {
      this.failing = true;
      throw error;
    }
  }

  async #save(shared: SharedState, last: boolean): Promise<void> {
    const { topic, reading } = this.#reader;
    const acknowledged = reading ? shared.acknowledgementsOf(topic) : [];
    for (const [key, { series }] of acknowledged) {
      if (!this.#applied.has(key)) reading!.monitors.acknowledgeGone(series);
    }
    this.#applied = new Set(acknowledged.map(([key]) => key));

    const urgent = last || acknowledged.length > 0;
    const time = Date.now();
    const series = this.#reader.view(time);
    if (!series) return;
    const states = series.map((each) => seriesKey(each) + each.state).join();
    if (reading) {
      await this.#state.writeIfDue(states, urgent, () =>
        shared.saveState(reading.monitors.save(), reading.topicId),
      );
    }
    await this.#view.writeIfDue(states, urgent, () => shared.saveView(topic, { time, series }));
    await shared.deleteKeys([...this.#applied]);
  }
}
