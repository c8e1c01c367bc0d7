/**
 * The compacted state topic. A large snapshot takes several records, so a shard's snapshots
 * alternate between two sets of keys: one that is cut short leaves the one before it whole.
 *
 * A snapshot holds a position in one report topic. When that topic is made again, or gets more
 * partitions, a new generation begins. It has keys of its own, so the earlier generation stays
 * whole until every shard has taken over its part.
 */
import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { reportKey, reportPartition } from '@kafka-gatekeeper/audit';
import type { ExistingTopic } from '@kafka-gatekeeper/kafka';
import type { NewRecord, StoredRecord } from '@kafka-gatekeeper/wire';
import { z } from 'zod';
import {
  DamagedSnapshot,
  decodeSnapshot,
  SNAPSHOT_VERSION,
  type Contents,
  type Encoded,
} from '@kafka-gatekeeper/stored/snapshot';

const LABEL_HEADER = 'snapshot';

/** All that a label of any later version is sure to have. */
const versioned = z.object({ version: z.int().min(1) });

const labelV1 = z.object({
  version: z.literal(1),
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

const labelV2 = labelV1.extend({
  version: z.literal(2),
  shards: z.int().min(1),
  generation: z.int().min(1),
});

const label = z.discriminatedUnion('version', [labelV1, labelV2]);
type Label = z.infer<typeof label>;

export interface Snapshot extends Encoded, Pick<Label, 'id' | 'shard' | 'slot' | 'time'> {
  readonly chunks: Buffer[];
}

interface Generation {
  /** All snapshots of version 1 count as generation 0. */
  readonly number: number;
  readonly source: string;
  /** Version 1 did not store it. */
  readonly shards: number | undefined;
  /** The last two whole snapshots of each shard, newest first. */
  readonly whole: Map<number, Snapshot[]>;
  readonly keys: Set<string>;
}

/** What a shard is made from. */
export type Stored =
  /** Its own snapshot, from which it reads on. */
  | { own: Contents }
  /** Its partitions in earlier generations' snapshots, and where its unread reports begin. */
  | { earlier: Contents[]; next: number };

interface Part {
  readonly snapshot: Snapshot;
  readonly generation: Generation;
  /** Where one of these has a snapshot for a partition, that one counts. */
  readonly newer: readonly Generation[];
}

export interface SnapshotWatcher {
  /** A later release wrote it. Going on without it would lose the verdicts that only it holds. */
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

  /** The snapshots that `open` would read now. */
  of(shard: number): Snapshot[] {
    return this.#partsOf(shard).map(({ snapshot }) => snapshot);
  }

  /** The slot that does not hold the shard's last snapshot. */
  freeSlot(shard: number): number {
    return 1 - (this.#current?.whole.get(shard)?.[0]?.slot ?? 0);
  }

  /** Gives `read` the newest that is stored. A snapshot that proves damaged is given up. */
  open<Result>(shard: number, read: (stored: Stored) => Result): Result | undefined {
    for (let parts; (parts = this.#partsOf(shard)).length > 0;) {
      try {
        return read(this.#decode(shard, parts));
      } catch (error) {
        if (!(error instanceof DamagedSnapshot)) throw error;
        const { snapshot, generation } = parts.find((it) => it.snapshot === error.snapshot)!;
        generation.whole.get(snapshot.shard)!.shift();
        this.#watcher?.onDamaged(`report partition ${snapshot.shard}: ${error.message}`);
      }
    }
    return undefined;
  }

  /** The records that store a snapshot in the current generation. */
  recordsOf(
    { version, chunks }: Encoded,
    place: Pick<Snapshot, 'shard' | 'slot' | 'time'>,
  ): NewRecord[] {
    const [source, shards] = [this.#source, this.#shards];
    const numbers = this.#generations.values().map(({ number }) => number);
    const generation = this.#current?.number ?? Math.max(0, ...numbers) + 1;
    const shared = { version, id: randomUUID(), source, shards, generation, ...place };
    return chunks.map((value, index) => {
      const own = JSON.stringify({ ...shared, index, total: chunks.length, crc32: crc32(value) });
      const key = Buffer.from(`${nameOf(source, shards)}/${place.shard}/${place.slot}/${index}`);
      return { key, value, headers: [{ key: LABEL_HEADER, value: Buffer.from(own) }] };
    });
  }

  /**
   * Deletes the earlier generations, once every shard has two snapshots in this one. What version 1
   * stored for this report topic stays, so that going back to that release loses nothing.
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
    const own = this.#readLabel(headers.find((header) => header.key === LABEL_HEADER)?.value);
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

  #generationOf(own: Label): Generation {
    const { source } = own;
    const name = own.version === 1 ? VERSION_1 : nameOf(source, own.shards);
    const known = this.#generations.get(name);
    // Version 1 started anew with each report topic, under the same keys.
    if (known?.source === source) return known;
    const [number, shards] = own.version === 1 ? [0] : [own.generation, own.shards];
    const generation = { number, source, shards, whole: new Map(), keys: new Set(known?.keys) };
    this.#generations.set(name, generation);
    return generation;
  }

  /** A replica that has not noticed the new report topic yet goes on showing what it has. */
  #forget(key: string): void {
    for (const [name, generation] of this.#generations) {
      if (!generation.keys.delete(key) || generation.keys.size > 0) continue;
      if (generation !== this.#current) this.#generations.delete(name);
    }
  }

  /** A later generation is left out: it shows that this replica is about to start over. */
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

  /** A generation may have ended before all its shards had a snapshot. Then the one before counts. */
  #partsOf(shard: number): Part[] {
    const parts: Part[] = [];
    const newer: Generation[] = [];
    for (const generation of this.#newestFirst()) {
      const sameShares = generation.shards === this.#shards || this.#isOfThisTopic(generation);
      const found = [...generation.whole.values()]
        .flatMap((kept) => kept.slice(0, 1))
        .filter((snapshot) => !sameShares || snapshot.shard === shard);
      parts.push(...found.map((snapshot) => ({ snapshot, generation, newer: [...newer] })));
      if (found.length === (sameShares ? 1 : generation.shards)) break;
      newer.push(generation);
    }
    return parts;
  }

  #decode(shard: number, parts: Part[]): Stored {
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
    // A topic that has only gained partitions still holds the reports that were read.
    const read = parts.findIndex(
      ({ snapshot, generation }) => generation.source === this.#source && snapshot.shard === shard,
    );
    return { earlier, next: earlier[read]?.head.next ?? 0 };
  }

  #readLabel(bytes: Buffer | null | undefined): Label | undefined {
    try {
      const stored: unknown = JSON.parse(String(bytes));
      const { version } = versioned.parse(stored);
      if (version <= SNAPSHOT_VERSION) return label.parse(stored);
      this.#watcher?.onNewer(version, SNAPSHOT_VERSION);
    } catch {
      this.#watcher?.onDamaged(`the header "${LABEL_HEADER}" is missing or not valid`);
    }
    return undefined;
  }
}
