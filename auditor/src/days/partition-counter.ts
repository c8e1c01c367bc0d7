/**
 * Counts a partition's records from the proxies' tallies, and reads the log only where those leave
 * a doubt. It looks at headers, and keeps no content.
 */
import { splitFetched, type FetchedBatches, type FetchedBytes } from '@kafka-gatekeeper/kafka';
import type { PartitionTallies, Tally } from '@kafka-gatekeeper/ledger';
import { overlapping, size, subtract, type Range } from '@kafka-gatekeeper/ledger/ranges';
import type { PartitionView } from '@kafka-gatekeeper/ledger/view';
import {
  isQuarantined,
  REPLAY_HEADER,
  rulesInMark,
  type MarkedRecord,
  type RecordCount,
} from '@kafka-gatekeeper/stored';
import { decompress, RecordCursor, type RecordBatch } from '@kafka-gatekeeper/wire';
import { MAX_BATCH_BYTES } from '../log-reader/partition-checker.ts';
import { CountSheet } from './count-sheet.ts';
import type { Counter } from './record-counts.ts';

/** A fetch for one marker takes `least`, so that it serves several transactions if they are small. */
const FETCH_BYTES = { least: 8 << 10, perOffset: 256, most: 4 << 20 };

/** More than the markers among the tallies that a ledger keeps. */
const FEW_OFFSETS = 1000;

export interface CountedLog {
  /** Fetches as read_committed. Undefined if no more bytes may be read. */
  fetch(offset: number, maxBytes: number): Promise<FetchedBytes | undefined>;
  withheld(): Promise<(record: MarkedRecord) => boolean>;
}

/** Offsets whose tallies touch, so that no transaction marker lies among them. */
interface Stretch extends Range {
  /** None of the offsets below this one belongs to an aborted transaction. */
  readonly firstAborted: number;
}

interface Fetched extends FetchedBatches, Range {
  /** Where the first of the aborted transactions that reach into these offsets began. */
  readonly firstAborted: number;
}

export class PartitionCounter implements Counter {
  readonly #view: PartitionView;
  readonly #tallies: readonly Tally[];
  readonly #reportedBelow: number;
  readonly #log: CountedLog;
  #last: Fetched | undefined;
  #stretch: Stretch | undefined;

  constructor(view: PartitionView, { tallies, reportedBelow }: PartitionTallies, log: CountedLog) {
    this.#view = view;
    this.#tallies = tallies;
    this.#reportedBelow = reportedBelow;
    this.#log = log;
  }

