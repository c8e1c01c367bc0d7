import {
  findingsOf,
  isShown,
  talliesOf,
  viewOf,
  type Partition,
  type PartitionTallies,
} from '@kafka-gatekeeper/ledger';
import type { StoredRecord } from '@kafka-gatekeeper/wire';
import { LRUCache } from 'lru-cache';
import type { Shard } from '../state/shard.ts';
import type { Snapshots, ShardSource } from '../state/snapshots.ts';
import {
  decodeFinding,
  FINDING_VERSION,
  identityOf,
  whyUnreadable,
} from '@kafka-gatekeeper/stored';
import { isBehind, type Finding, type PartitionView } from '@kafka-gatekeeper/ledger/view';

const MOST_CLOSED_FINDINGS = 5000;
/**
 * A shard's view is costly to build, so even an outdated one is reused for this many milliseconds
 * times the number of (partition, group) pairs in it.
 */
const KEEP_MS_PER_GROUP = 0.2;

interface Shown {
  partitions: PartitionView[];
  findings: Finding[];
  tallies: [identity: string, PartitionTallies][];
}

interface ShardView extends Shown {
  /** Identifies the ledger revision, or the snapshots, from which the view was built. */
  source: string;
  keepUntil: number;
}

/** The whole audit: this auditor's own ledgers as they are now, and the other shards' snapshots. */
export class WholeView {
  stateLoaded = false;
  readonly #shards: number;
  readonly #snapshots: Snapshots;
  readonly #owned: ReadonlyMap<number, Shard>;
  /**
   * The cached view of each shard. The view of a ledger that this auditor owns is held weakly,
   * because it is large and soon out of date.
   */
  readonly #shardViews: (Pick<WeakRef<ShardView>, 'deref'> | undefined)[] = [];
  readonly #closed = new LRUCache<string, Finding>({ max: MOST_CLOSED_FINDINGS });

  constructor(shards: number, snapshots: Snapshots, owned: ReadonlyMap<number, Shard>) {
    this.#shards = shards;
    this.#snapshots = snapshots;
    this.#owned = owned;
  }

  /**
   * When the shard that is furthest behind last applied a round of the log reader. Null until every
   * shard has applied one.
   */
  get updatedAt(): number | null {
    if (!this.stateLoaded) return null;
    let oldest = Infinity;
    for (let shard = 0; shard < this.#shards; shard++) {
      const latest = this.#owned.get(shard)?.ledger ?? this.#snapshots.of(shard)[0];
      const time = latest?.time ?? null;
      if (time === null) return null;
      oldest = Math.min(oldest, time);
    }
    return oldest;
  }

  partitions(): PartitionView[] {
    return this.#currentShardViews()
      .flatMap(({ partitions }) => partitions)
      .sort(
        (a, b) => compare(a.topic, b.topic) || a.partition - b.partition || +a.deleted - +b.deleted,
      );
  }

  /** By each partition's `identityOf`. */
  tallies(): Map<string, PartitionTallies> {
    return new Map(this.#currentShardViews().flatMap(({ tallies }) => tallies));
  }

  findings(): Finding[] {
    const byId = new Map(this.#closed);
    for (const { findings } of this.#currentShardViews())
      for (const it of findings) byId.set(it.id, it);
    return [...byId.values()].sort((a, b) => b.foundAt - a.foundAt || compare(a.id, b.id));
  }

  /**
   * Adds a record of the findings topic, which keeps the closed findings that ledgers have dropped.
   * Returns the reason if the record cannot be read.
   */
  addStoredFinding(record: StoredRecord): string | undefined {
    if (record.value === null) return undefined;
    const stored = decodeFinding(record);
    if (!stored) return whyUnreadable(record, FINDING_VERSION);
    this.addFinding(stored);
    return undefined;
  }

  /**
   * Remembers a finding that is closed, or forgets one that is open again. Shards call this
   * directly, because a ledger drops a resolved finding before the findings topic has it.
   */
  addFinding(changed: Finding): void {
    const known = this.#closed.peek(changed.id);
    if (changed.state === 'open' && known?.state !== 'resolved') this.#closed.delete(changed.id);
    // The findings topic lags behind the ledgers, and must not undo a resolution or lose a note.
    else if (!known || !isBehind(changed, known)) this.#closed.set(changed.id, changed);
  }

  closedFinding(id: string): Finding | undefined {
    return this.#closed.peek(id);
  }

  /** Views are built on demand, so an auditor that nobody queries decodes no snapshot. */
  #currentShardViews(): ShardView[] {
    return Array.from({ length: this.#shards }, (_, shard) => this.#viewOfShard(shard));
  }

  #viewOfShard(shard: number): ShardView {
    const live = this.#owned.get(shard);
    const storedIds = this.#snapshots.of(shard).map(({ id }) => id);
    const source = live?.ledger ? live.revisionId : storedIds.join();
    const now = performance.now();
    const known = this.#shardViews[shard]?.deref();
    if (known && (known.source === source || now < known.keepUntil)) return known;

    const shown = live?.ledger
      ? shownOf(live.ledger.partitions())
      : this.#snapshots.open(shard, (stored) => shownOf(partitionsOf(stored)));
    const groups = shown?.partitions.reduce((sum, it) => sum + it.groups.length, 0) ?? 0;
    const keepUntil = this.stateLoaded ? now + KEEP_MS_PER_GROUP * groups : 0;
    const view = { source, keepUntil, partitions: [], findings: [], tallies: [], ...shown };
    this.#shardViews[shard] = live?.ledger ? new WeakRef(view) : { deref: () => view };
    return view;
  }
}

function* partitionsOf(stored: ShardSource): Generator<Partition> {
  for (const { partitions } of 'own' in stored ? [stored.own] : stored.earlier) yield* partitions;
}

function shownOf(all: Iterable<Partition>): Shown {
  const shown: Shown = { partitions: [], findings: [], tallies: [] };
  for (const partition of all) {
    if (!isShown(partition)) continue;
    shown.partitions.push(viewOf(partition));
    shown.tallies.push([identityOf(partition), talliesOf(partition)]);
    shown.findings.push(...findingsOf(partition));
  }
  return shown;
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
