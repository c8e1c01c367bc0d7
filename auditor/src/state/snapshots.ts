/**
 * The ledgers' snapshots, as read from the compacted state topic. A large snapshot takes several
 * records, called chunks. Each shard writes to two sets of keys in turn, called slots, so a write
 * that is interrupted leaves the previous snapshot whole.
 *
 * A snapshot holds an offset in one report topic. When that topic is created again or gains
 * partitions, a new generation of snapshots begins. Each generation has its own keys, so the old
 * one stays whole until every shard has carried its partitions over.
 */
import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { reportKey, reportPartition } from '@kafka-gatekeeper/audit';
import type { ExistingTopic } from '@kafka-gatekeeper/kafka';
import type { NewRecord, StoredRecord } from '@kafka-gatekeeper/wire';
import {
  decodeChunkLabel,
  encodeChunks,
  type ChunkLabel,
} from '@kafka-gatekeeper/stored/audit-state';
import {
  DamagedSnapshot,
  decodeSnapshot,
  SNAPSHOT_VERSION,
  type Contents,
  type Encoded,
} from '@kafka-gatekeeper/stored/snapshot';

export interface Snapshot extends Encoded, Pick<ChunkLabel, 'id' | 'shard' | 'slot' | 'time'> {
  readonly chunks: Buffer[];
}

interface Generation {
  /** Rises with each new generation. Snapshots in format version 1 all count as generation 0. */
  readonly number: number;
  readonly source: string;
  /** The report topic's partition count. Undefined for snapshots in format version 1. */
  readonly shards: number | undefined;
  /** The last two whole snapshots of each shard, newest first. */
  readonly whole: Map<number, Snapshot[]>;
  /** The keys of the generation's records, which are needed to delete it. */
  readonly keys: Set<string>;
}

/** The stored state from which a shard's ledger is built. */
export type ShardSource =
  /** The shard's own snapshot of the current report topic. */
  | { own: Contents }
  /**
   * The shard's audited partitions, taken from snapshots of a report topic that has since been
   * recreated or repartitioned. `next` is the offset of the shard's first unread report.
   */
  | { earlier: Contents[]; next: number };

interface Part {
  readonly snapshot: Snapshot;
  readonly generation: Generation;
  /**
   * The generations after `generation`. If one of them has a snapshot that covers an audited
   * partition, the partition is taken from that snapshot.
   */
  readonly newer: readonly Generation[];
}

export interface SnapshotWatcher {
  /**
   * Called for a snapshot from a later release. Skipping it would lose the verdicts that it holds.
   */
  onNewer(version: number, readable: number): void;
  onDamaged(cause: string): void;
}

const nameOf = (source: string, shards: number): string => `${source}/${shards}`;
const VERSION_1 = 'version 1';

export class Snapshots {
  readonly #source: string;
  readonly #shards: number;
  readonly #watcher: SnapshotWatcher | undefined;
  readonly #generations = new Map<string, Generation>();
  readonly #partial = new Map<string, Snapshot>();

  constructor({ topicId, partitions }: ExistingTopic, watcher?: SnapshotWatcher) {
    this.#source = topicId;
    this.#shards = partitions;
    this.#watcher = watcher;
  }