  isCheap(range: Range): boolean {
    return size(subtract([range], this.#tallies)) <= FEW_OFFSETS;
  }

  async count(cuts: readonly number[]): Promise<RecordCount[]> {
    const sheet = new CountSheet(cuts);
    while (!sheet.isFull) {
      const before = sheet.position;
      await this.#step(sheet);
      if (sheet.position === before) break;
    }
    return sheet.counts;
  }

  async #step(sheet: CountSheet): Promise<void> {
    const { position } = sheet;
    const ahead = overlapping(this.#tallies, { begin: position, end: Infinity });
    const [tally] = ahead;
    if (!tally || tally.begin > position) {
      const isAwaitingReports = position >= this.#reportedBelow && !this.#isFetched(position);
      return isAwaitingReports ? undefined : this.#read(sheet, tally?.begin ?? Infinity);
    }

    let end = Math.min(tally.end, sheet.nextCut);
    if (tally.transactional) {
      const stretch = await this.#stretchOf(ahead);
      if (!stretch) return;
      if (stretch.firstAborted <= position) return this.#read(sheet, stretch.end);
      end = Math.min(end, stretch.firstAborted);
    }
    // A tally does not say which of its records are quarantined, so only a clean one can be cut.
    const isWhole = tally.begin === position && tally.end === end;
    if (!isWhole && tally.quarantined > 0) return this.#read(sheet, tally.end);
    sheet.add(end, { records: end - position, quarantined: tally.quarantined });
  }

  /** Counts from the log, up to `limit` or as far as one fetch goes. */
  async #read(sheet: CountSheet, limit: number): Promise<void> {
    const { position } = sheet;
    const { log } = this.#view;
    const end = Math.min(limit, sheet.end);
    if (position < log.begin) return sheet.addExpired(Math.min(end, log.begin));
    const fetched = await this.#fetch(position, end - position);
    for (const batch of fetched?.batches ?? []) {
      if (batch.lastOffset < position) continue;
      sheet.addCompacted(Math.min(batch.baseOffset, end));
      if (sheet.position >= end) return;
      const batchEnd = Math.min(batch.lastOffset + 1, end);
      if (batch.isControl || fetched!.aborted.has(batch)) sheet.addNonRecords(batchEnd);
      else await this.#addRecords(sheet, batch, batchEnd);
    }
  }

  /**
   * The stretch that `ahead` begins with. Undefined while one of its transactions may be open.
   *
   * Each transaction with a record in a stretch has its marker after the stretch. So a
   * read_committed Fetch at the stretch's end lists all of them that were aborted.
   */
  async #stretchOf(ahead: readonly Tally[]): Promise<Stretch | undefined> {
    const { begin } = ahead[0]!;
    const known = this.#stretch;
    if (known && known.begin <= begin && begin < known.end) return known;
    const { end } = ahead.find((tally, index) => ahead[index + 1]?.begin !== tally.end)!;
    const { log } = this.#view;
    const unknown = { begin, end, firstAborted: begin };
    if (end < log.begin) return unknown;
    const fetched = end < log.end ? await this.#fetch(end, 1) : undefined;
    if (!fetched) return undefined;
    const isCompacted = !fetched.batches.some((it) => it.baseOffset <= end && end <= it.lastOffset);
    this.#stretch = isCompacted ? unknown : { begin, end, firstAborted: fetched.firstAborted };
    return this.#stretch;
  }

  #isFetched(offset: number): boolean {
    return this.#last !== undefined && this.#last.begin <= offset && offset < this.#last.end;
  }

  /** Undefined if an open transaction holds the reading back, or no bytes are left. */
  async #fetch(offset: number, offsets: number): Promise<Fetched | undefined> {
    if (this.#isFetched(offset)) return this.#last;
    const { least, perOffset, most } = FETCH_BYTES;
    const bytes = await this.#log.fetch(offset, Math.min(least + perOffset * offsets, most));
    if (!bytes) return undefined;
    const split = splitFetched(this.#view, bytes);
    const end = (split.batches.at(-1)?.lastOffset ?? -1) + 1;
    if (end <= offset) return undefined;
    const firstAborted = bytes.aborted.reduce((low, it) => Math.min(low, it.firstOffset), Infinity);
    this.#last = { ...split, begin: offset, end, firstAborted };
    return this.#last;
  }

  async #addRecords(sheet: CountSheet, batch: RecordBatch, end: number): Promise<void> {
    const { topicId, partition } = this.#view;
    let isWithheld: ((record: MarkedRecord) => boolean) | undefined;
    const payload = decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
    for (const record = new RecordCursor(batch, payload); record.next();) {
      const offset = batch.baseOffset + record.offsetDelta;
      if (offset < sheet.position || offset >= end) continue;
      let quarantined = 0;
      if (isQuarantined(record)) {
        isWithheld ??= await this.#log.withheld();
        const rules = (): string[] => rulesInMark(record);
        quarantined = Number(isWithheld({ topicId, partition, offset, rules }));
      }
      // `replay` writes in transactions. An application may pass its header on to another topic.
      const copies = Number(batch.isTransactional && hasReplayHeader(record));
      sheet.addCompacted(offset);
      sheet.add(offset + 1, { records: 1, quarantined, copies });
    }
    sheet.addCompacted(end);
  }
}

function hasReplayHeader(record: RecordCursor): boolean {
  if (record.end - record.headersStart < REPLAY_HEADER.length) return false;
  return record.headers().some(({ key }) => key === REPLAY_HEADER);
}
