/** Reads the partitions of a search side by side, merged by time, until a bound is reached. */
import type { KafkaClient, PartitionRange } from '@kafka-gatekeeper/kafka';
import type { RecordView } from '@kafka-gatekeeper/serde';
import type { Progress } from '../source/source.ts';
import { readPartition, type LogRecord } from './partition-reader.ts';
import { makePlan, offsetsIn, readCursor, writeCursor, type Extent } from './plan.ts';
import type { SearchRequest } from './request.ts';
import type { SearchSummary } from './schemas.ts';
import { placeInLog, STOPPED, type RecordName, type Search } from './search.ts';

/** The partitions of a pass share this many bytes of fetched batches. */
const BUFFER_BYTES = 32 << 20;
const MAX_FETCH_BYTES = 1 << 20;

export interface Visitor {
  /** What to try the filter on. Undefined leaves the record out. */
  viewOf(record: LogRecord): RecordView | undefined;
  /** By default it is the record's own partition and offset. */
  placeOf?(record: LogRecord): RecordName;
  onMatch(record: LogRecord, view: RecordView): void | Promise<void>;
}

/** One range, which shrinks as its records are taken. */
class Lane {
  readonly unread: { -readonly [Key in keyof PartitionRange]: PartitionRange[Key] };
  readonly #batches: AsyncGenerator<LogRecord[]>;
  readonly #newestFirst: boolean;
  #records: LogRecord[] = [];
  #position = 0;

  constructor(kafka: KafkaClient, range: PartitionRange, newestFirst: boolean, lanes: number) {
    const maxBytes = Math.min(Math.ceil(BUFFER_BYTES / lanes), MAX_FETCH_BYTES);
    this.unread = { ...range };
    this.#newestFirst = newestFirst;
    this.#batches = readPartition(kafka, range, { newestFirst, maxBytes });
  }

  /** The next record. If there is none, call `refill`. */
  get head(): LogRecord | undefined {
    return this.#records[this.#position];
  }

  async refill(): Promise<void> {
    const next = await this.#batches.next();
    this.#records = next.done ? [] : next.value;
    this.#position = 0;
    if (next.done) this.unread.begin = this.unread.end;
  }

  advance(): void {
    const { offset } = this.#records[this.#position++]!;
    if (this.#newestFirst) this.unread.end = offset;
    else this.unread.begin = offset + 1;
  }

  comesBefore(other: Lane): boolean {
    const later = this.head!.view.timestamp - other.head!.view.timestamp;
    return this.#newestFirst ? later > 0 : later < 0;
  }
}

export async function scan(
  kafka: KafkaClient,
  request: SearchRequest,
  extent: Extent,
  search: Search,
  visitor: Visitor,
): Promise<SearchSummary> {
  const { cursor, order, since = -Infinity, until = Infinity } = request;
  const addGap = (note: string): void => search.addGap(note);
  const plan =
    cursor === undefined
      ? await search.wait(makePlan(kafka, request, extent, addGap))
      : readCursor(cursor, extent, request, addGap);
  if (plan === STOPPED) return search.summary(false);
  const passes = plan.map((ranges) =>
    ranges.map((range) => new Lane(kafka, range, order === 'newest', ranges.length)),
  );
  const unread = (): PartitionRange[][] => passes.map((lanes) => lanes.map((lane) => lane.unread));
  const total = offsetsIn(plan);
  const progress = (): Progress => ({ done: total - offsetsIn(unread()), total });

  async function readPass(all: Lane[]): Promise<void> {
    if ((await search.wait(Promise.all(all.map((lane) => lane.refill())))) === STOPPED) return;
    let lanes = all.filter(({ head }) => head);
    while (lanes.length > 0 && !search.stoppedBy) {
      const lane = lanes.reduce((first, each) => (each.comesBefore(first) ? each : first));
      const record = lane.head!;
      const view = visitor.viewOf(record);
      const isWanted = view && view.timestamp >= since && view.timestamp < until;
      const pause = search.prepare(view ?? record.view, progress);
      if (pause && (await pause) === STOPPED) return;
      search.countRead(record.view);
      const placeOf = (): RecordName => visitor.placeOf?.(record) ?? placeInLog(record);
      if (isWanted && search.test(view, placeOf)) await visitor.onMatch(record, view);
      lane.advance();
      if (lane.head) continue;
      if ((await search.wait(lane.refill())) === STOPPED) return;
      lanes = lanes.filter(({ head }) => head);
    }
  }

  for (const lanes of passes) if (!search.stoppedBy) await readPass(lanes);
  if (offsetsIn(unread()) === 0) return search.summary(true);
  return search.summary(false, writeCursor(unread(), extent, request));
}
