import { digestRecords, HashedBatch, type Run } from '@kafka-gatekeeper/audit';
import type { RecordBatch } from '@kafka-gatekeeper/wire';
import { hashInto } from './runs.ts';

/**
 * What one Fetch response holds for one partition. Filling a delivery does not change the stream,
 * because a response may be read twice, or may never be written to the client.
 */
export class Delivery {
  /**
   * The offset after the response's last record. Records that an earlier response also held are
   * included, because the client may keep either copy.
   */
  end: number;
  /**
   * True if the broker has truncated its log and rewritten offsets that this connection was sent.
   */
  rewritten = false;
  readonly runs: Run[] = [];
  readonly epochs: [epoch: number, end: number][] = [];
  readonly withheld: [begin: number, end: number][] = [];
  readonly #soFar: StreamSoFar | undefined;
  readonly #grid: number;

  /**
   * `soFar` is undefined if the tap has not seen the fetch offset, and then only `end` is tracked.
   * Hashes are split at the multiples of `grid`.
   */
  constructor(soFar: StreamSoFar | undefined, grid: number) {
    this.#soFar = soFar;
    this.#grid = grid;
    this.end = soFar?.asked ?? 0;
  }

  /** Whether `add` has a use for the batch's uncompressed records. */
  wantsRecords(batch: RecordBatch): boolean {
    if (!this.#soFar || batch.magic < 2 || batch.isControl) return false;
    return batch.lastOffset >= this.end;
  }

  /**
   * Adds the response's next whole batch. With no `records`, its offsets count as sent but get no
   * hash.
   */
  add(batch: RecordBatch, records?: Buffer, withheld?: readonly number[]): void {
    // In the message formats before version 2, a compressed message has its last record's offset.
    const end = (batch.magic < 2 ? batch.baseOffset : batch.lastOffset) + 1;
    // The range starts at the fetch offset or the previous batch's end. A client ignores records
    // below its fetch offset, and a gap before a batch holds no record.
    const begin = this.end;
    if (end <= begin || !Number.isSafeInteger(end)) return;
    this.end = end;
    if (!this.#soFar || batch.magic < 2) return;

    this.rewritten ||= this.#rewrites(batch);
    this.#addEpoch(batch.leaderEpoch, end);
    for (const offset of withheld ?? []) {
      if (offset >= begin && offset < end) addRange(this.withheld, offset, offset + 1);
    }
    if (batch.isControl) return hashInto(this.runs, begin, end, this.#grid);
    const digests = records && digestRecords(records, batch.count);
    if (!digests) return;
    hashInto(this.runs, begin, end, this.#grid, new HashedBatch(digests, batch.baseOffset));
  }

  #rewrites(batch: RecordBatch): boolean {
    const soFar = this.#soFar;
    if (soFar?.leaderEpoch === undefined) return false;
    const overlaps = soFar.asked < soFar.end && batch.baseOffset < soFar.end;
    return overlaps && batch.leaderEpoch > soFar.leaderEpoch;
  }

  #addEpoch(epoch: number, end: number): void {
    const last = this.epochs.at(-1);
    if (last?.[0] === epoch) last[1] = end;
    else if (epoch >= 0) this.epochs.push([epoch, end]);
  }
}

/** A stream's fetch offset, end offset and leader epoch at the time when a response arrives. */
interface StreamSoFar {
  readonly asked: number;
  readonly end: number;
  readonly leaderEpoch: number | undefined;
}

/** Adds a range, joined to the last one if they touch. Returns whether the list has grown. */
export function addRange(ranges: [number, number][], begin: number, end: number): boolean {
  const last = ranges.at(-1);
  if (last?.[1] === begin) {
    last[1] = end;
    return false;
  }
  ranges.push([begin, end]);
  return true;
}
