import { digestRecords, HashedBatch, type Run } from '@kafka-gatekeeper/audit';
import type { RecordBatch } from '@kafka-gatekeeper/wire';
import { hashInto } from './runs.ts';

/**
 * What one response holds for one partition. Filling it changes nothing else, because a response
 * may be read twice, or never be written.
 */
export class Delivery {
  /** Where its records end. They may have been sent before: the client may keep either copy. */
  end: number;
  /** The log was truncated and written anew, below what the connection had been sent. */
  rewritten = false;
  readonly runs: Run[] = [];
  readonly epochs: [epoch: number, end: number][] = [];
  readonly withheld: [begin: number, end: number][] = [];
  readonly #before: Before | undefined;
  readonly #grid: number;

  /** Without `before`, the offset that the client asked for was not seen, and only the end counts. */
  constructor(before: Before | undefined, grid: number) {
    this.#before = before;
    this.#grid = grid;
    this.end = before?.asked ?? 0;
  }

  /** Whether `add` has a use for the batch's uncompressed records. */
  wantsRecords(batch: RecordBatch): boolean {
    if (!this.#before || batch.magic < 2 || batch.isControl) return false;
    return batch.lastOffset >= this.end;
  }

  /** Takes each whole batch in turn. Without `records`, its offsets are sent but not hashed. */
  add(batch: RecordBatch, records?: Buffer, withheld?: readonly number[]): void {
    // An old message's offset is that of the last record in it.
    const end = (batch.magic < 2 ? batch.baseOffset : batch.lastOffset) + 1;
    // A client drops the records below its offset, and a hole below a batch holds nothing.
    const begin = this.end;
    if (end <= begin || !Number.isSafeInteger(end)) return;
    this.end = end;
    if (!this.#before || batch.magic < 2) return;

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
    const before = this.#before;
    if (before?.leaderEpoch === undefined) return false;
    const overlaps = before.asked < before.end && batch.baseOffset < before.end;
    return overlaps && batch.leaderEpoch > before.leaderEpoch;
  }

  #addEpoch(epoch: number, end: number): void {
    const last = this.epochs.at(-1);
    if (last?.[0] === epoch) last[1] = end;
    else if (epoch >= 0) this.epochs.push([epoch, end]);
  }
}

/** The stream as the response finds it. */
interface Before {
  readonly asked: number;
  readonly end: number;
  readonly leaderEpoch: number | undefined;
}

/** Returns whether the range needed an entry of its own. */
export function addRange(ranges: [number, number][], begin: number, end: number): boolean {
  const last = ranges.at(-1);
  if (last?.[1] !== begin) return ranges.push([begin, end]) > 0;
  last[1] = end;
  return false;
}
