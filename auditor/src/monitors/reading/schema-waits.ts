/**
 * Decides when a topic's reader waits for a schema. It waits through an outage of the registry. It
 * does not wait through a flood of made-up ids, because the registry is asked about those only slowly.
 * Nor does it wait for ever for one schema that a working registry fails to give.
 */
import type { Place } from '@kafka-gatekeeper/monitors';
import type { Prepare } from '@kafka-gatekeeper/rules';
import type { RecordView, SchemaRegistry } from '@kafka-gatekeeper/serde';
import { waitAtMost } from '@kafka-gatekeeper/service';

/** Topics take turns, so a slower request goes on in the background while the others are read. */
const PATIENCE_MS = 250;
/** A flood is this many unknown ids in one batch, or this many recent batches with a new one. */
const FLOOD = 8;
const RECENT_MS = 60_000;
const MOST_REMEMBERED = 1000;
const LONGEST_WAIT_MS = 300_000;

export type RegistryHealth = Pick<SchemaRegistry, 'status'>;

/** Ends a reader's turn. The next turn goes on from the record that needs the schema. */
export class SchemaNotAtHand extends Error {}

export class SchemaWaits {
  readonly #prepares: readonly Prepare[];
  readonly #registry: RegistryHealth | undefined;
  #fetching: Promise<unknown> | undefined;
  /** The causes given for unknown schemas. Each names its id. */
  readonly #causes = new Set<string>();
  /** The last batches that named a new unknown id, oldest first. */
  readonly #batches = new Map<string, { ids: number; seenAt: number }>();
  /** Since when each partition has waited at one offset, while the registry answered others. */
  readonly #waits = new Map<number, { offset: number; since: number }>();
  /** Why the last record was given up on, and when. */
  #givenUp: { cause: string; at: number } | undefined;

  constructor(prepares: readonly Prepare[], registry: RegistryHealth | undefined) {
    this.#prepares = prepares;
    this.#registry = registry;
  }

  /** Why records are being given up on. Undefined if none was in the last minute. */
  get skipCause(): string | undefined {
    return this.#givenUpWithin(RECENT_MS);
  }

  /** Asks for the schemas that some records name, and waits a moment for them. */
  async fetch(topic: string, records: () => Iterable<RecordView>): Promise<void> {
    if (this.#fetching) return;
    const steps = this.#prepares.flatMap((prepare) => prepare(records(), topic) ?? []);
    if (steps.length === 0) return;
    const all = Promise.all(steps.map((step) => step()));
    this.#fetching = all.finally(() => (this.#fetching = undefined));
    await waitAtMost(PATIENCE_MS, this.#fetching);
  }

  /** Notes that the registry has answered, and has no schema that a record of the batch can use. */
  noteUnknown(batch: string, cause: string): void {
    if (this.#causes.has(cause)) return;
    if (this.#causes.size >= MOST_REMEMBERED) this.#causes.clear();
    this.#causes.add(cause);
    const ids = (this.#batches.get(batch)?.ids ?? 0) + 1;
    this.#batches.set(batch, { ids, seenAt: performance.now() });
    if (this.#batches.size > FLOOD) this.#batches.delete(this.#batches.keys().next().value!);
  }

  /** Whether the ids in the batch that are not at hand are likely to be made up too. */
  isFlooded(batch: string): boolean {
    if ((this.#batches.get(batch)?.ids ?? 0) >= FLOOD) return true;
    const [oldest] = this.#batches.values();
    return this.#batches.size === FLOOD && performance.now() - oldest!.seenAt < RECENT_MS;
  }

  /** Whether to skip a record whose schema did not come. Once one is, so are those that fail alike. */
  givesUp({ partition, offset }: Place, cause: string): boolean {
    if (!this.#registry?.status.isReachable) {
      this.#waits.clear();
      return false;
    }
    const now = performance.now();
    if (this.#waits.get(partition)?.offset !== offset)
      this.#waits.set(partition, { offset, since: now });
    const hasWaited = now - this.#waits.get(partition)!.since >= LONGEST_WAIT_MS;
    if (!hasWaited && this.#givenUpWithin(LONGEST_WAIT_MS) !== cause) return false;
    this.#givenUp = { cause, at: now };
    return true;
  }

  #givenUpWithin(ms: number): string | undefined {
    const last = this.#givenUp;
    return last && performance.now() - last.at < ms ? last.cause : undefined;
  }
}
