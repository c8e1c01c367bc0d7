/** The failures that single records cause. Each belongs to its record's owner, and lasts a while. */
import { Monitor, MOST_SERIES, plainRow, type Context, type Row } from './monitor.ts';
import type { Incident, Mark, Series } from './state.ts';
import type { OffsetRange } from './view.ts';

const MOST_RANGES = 16;
const INCIDENT_BYTES = 512 + MOST_RANGES * 128;

/** Adds a range to a short list, or widens one that is at most `gap` offsets away. */
export function addRange(ranges: OffsetRange[], range: OffsetRange, gap = 0): void {
  const full = ranges.length >= MOST_RANGES;
  const near = ranges.findLast(
    ({ partition, begin, end }) =>
      partition === range.partition &&
      (full || (range.begin - end <= gap && begin - range.end <= gap)),
  );
  if (near) {
    near.begin = Math.min(near.begin, range.begin);
    near.end = Math.max(near.end, range.end);
  } else if (!full) ranges.push({ ...range });
}

export abstract class IncidentMonitor<S extends Series> extends Monitor<S> {
  /** By owner. Null holds those of the owners for whom no memory was left. */
  protected readonly incidents = new Map<string | null, Incident>();

  constructor(
    context: Context,
    bytes: number,
    saved?: { series: Iterable<S>; incidents: Incident[] },
  ) {
    super(context, bytes, saved?.series);
    for (const incident of saved?.incidents ?? []) {
      incident.owner = this.#placeFor(incident.owner);
      this.incidents.set(incident.owner, incident);
    }
  }

  protected abstract describeIncident(
    incident: Incident,
  ): Pick<Row, 'summary' | 'expected' | 'seen'>;

  override rows(windows: number, only?: string | null): Row[] {
    // While an owner fails a monitor of the whole topic, its row stands in for the topic's.
    const topicFails = !this.context.perOwner && this.incidents.size > 0;
    const everyOwner = only === undefined || (only === null && topicFails);
    const failing: Row[] = [];
    for (const incident of this.incidents.values()) {
      const { owner, since } = incident;
      if (!everyOwner && owner !== only) continue;
      const series = this.series.get(this.keyOf(owner));
      failing.push({
        ...plainRow({ owner, since }, 'failing', ''),
        ...this.describeIncident(incident),
        offsets: structuredClone(incident.offsets),
        windows: series ? this.describe(series, windows).windows : [],
      });
    }
    const hidden = ({ owner, state }: Row): boolean =>
      this.incidents.has(owner) || (topicFails && state !== 'over budget');
    return [...failing, ...super.rows(windows, only).filter((row) => !hidden(row))];
  }

  advance({ time }: Mark): void {
    const { timeline, behindAfterMs, holdMs } = this.context;
    // Nothing fails while the reader is behind, so the time to be noticed starts after that.
    if (timeline.newest - time > behindAfterMs) return;
    for (const [owner, incident] of this.incidents) {
      incident.until ??= timeline.newest + holdMs;
      if (time < incident.until) continue;
      this.#drop(owner);
      const series = this.series.get(this.keyOf(owner));
      if (series) series.since = time;
    }
  }

  override forget(owner: string): void {
    this.#drop(owner);
    super.forget(owner);
  }

  override close(): void {
    for (const owner of this.incidents.keys()) this.#drop(owner);
    super.close();
  }

  protected raise(
    owner: string,
    time: number,
    count: number,
    offsets: readonly OffsetRange[],
  ): Incident {
    const place = this.incidents.has(owner) ? owner : this.#placeFor(owner);
    const fresh = { owner: place, since: time, until: null, count: 0, offsets: [] };
    const incident = this.incidents.get(place) ?? fresh;
    this.incidents.set(place, incident);
    incident.until = null;
    incident.count += count;
    for (const range of offsets) addRange(incident.offsets, range);
    return incident;
  }

  #placeFor(owner: string | null): string | null {
    const room = owner !== null && this.incidents.size < MOST_SERIES;
    return room && this.context.budget.take(INCIDENT_BYTES) ? owner : null;
  }

  #drop(owner: string | null): void {
    if (this.incidents.delete(owner) && owner !== null) this.context.budget.release(INCIDENT_BYTES);
  }
}
