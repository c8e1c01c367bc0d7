/**
 * Records the offsets that ListOffsets returns on one connection. A consumer whose group has no
 * committed offset starts reading at such an offset.
 */
import { ErrorCode } from '@kafka-gatekeeper/wire';
import {
  reportableOffset,
  type PendingResponse,
  type ListOffsetsRequest,
  type ListOffsetsResponse,
} from './messages.ts';
import type { ListingNote, Note } from './notes.ts';
import type { ConnectionScope } from './shared.ts';
import { topicOf } from './topics.ts';

const EARLIEST = -2n;
/**
 * A connection that sends more ListOffsets requests than this, and never fetches, is taken for a
 * monitoring tool. Its further listings are not reported.
 */
const MAX_WITHOUT_FETCH = 8;

export class Listings {
  hasFetched = false;
  readonly #scope: ConnectionScope;
  #requests = 0;
  #asksForEarliest = false;
  #notes: ListingNote[] = [];

  constructor(scope: ConnectionScope) {
    this.#scope = scope;
  }

  request(
    { topics }: ListOffsetsRequest,
    tick: number,
  ): PendingResponse<ListOffsetsResponse> | undefined {
    const asked = topics.flatMap(({ partitions }) => partitions);
    if (asked.length === 0) return undefined;
    const earliest = asked.every(({ timestamp }) => timestamp === EARLIEST) || undefined;
    this.#asksForEarliest ||= earliest === true;
    // A client that starts at the log's start asks for its end only to measure its lag.
    const measuresLag = this.#asksForEarliest && !earliest;
    const onlyWatches = ++this.#requests > MAX_WITHOUT_FETCH && !this.hasFetched;
    if (measuresLag || onlyWatches) return undefined;
    return { answered: (response) => this.#note(response, { tick, earliest }) };
  }

  cut(notes: Note[]): void {
    for (const note of this.#notes) notes.push(note);
    this.#notes = [];
  }

  /** Discards the unreported listings. The caller releases their memory budget. */
  forgetAll(): void {
    this.#notes = [];
  }

  #note({ topics }: ListOffsetsResponse, asked: Pick<ListingNote, 'tick' | 'earliest'>): void {
    const { shared, source, account } = this.#scope;
    for (const { name, partitions } of topics) {
      const topic = topicOf(name, undefined);
      if (!shared.topics.watchOf(topic)) continue;
      for (const { partitionIndex: partition, errorCode, offset: listed } of partitions) {
        const offset = reportableOffset(listed);
        if (errorCode !== ErrorCode.NONE || partition < 0 || offset < 0) continue;
        if (!account.takeUntilFlush(1)) return;
        this.#notes.push({ kind: 'listing', source, topic, partition, offset, ...asked });
        shared.topics.use(topic, true);
      }
    }
  }
}
