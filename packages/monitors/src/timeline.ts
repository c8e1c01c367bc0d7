/**
 * Tells when a record reached the log. Producers set timestamps, so those prove nothing. But a
 * record was appended between the last mark that lacks its offset and the first that has it, and
 * its timestamp is believed only within that span. Only marks move time forward.
 */
import { Outages } from './outages.ts';
import type { Mark, Place, TimelineState } from './state.ts';
import { clamp } from './time.ts';

const MOST_MARKS = 512;

export interface Arrival extends Place {
  /** The record came between these two times. */
  readonly earliest: number;
  readonly latest: number;
  readonly timestamp: number;
  /** The time in that span that is nearest to the record's timestamp. */
  readonly time: number;
  /** Whether the record was in the log before the monitors first looked at the topic. */
  readonly past: boolean;
}

/** The times of the marks on each side of an offset. */
export function spanAround(
  marks: readonly Mark[],
  partition: number,
  offset: number,
): [earliest: number, latest: number] {
  let before = 0;
  let after = marks.length;
  while (after - before > 1) {
    const middle = (before + after) >> 1;
    if ((marks[middle]!.offsets[partition] ?? 0) > offset) after = middle;
    else before = middle;
  }
  return [marks[before]!.time, (marks[after] ?? marks[before]!).time];
}

function lowered({ time, offsets }: Mark, ceiling: readonly number[]): Mark {
  return { time, offsets: offsets.map((offset, at) => Math.min(offset, ceiling[at] ?? offset)) };
}

export class Timeline {
  readonly outages: Outages;
  readonly #origin: number;
  /** How far each partition has ever been read. */
  readonly #positions: number[];
  /** Where reading goes on. After a restart this may be before the position. */
  readonly #cursors: number[];
  #marks: Mark[];

  constructor(from: TimelineState | Mark) {
    const state: TimelineState =
      'marks' in from
        ? from
        : { origin: from.time, positions: from.offsets, marks: [from], outages: [] };
    this.outages = new Outages(state.outages);
    this.#origin = state.origin;
    this.#positions = [...state.positions];
    this.#cursors = [...state.positions];
    this.#marks = [...state.marks];
  }

  get marks(): readonly Mark[] {
    return this.#marks;
  }

  get positions(): readonly number[] {
    return this.#positions;
  }

  get readUpTo(): number {
    return this.#marks[0]!.time;
  }

  get newest(): number {
    return this.#marks.at(-1)!.time;
  }

  /** The time since which no record has been read. A new monitor sees everything from then on. */
  get startOfUnread(): number {
    const unread = ({ offsets }: Mark): boolean =>
      this.#positions.every((position, at) => position <= (offsets[at] ?? 0));
    return this.#marks.find(unread)?.time ?? this.newest;
  }

  nextOffset(partition: number): number {
    return this.#cursors[partition] ?? 0;
  }

  rewind(offsets: readonly number[]): void {
    for (const [partition, cursor] of this.#cursors.entries()) {
      this.#cursors[partition] = Math.min(cursor, offsets[partition] ?? 0);
    }
  }

  arrival(partition: number, offset: number, timestamp: number): Arrival {
    const [earliest, latest] = spanAround(this.#marks, partition, offset);
    // A window ends just before its end time, and so does the span before a mark.
    const time = clamp(timestamp, earliest, latest - 1);
    const past = earliest === this.#origin;
    return { partition, offset, earliest, latest, timestamp, time, past };
  }

  mark({ time, offsets }: Mark): void {
    // A partition that has shrunk would never be read up to an older mark.
    const shrunk = this.#marks.at(-1)!.offsets.some((end, at) => end > (offsets[at] ?? end));
    if (shrunk) this.#marks = this.#marks.map((mark) => lowered(mark, offsets));
    this.#marks.push({ time: Math.max(time, this.newest), offsets: [...offsets] });
    this.#grow(offsets.length);
    if (this.#marks.length > MOST_MARKS) this.#dropClosestMark();
  }

  readTo(partition: number, offset: number): void {
    this.#grow(partition + 1);
    this.#cursors[partition] = Math.max(this.#cursors[partition]!, offset);
    this.#positions[partition] = Math.max(this.#positions[partition]!, offset);
  }

  /** Goes past deleted records. What they would have shown is unknown, as in an outage. */
  skipForward(partition: number, offset: number): void {
    const position = this.#positions[partition] ?? 0;
    if (offset > position) {
      const [from] = spanAround(this.#marks, partition, position);
      const [, to] = spanAround(this.#marks, partition, offset - 1);
      this.outages.add(from, to);
    }
    this.readTo(partition, offset);
  }

  truncate(partition: number, offset: number): void {
    this.#cursors[partition] = offset;
    this.#positions[partition] = offset;
  }

  /** Moves on by one mark if every partition has been read up to it, and returns that mark. */
  pass(): Mark | undefined {
    const next = this.#marks[1];
    if (!next || next.offsets.some((end, at) => this.nextOffset(at) < end)) return undefined;
    this.#marks.shift();
    return next;
  }

  save(): TimelineState {
    return {
      origin: this.#origin,
      positions: [...this.#positions],
      marks: [...this.#marks],
      outages: this.outages.save(),
    };
  }

  #grow(partitions: number): void {
    while (this.#cursors.length < partitions) {
      this.#cursors.push(0);
      this.#positions.push(0);
    }
  }

  /** Bounds the marks of a reader that is far behind, and keeps them evenly spread. */
  #dropClosestMark(): void {
    const marks = this.#marks;
    const spanWithout = (at: number): number => marks[at + 1]!.time - marks[at - 1]!.time;
    // The first mark ahead stays, because it may end the span of the topic's past.
    let closest = 2;
    for (let at = 3; at < marks.length - 1; at++) {
      if (spanWithout(at) < spanWithout(closest)) closest = at;
    }
    marks.splice(closest, 1);
  }
}
