/** Stores one reader's state and view, and applies the acknowledgements that are meant for it. */
import type { SeriesView } from '@kafka-gatekeeper/monitors/view';
import { seriesKey } from '../series.ts';
import type { SharedState } from '../shared-state.ts';
import type { TopicReader } from './topic-reader.ts';

/** Whoever loads an older state reads the log again from its offsets, so nothing is lost. */
const STATE_EVERY_MS = 30_000;
/** A view is also stored as soon as a series changes its state. */
const VIEW_EVERY_MS = 10_000;
/** Other replicas call a topic `behind` if its stored view is older than this. */
export const VIEW_STALE_MS = 60_000;

export class TopicSaver {
  /** Whether the last attempt to store has failed. */
  failing = false;
  readonly #reader: TopicReader;
  /** The acknowledgements that the monitors have been given, and that are not yet seen deleted. */
  #applied = new Set<string>();
  #stateDueAt = 0;
  #viewDueAt = 0;
  #storedStates = '';

  constructor(reader: TopicReader) {
    this.#reader = reader;
  }

  /** Stores what is due, or everything if `last`. */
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

    const time = Date.now();
    const urgent = last || acknowledged.length > 0;
    if (reading && (urgent || time >= this.#stateDueAt)) {
      await shared.saveState(reading.monitors.save(), reading.topicId);
      this.#stateDueAt = Date.now() + STATE_EVERY_MS;
    }
    const series = this.#reader.view(time);
    const states = series && statesOf(series);
    if (series && (urgent || time >= this.#viewDueAt || states !== this.#storedStates)) {
      await shared.saveView(topic, { time, series });
      this.#viewDueAt = Date.now() + VIEW_EVERY_MS;
      this.#storedStates = states!;
    }
    await shared.deleteKeys([...this.#applied]);
  }
}

function statesOf(all: readonly SeriesView[]): string {
  return all.map((series) => seriesKey(series) + series.state).join();
}
