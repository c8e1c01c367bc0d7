/** One search, whatever it reads: it picks records, keeps count, and knows when to stop. */
import { addAbortListener } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createRecordFilter, RuleError, type RecordFilter } from '@kafka-gatekeeper/rules';
import type { RecordView } from '@kafka-gatekeeper/serde';
import { describePlace, type Progress, type TopicPlace } from '../source/source.ts';
import { BadSearch, DEFAULT_BOUNDS, type Bounds, type Query } from './request.ts';
import type { SearchSummary } from './schemas.ts';
import { showRecord } from './show.ts';

/** How long a search may keep the event loop from timers and signals. */
const TURN_MS = 50;

/** How many records without an answer are remembered, so that none is counted twice. */
const MAX_REMEMBERED = 100_000;

/** A record and its dead letters have the same `id`. */
export interface RecordName {
  readonly id: string;
  readonly name: string;
}

export function placeInLog(place: TopicPlace): RecordName {
  const name = describePlace(place);
  return { id: name, name };
}

export const STOPPED = Symbol('stopped');

export class Search {
  readonly #query: Query;
  readonly #bounds: Bounds;
  /** The key's filter comes first, so that the expression cannot fail on records with other keys. */
  readonly #filters: RecordFilter[];
  readonly #interrupt: AbortSignal;
  readonly #counts = { scanned: 0, tested: 0, matched: 0, failed: 0, undecoded: 0 };
  readonly #gaps = new Set<string>();
  #bytes = 0;
  readonly #unanswered = new Set<string>();
  #hasAnswer = false;
  #firstUndecoded: string | undefined;
  #failure: string | undefined;
  #undecodedCause: string | undefined;
  #turnEndsAt = 0;

  constructor(query: Query, recordsAsJson = false) {
    const { topic, key, where = 'true', registry, signal } = query;
    this.#query = query;
    this.#bounds = { ...DEFAULT_BOUNDS, ...query.bounds };
    const timeout = AbortSignal.timeout(this.#bounds.ms);
    this.#interrupt = signal ? AbortSignal.any([signal, timeout]) : timeout;
    // On Node.js, `any` holds its sources weakly, and a timeout with no listener can be collected.
    timeout.addEventListener('abort', () => {});
    const rules = query.rules?.forTopic(topic)?.rules ?? [];
    const ofKey =
      key === undefined ? [] : [`has(kafka.key) && kafka.key == ${JSON.stringify(key)}`];
    try {
      this.#filters = [...ofKey, where].map((condition) =>
        createRecordFilter(condition, topic, rules, { registry, recordsAsJson }),
      );
    } catch (error) {
      throw error instanceof RuleError ? new BadSearch(error.message, { cause: error }) : error;
    }
  }

  /** The bound that has been reached, if any. */
  get stoppedBy(): SearchSummary['stoppedBy'] | undefined {
    if (this.#query.signal?.aborted) return 'cancelled';
    if (this.#counts.matched >= this.#bounds.matches) return 'matches';
    if (this.#counts.scanned >= this.#bounds.records) return 'records';
    if (this.#bytes >= this.#bounds.bytes) return 'bytes';
    return this.#interrupt.aborted ? 'time' : undefined;
  }

  /** Waits for a server, but no longer than the search may last. */
  async wait<T>(work: Promise<T>): Promise<T | typeof STOPPED> {
    const stopped = Promise.withResolvers<typeof STOPPED>();
    using _ = addAbortListener(this.#interrupt, () => stopped.resolve(STOPPED));
    return await Promise.race([work, stopped.promise]);
  }

  /** Call it before `test`, and await what it returns. After `STOPPED` the record counts as unread. */
  prepare(view: RecordView, progress: () => Progress): Promise<unknown> | undefined {
    const fetchSchemas = this.#filters[0]!.prepare?.([view], 'search');
    const steps = [fetchSchemas?.(), this.#query.prepare?.([view]), this.#endTurn(progress)];
    return steps.some(Boolean)
      ? this.wait(Promise.all(steps.filter((step) => step !== undefined)))
      : undefined;
  }

  #endTurn(progress: () => Progress): Promise<void> | undefined {
    if (performance.now() < this.#turnEndsAt) return undefined;
    this.#turnEndsAt = performance.now() + TURN_MS;
    const { scanned, matched } = this.#counts;
    this.#query.onProgress?.({ ...progress(), scanned, matched });
    return nextTurn();
  }

  countRead({ keyLength, valueLength }: RecordView): void {
    this.#counts.scanned++;
    this.#bytes += Math.max(keyLength, 0) + Math.max(valueLength, 0);
  }

  /** A record that the caller may not see leaves no trace here, not even a failure of the filter. */
  test(view: RecordView, placeOf: () => RecordName): boolean {
    if (this.#query.maySee?.(view) === false) return false;
    this.#counts.tested++;
    for (const filter of this.#filters) {
      const result = filter.test(view);
      if (typeof result === 'object') this.#countUnanswered(result, placeOf());
      else if (filter === this.#filters.at(-1)) this.#hasAnswer = true;
      if (result !== true) return false;
    }
    return true;
  }

  #countUnanswered(
    result: { failed: string } | { undecoded: string },
    { id, name }: RecordName,
  ): void {
    const key = `${'failed' in result}/${id}`;
    if (this.#unanswered.has(key)) return;
    if (this.#unanswered.size < MAX_REMEMBERED) this.#unanswered.add(key);
    if ('failed' in result) {
      this.#counts.failed++;
      this.#failure ??= result.failed;
    } else {
      this.#counts.undecoded++;
      this.#undecodedCause ??= result.undecoded;
      this.#firstUndecoded ??= name;
    }
  }

  /** Counts a record as a match, and decodes it. */
  take(view: RecordView): ReturnType<typeof showRecord> {
    this.#counts.matched++;
    return showRecord(view, this.#filters[0]!.decoders, this.#bounds.shownCharacters);
  }

  /** Notes a place where a match could be, and that the search did not see. */
  addGap(note: string): void {
    this.#gaps.add(note);
  }

  summary(isFinished: boolean, cursor?: string): SearchSummary {
    const { matched, failed, undecoded } = this.#counts;
    const gaps = [...this.#gaps];
    if (undecoded > 0) {
      const bound = this.#unanswered.size < MAX_REMEMBERED ? '' : 'Up to ';
      const first = `The first is at ${this.#firstUndecoded}: ${this.#undecodedCause}.`;
      const count = `${bound}${undecoded} of the records could not be decoded`;
      gaps.push(`${count}, and may be matches. ${first}`);
    }
    const doubts = matched === 0 ? this.#filters.at(-1)!.doubts() : [];
    gaps.push(...doubts);
    if (failed > 0 && !this.#hasAnswer && doubts.length === 0)
      gaps.push(`The expression failed on every record that it was tried on: ${this.#failure}.`);
    return {
      ...this.#counts,
      failure: this.#failure,
      undecodedCause: this.#undecodedCause,
      stoppedBy: isFinished ? 'end' : this.stoppedBy!,
      cursor,
      exhaustive: isFinished && gaps.length === 0,
      notes: gaps,
    };
  }
}
