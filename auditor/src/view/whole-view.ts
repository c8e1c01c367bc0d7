import type { StoredRecord } from '@kafka-gatekeeper/wire';
import { z } from 'zod';
import type { Partition } from '@kafka-gatekeeper/ledger';
import { FINDING_VERSION, type Shard } from '../state/shard.ts';
import { readSnapshot, type Snapshots } from '../state/snapshot.ts';
import { jsonOf, whyUnreadable } from '../state/stored-json.ts';
import { findingsOf, isShown, viewOf } from '@kafka-gatekeeper/ledger';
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

  /**
   * Open findings come from the ledgers. The findings topic adds those that they have let go.
   * Returns why a record cannot be read, if it cannot.
   */
  addStoredFinding(record: StoredRecord): string | undefined {
    if (record.value === null) return undefined;
    const { data } = storedFinding.safeParse(jsonOf(record));
    if (!data) return whyUnreadable(record, FINDING_VERSION);
    const stored = finding.parse(data);
    this.#closed.delete(stored.id);
    if (stored.state !== 'open') this.#closed.set(stored.id, stored);
    if (this.#closed.size > MOST_CLOSED_FINDINGS)
      this.#closed.delete(this.#closed.keys().next().value!);
    return undefined;
  }

  /** Built when asked for, so that an idle replica unpacks no snapshot. */
  #currentShares(): Share[] {
    return Array.from({ length: this.#shards }, (_, shard) => {
      const [live, snapshot] = [this.#owned.get(shard), this.#snapshots.of(shard)];
      const [source, revision] = [live ?? snapshot, live?.revision ?? 0];
      const share = this.#shares[shard];
      if (share && share.source === source && share.revision === revision) return share;
      const shown = live
        ? shownOf(live.ledger.partitions(), live.ledger.clock)
        : this.#snapshots.open(shard, (stored) => {
            const { head, histories } = readSnapshot(stored);
            return shownOf(histories, head.coverage.clock);
          });
      this.#shares[shard] = { source, revision, partitions: [], findings: [], ...shown };
      return this.#shares[shard];
    });
  }
}

function shownOf(
  histories: Iterable<Partition>,
  clock: number,
): Pick<Share, 'partitions' | 'findings'> {
  const partitions: PartitionView[] = [];
  const findings: Finding[] = [];
  for (const history of histories) {
    if (!isShown(history)) continue;
    partitions.push(viewOf(history));
    findings.push(...findingsOf(history));
  }
  return { partitions, findings };
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