  get #current(): Generation | undefined {
    return this.#generations.get(nameOf(this.#source, this.#shards));
  }

  /** The snapshots from which `open` would build the shard's state now. */
  of(shard: number): Snapshot[] {
    return this.#partsOf(shard).map(({ snapshot }) => snapshot);
  }

  /** The slot (set of keys, 0 or 1) to write next: the one without the shard's latest snapshot. */
  freeSlot(shard: number): number {
    return 1 - (this.#current?.whole.get(shard)?.[0]?.slot ?? 0);
  }

  /**
   * Calls `read` with the shard's newest stored state. If a snapshot is damaged, the one before it
   * is tried. Returns undefined if no usable snapshot is left.
   */
  open<Result>(shard: number, read: (stored: ShardSource) => Result): Result | undefined {
    for (;;) {
      const parts = this.#partsOf(shard);
      if (parts.length === 0) return undefined;
      try {
        return read(this.#decode(shard, parts));
      } catch (error) {
        if (!(error instanceof DamagedSnapshot)) throw error;
        const { snapshot, generation } = parts.find((it) => it.snapshot === error.snapshot)!;
        generation.whole.get(snapshot.shard)!.shift();
        this.#watcher?.onDamaged(`report partition ${snapshot.shard}: ${error.message}`);
      }
    }
  }

  /** The records that store a snapshot in the current generation. */
  recordsOf(
    { version, chunks }: Encoded,
    place: Pick<Snapshot, 'shard' | 'slot' | 'time'>,
  ): NewRecord[] {
    const source = this.#source;
    const shards = this.#shards;
    const numbers = this.#generations.values().map(({ number }) => number);
    const generation = this.#current?.number ?? Math.max(0, ...numbers) + 1;
    const shared = { version, id: randomUUID(), source, shards, generation, ...place };
    return encodeChunks(chunks, shared);
  }

  /**
   * The tombstones that delete earlier generations, once every shard has two snapshots in the
   * current one. This report topic's snapshots in format version 1 stay, so that a downgrade loses
   * nothing.
   */
  tombstones(): NewRecord[] {
    const doubled = this.#current?.whole.values().filter((kept) => kept.length === 2);
    if ((doubled?.toArray().length ?? 0) < this.#shards) return [];
    return this.#newestFirst()
      .filter((generation) => !this.#isOfThisTopic(generation))
      .flatMap(({ keys }) => [...keys])
      .map((key) => ({ key: Buffer.from(key), value: null }));
  }

  add({ key, value, headers }: Pick<StoredRecord, 'key' | 'value' | 'headers'>): void {
    if (!value) return this.#forget(String(key));
    const own = this.#readLabel(headers);
    if (!own) return;
    const { version, id, source, shard, slot, time, index, total } = own;
    if (own.crc32 !== crc32(value))
      return this.#watcher?.onDamaged(`report partition ${shard}: the checksum is wrong`);
    const { number, whole, keys } = this.#generationOf(own);
    keys.add(String(key));

    const place = `${source}/${number}/${shard}/${slot}`;
    if (index === 0) this.#partial.set(place, { version, id, shard, slot, time, chunks: [] });
    const snapshot = this.#partial.get(place);
    if (snapshot?.id !== id || snapshot.chunks.length !== index) return;
    snapshot.chunks.push(Buffer.from(value));
    if (snapshot.chunks.length < total) return;
    this.#partial.delete(place);
    const before = whole.get(shard)?.[0];
    whole.set(shard, before ? [snapshot, before] : [snapshot]);
  }

  #generationOf(own: ChunkLabel): Generation {
    const { source } = own;
    const name = own.version === 1 ? VERSION_1 : nameOf(source, own.shards);
    const known = this.#generations.get(name);
    // Snapshots in format version 1 use the same keys for every report topic, so a generation for a
    // new topic inherits the keys of the generation that it replaces.
    if (known?.source === source) return known;
    const number = own.version === 1 ? 0 : own.generation;
    const shards = own.version === 1 ? undefined : own.shards;
    const generation = { number, source, shards, whole: new Map(), keys: new Set(known?.keys) };
    this.#generations.set(name, generation);
    return generation;
  }

  /**
   * Applies a tombstone. The current generation is never dropped, so an auditor that has not yet
   * noticed a new report topic keeps showing what it has.
   */
  #forget(key: string): void {
    for (const [name, generation] of this.#generations) {
      if (!generation.keys.delete(key) || generation.keys.size > 0) continue;
      if (generation !== this.#current) this.#generations.delete(name);
    }
  }

  /**
   * The generations, newest first. Any that are later than the current one are left out: they
   * belong to a recreated or repartitioned report topic that this auditor has yet to switch to.
   */
  #newestFirst(): Generation[] {
    const latest = this.#current?.number ?? Infinity;
    const known = [...this.#generations.values()].filter(({ number }) => number <= latest);
    return known.sort((a, b) => b.number - a.number);
  }

  #isOfThisTopic({ source, shards }: Generation): boolean {
    if (source !== this.#source) return false;
    if (shards !== undefined) return shards === this.#shards;
    const all = this.#generations.values();
    return all.every((it) => it.source !== source || (it.shards ?? this.#shards) === this.#shards);
  }

  /**
   * The snapshots that hold a shard's audited partitions. If a generation lacks a snapshot for some
   * of its shards, the generation before it fills the gaps.
   */
  #partsOf(shard: number): Part[] {
    const parts: Part[] = [];
    const newer: Generation[] = [];
    for (const generation of this.#newestFirst()) {
      const sameSharding = generation.shards === this.#shards || this.#isOfThisTopic(generation);
      const found = [...generation.whole.values()]
        .flatMap((kept) => kept.slice(0, 1))
        .filter((snapshot) => !sameSharding || snapshot.shard === shard);
      parts.push(...found.map((snapshot) => ({ snapshot, generation, newer: [...newer] })));
      if (found.length === (sameSharding ? 1 : generation.shards)) break;
      newer.push(generation);
    }
    return parts;
  }

  #decode(shard: number, parts: Part[]): ShardSource {
    const earlier = parts.map(({ snapshot, newer }): Contents => {
      const { head, partitions } = decodeSnapshot(snapshot);
      const wanted = partitions.filter(({ topic, partition }) => {
        const key = reportKey(topic, partition);
        if (reportPartition(key, this.#shards) !== shard) return false;
        return !newer.some(({ whole, shards }) => whole.get(reportPartition(key, shards!))?.[0]);
      });
      return { head, partitions: wanted };
    });
    if (parts.length === 1 && this.#isOfThisTopic(parts[0]!.generation))
      return { own: earlier[0]! };
    // If the report topic has only gained partitions, its old offsets still hold, so reading
    // resumes where the shard's snapshot stopped.
    const read = parts.findIndex(
      ({ snapshot, generation }) => generation.source === this.#source && snapshot.shard === shard,
    );
    return { earlier, next: earlier[read]?.head.next ?? 0 };
  }

  #readLabel(headers: StoredRecord['headers']): ChunkLabel | undefined {
    const decoded = decodeChunkLabel(headers);
    if ('label' in decoded) return decoded.label;
    if ('newerVersion' in decoded) this.#watcher?.onNewer(decoded.newerVersion, SNAPSHOT_VERSION);
    else this.#watcher?.onDamaged(decoded.damage);
    return undefined;
  }
}
