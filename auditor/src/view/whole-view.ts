import { findingsOf, isShown, viewOf, type Partition } from '@kafka-gatekeeper/ledger';
import type { StoredRecord } from '@kafka-gatekeeper/wire';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { FINDING_VERSION } from '../state/shard-store.ts';
import type { Shard } from '../state/shard.ts';
import type { Snapshots, Stored } from '../state/snapshots.ts';
import { jsonOf, whyUnreadable } from '@kafka-gatekeeper/stored';
import { finding, type Finding, type PartitionView } from '@kafka-gatekeeper/ledger/view';

const MOST_CLOSED_FINDINGS = 5000;
/** A large share is costly to build. It is shown for this long a group, whatever has changed. */
const KEEP_MS_PER_GROUP = 0.2;
const storedFinding = finding.extend({ version: z.literal(FINDING_VERSION) });

interface Shown {
  partitions: PartitionView[];
  findings: Finding[];
}

interface Share extends Shown {
  /** Names the revision of the ledger, or the snapshots, that it was made from. */
  source: string;
  keepUntil: number;
}

/** This replica's own ledgers as they stand, and the others' as last stored. */
export class WholeView {
  stateLoaded = false;
  readonly #shards: number;
  readonly #snapshots: Snapshots;
  readonly #owned: ReadonlyMap<number, Shard>;
  /** A share of a live ledger may be collected, as it is large and soon out of date. */
  readonly #shares: (Pick<WeakRef<Share>, 'deref'> | undefined)[] = [];
  readonly #closed = new LRUCache<string, Finding>({ max: MOST_CLOSED_FINDINGS });

  constructor(shards: number, snapshots: Snapshots, owned: ReadonlyMap<number, Shard>) {
    this.#shards = shards;
    this.#snapshots = snapshots;
    this.#owned = owned;
  }

  /** Null until every shard has had a round. */
  get updatedAt(): number | null {
    const times = Array.from({ length: this.#shards }, (_, shard) => {
      return (this.#owned.get(shard)?.ledger ?? this.#snapshots.of(shard)[0])?.time ?? null;
    });
    return this.stateLoaded && !times.includes(null) ? Math.min(...(times as number[])) : null;
  }

  partitions(): PartitionView[] {
    return this.#currentShares()
      .flatMap(({ partitions }) => partitions)
      .sort(
        (a, b) => compare(a.topic, b.topic) || a.partition - b.partition || +a.deleted - +b.deleted,
      );
  }

  findings(): Finding[] {
    const byId = new Map(this.#closed);
    for (const { findings } of this.#currentShares())
      for (const it of findings) byId.set(it.id, it);
    return [...byId.values()].sort((a, b) => b.foundAt - a.foundAt || compare(a.id, b.id));
  }

  /**
   * Open findings come from the ledgers. The findings topic adds those that they have let go.
   * Returns why a record cannot be read, if it cannot.
   */
  addStoredFinding(record: StoredRecord): string | undefined {
    if (record.value === null) return undefined;
    const { data } = storedFinding.safeParse(jsonOf(record));
    if (!data) return whyUnreadable(record, FINDING_VERSION);
    this.addFinding(finding.parse(data));
    return undefined;
  }

  /** A ledger lets a finding go as it resolves, which is before the findings topic has it. */
  addFinding(changed: Finding): void {
    // The topic may still be on its way to a state that a ledger has already shown.
    if (this.#closed.peek(changed.id)?.state === 'resolved' && changed.state !== 'resolved') return;
    if (changed.state === 'open') this.#closed.delete(changed.id);
    else this.#closed.set(changed.id, changed);
  }

  /** Built when asked for, so that an idle replica unpacks no snapshot. */
  #currentShares(): Share[] {
    return Array.from({ length: this.#shards }, (_, shard) => this.#shareOf(shard));
  }

  #shareOf(shard: number): Share {
    const live = this.#owned.get(shard);
    const storedIds = this.#snapshots.of(shard).map(({ id }) => id);
    const source = live?.ledger ? live.revisionId : storedIds.join();
    const now = performance.now();
    const known = this.#shares[shard]?.deref();
    if (known && (known.source === source || now < known.keepUntil)) return known;

    const shown = live?.ledger
      ? shownOf(live.ledger.partitions())
      : this.#snapshots.open(shard, (stored) => shownOf(partitionsOf(stored)));
    const groups = shown?.partitions.reduce((sum, it) => sum + it.groups.length, 0) ?? 0;
    const keepUntil = this.stateLoaded ? now + KEEP_MS_PER_GROUP * groups : 0;
    const share = { source, keepUntil, partitions: [], findings: [], ...shown };
    this.#shares[shard] = live?.ledger ? new WeakRef(share) : { deref: () => share };
    return share;
  }
}

function* partitionsOf(stored: Stored): Generator<Partition> {
  for (const { partitions } of 'own' in stored ? [stored.own] : stored.earlier) yield* partitions;
}

function shownOf(all: Iterable<Partition>): Shown {
  const shown: Shown = { partitions: [], findings: [] };
  for (const partition of all) {
    if (!isShown(partition)) continue;
    shown.partitions.push(viewOf(partition));
    shown.findings.push(...findingsOf(partition));
  }
  return shown;
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
