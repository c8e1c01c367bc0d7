/**
 * A ledger as records of the compacted state topic. A large one takes several, so snapshots
 * alternate between two sets of keys: one that is cut short leaves the one before it whole.
 */
import { randomUUID } from 'node:crypto';
import { constants, crc32, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { reportKey, reportPartition } from '@kafka-gatekeeper/audit';
import { messageOf, type NewRecord, type StoredRecord } from '@kafka-gatekeeper/wire';
import { z } from 'zod';
import { Ledger, type LedgerHead } from '@kafka-gatekeeper/ledger';
import { NONE, type Partition } from '@kafka-gatekeeper/ledger';
import { MIGRATIONS, versionAfter, type Migration } from './migrations.ts';

const SNAPSHOT_VERSION = versionAfter(MIGRATIONS);
const LABEL_HEADER = 'snapshot';
const CHUNK_CHARACTERS = 1 << 20;
const FAST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

/** All that a label of any later version is sure to have. */
const versioned = z.object({ version: z.int().min(1) });

const label = versioned.extend({
  id: z.string(),
  /** The id of the report topic. Positions in any other mean nothing. */
  source: z.string(),
  shard: z.int(),
  slot: z.int(),
  time: z.int().nullable(),
  index: z.int().min(0),
  total: z.int().min(1),
  crc32: z.int(),
});

type Label = z.infer<typeof label>;

export interface Snapshot extends Pick<Label, 'id' | 'slot' | 'time'> {
  /** Lines of JSON, compressed: the ledger's head, then its histories. */
  readonly chunks: Buffer[];
  /** What it takes to bring them to the current version. */
  readonly migrations: readonly Migration[];
}

export function encodeSnapshot(ledger: Ledger, source: string, slot: number): NewRecord[] {
  const chunks: Buffer[] = [];
  let text = JSON.stringify(ledger.head());
  for (const history of ledger.partitions()) {
    if (text.length < CHUNK_CHARACTERS) text += '\n';
    else [chunks[chunks.length], text] = [zstdCompressSync(text, FAST), ''];
    text += JSON.stringify(history);
  }
  chunks.push(zstdCompressSync(text, FAST));
  const { shard, time } = ledger;
  const shared = { version: SNAPSHOT_VERSION, id: randomUUID(), source, shard, slot, time };
  return chunks.map((value, index) => {
    const own = JSON.stringify({ ...shared, index, total: chunks.length, crc32: crc32(value) });
    const key = Buffer.from(`${shard}/${slot}/${index}`);
    return { key, value, headers: [{ key: LABEL_HEADER, value: Buffer.from(own) }] };
  });
}

/** The head first, then each history, so that a reader need not hold them all. */
export function readSnapshot({ chunks, migrations }: Snapshot): {
  head: LedgerHead;
  histories: IteratorObject<Partition>;
} {
  const lines = chunks
    .values()
    .flatMap((chunk) => zstdDecompressSync(chunk).toString().split('\n'));
  const parse = (line: string, part: keyof Migration): unknown =>
    migrations.reduce<unknown>((stored, migration) => migration[part](stored), JSON.parse(line));
  const head = parse(lines.next().value!, 'head') as LedgerHead;
  return { head, histories: lines.map((line) => parse(line, 'history') as Partition) };
}

export function restoreLedger(shard: number, shards: number, snapshot: Snapshot): Ledger {
  const { head, histories } = readSnapshot(snapshot);
  const ledger = new Ledger(shard, shards, head);
  for (const history of histories) {
    if (reportPartition(reportKey(history.topic, history.partition), shards) !== shard) continue;
    [history, ...history.groups, ...history.streams].forEach(shareEmptyLists);
    ledger.restore(history);
  }
  return ledger;
}

function shareEmptyLists(holder: object): void {
  for (const [key, value] of Object.entries(holder)) {
    if (Array.isArray(value) && value.length === 0) Reflect.set(holder, key, NONE);
  }
}

export interface SnapshotWatcher {
  /** A later release wrote it. Going on without it would lose the verdicts that only it holds. */
  onNewer(version: number, readable: number): void;
  onDamaged(cause: string): void;
}

/** Puts the state topic's records back together, and keeps each shard's last two whole snapshots. */
export class Snapshots {
  readonly #source: string;
  readonly #watcher: SnapshotWatcher | undefined;
  readonly #migrations: readonly Migration[];
  /** Newest first. */
  readonly #whole = new Map<number, Snapshot[]>();
  readonly #partial = new Map<string, Snapshot>();

  constructor(source: string, watcher?: SnapshotWatcher, migrations = MIGRATIONS) {
    this.#source = source;
    this.#watcher = watcher;
    this.#migrations = migrations;
  }

  of(shard: number): Snapshot | undefined {
    return this.#whole.get(shard)?.[0];
  }

  /** Reads the newest snapshot that `read` can make sense of. One that it cannot is given up. */
  open<Result>(shard: number, read: (snapshot: Snapshot) => Result): Result | undefined {
    const kept = this.#whole.get(shard) ?? [];
    while (kept.length > 0) {
      try {
        return read(kept[0]!);
      } catch (error) {
        kept.shift();
        this.#watcher?.onDamaged(`report partition ${shard}: ${messageOf(error)}`);
      }
    }
    return undefined;
  }

  add({ value, headers }: Pick<StoredRecord, 'value' | 'headers'>): void {
    if (!value) return;
    const own = this.#readLabel(headers.find(({ key }) => key === LABEL_HEADER)?.value);
    if (own?.source !== this.#source) return;
    const { version, id, shard, slot, time, index, total } = own;
    if (own.crc32 !== crc32(value))
      return this.#watcher?.onDamaged(`report partition ${shard}: the checksum is wrong`);
    const place = `${shard}/${slot}`;
    const migrations = this.#migrations.slice(version - 1);
    if (index === 0) this.#partial.set(place, { id, slot, time, chunks: [], migrations });
    const snapshot = this.#partial.get(place);
    if (snapshot?.id !== id || snapshot.chunks.length !== index) return;
    snapshot.chunks.push(Buffer.from(value));
    if (snapshot.chunks.length < total) return;
    this.#partial.delete(place);
    const before = this.of(shard);
    this.#whole.set(shard, before ? [snapshot, before] : [snapshot]);
  }

  #readLabel(bytes: Buffer | null | undefined): Label | undefined {
    const readable = versionAfter(this.#migrations);
    try {
      const stored: unknown = JSON.parse(String(bytes));
      const { version } = versioned.parse(stored);
      if (version <= readable) return label.parse(stored);
      this.#watcher?.onNewer(version, readable);
    } catch {
      this.#watcher?.onDamaged(`the header "${LABEL_HEADER}" is missing or not valid`);
    }
    return undefined;
  }
}
