import type { StoredRecord } from '@kafka-gatekeeper/wire';
import { z } from 'zod';
import type { History } from '../ledger/state.ts';
import { FINDING_VERSION, type Shard } from '../state/shard.ts';
import { readSnapshot, type Snapshots } from '../state/snapshot.ts';
import { findingsOf, isShown, viewOf } from './of-history.ts';
import { finding, type Finding, type PartitionView } from './schemas.ts';

const MOST_CLOSED_FINDINGS = 5000;
const storedFinding = finding.extend({ version: z.literal(FINDING_VERSION) });

interface Share {
  /** What it was made from. */
  source: unknown;
  revision: number;
  partitions: PartitionView[];
  findings: Finding[];
}

/** This replica's own ledgers as they stand, and the others' as last stored. */
export class WholeView {
  stateLoaded = false;
  readonly #shards: number;
  readonly #snapshots: Snapshots;
  readonly #owned: ReadonlyMap<number, Shard>;
  readonly #shares: (Share | undefined)[] = [];
  readonly #closed = new Map<string, Finding>();

  constructor(shards: number, snapshots: Snapshots, owned: ReadonlyMap<number, Shard>) {
    this.#shards = shards;
    this.#snapshots = snapshots;
    this.#owned = owned;
  }

  /** Null until every shard has had a round. */
  get updatedAt(): number | null {
    const times = Array.from({ length: this.#shards }, (_, shard) => {
      return (this.#owned.get(shard)?.ledger ?? this.#snapshots.of(shard))?.time ?? null;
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

  /** Open findings come from the ledgers. The findings topic adds those that they have let go. */
  addStoredFinding({ value }: StoredRecord): void {
    let stored: Finding;
    try {
      stored = finding.parse(storedFinding.parse(JSON.parse(String(value))));
    } catch {
      return;
    }
    this.#closed.delete(stored.id);
    if (stored.state !== 'open') this.#closed.set(stored.id, stored);
    if (this.#closed.size > MOST_CLOSED_FINDINGS)
      this.#closed.delete(this.#closed.keys().next().value!);
  }

  /** Built when asked for, so that an idle replica unpacks no snapshot. */
  #currentShares(): Share[] {
    return Array.from({ length: this.#shards }, (_, shard) => {
      const [live, snapshot] = [this.#owned.get(shard), this.#snapshots.of(shard)];
      const [source, revision] = [live ?? snapshot, live?.revision ?? 0];
      let share = this.#shares[shard];
      if (share && share.source === source && share.revision === revision) return share;
      share = this.#shares[shard] = { source, revision, partitions: [], findings: [] };
      if (live) fill(share, live.ledger.histories(), live.ledger.clock);
      else if (snapshot) {
        const { head, histories } = readSnapshot(snapshot);
        fill(share, histories, head.reporters.clock);
      }
      return share;
    });
  }
}

function fill(share: Share, histories: Iterable<History>, clock: number): void {
  for (const history of histories) {
    if (!isShown(history)) continue;
    share.partitions.push(viewOf(history, clock));
    share.findings.push(...findingsOf(history));
  }
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
