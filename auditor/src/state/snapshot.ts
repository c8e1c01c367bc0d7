/**
 * A ledger as records of the compacted state topic. A large one takes several, so snapshots
 * alternate between two sets of keys: one that is cut short leaves the one before it whole.
 */
import { randomUUID } from 'node:crypto';
import { constants, crc32, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { reportKey, reportPartition } from '@kafka-gatekeeper/audit';
import type { NewRecord, StoredRecord } from '@kafka-gatekeeper/wire';
import { z } from 'zod';
import { Ledger, type LedgerHead } from '../ledger/ledger.ts';
import { NONE, type History } from '../ledger/state.ts';

const SNAPSHOT_VERSION = 1;
const LABEL_HEADER = 'snapshot';
const CHUNK_CHARACTERS = 1 << 20;
const FAST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

const label = z.object({
  version: z.literal(SNAPSHOT_VERSION),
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
}

export function encodeSnapshot(ledger: Ledger, source: string, slot: number): NewRecord[] {
  const chunks: Buffer[] = [];
  let text = JSON.stringify(ledger.head());
  for (const history of ledger.histories()) {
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
export function readSnapshot({ chunks }: Snapshot): {
  head: LedgerHead;
  histories: IteratorObject<History>;
} {
  const lines = chunks
    .values()
    .flatMap((chunk) => zstdDecompressSync(chunk).toString().split('\n'));
  const head = JSON.parse(lines.next().value!) as LedgerHead;
  return { head, histories: lines.map((line) => JSON.parse(line) as History) };
}

export function restoreLedger(shard: number, shards: number, snapshot: Snapshot): Ledger {
  const { head, histories } = readSnapshot(snapshot);
  const ledger = new Ledger(shard, shards, head);
  for (const history of histories) {
    if (reportPartition(reportKey(history.topic, history.partition), shards) !== shard) continue;
    [history, ...history.groups, ...history.readers].forEach(shareEmptyLists);
    ledger.restore(history);
  }
  return ledger;
}

function shareEmptyLists(holder: object): void {
  for (const [key, value] of Object.entries(holder)) {
    if (Array.isArray(value) && value.length === 0) Reflect.set(holder, key, NONE);
  }
}

/** Puts the state topic's records back together, and keeps each shard's last whole snapshot. */
export class Snapshots {
  readonly #source: string;
  readonly #whole = new Map<number, Snapshot>();
  readonly #partial = new Map<string, Snapshot>();

  constructor(source: string) {
    this.#source = source;
  }

  of(shard: number): Snapshot | undefined {
    return this.#whole.get(shard);
  }

  /** A damaged record, or one of another version, is passed over. The reports can rebuild what it held. */
  add({ value, headers }: Pick<StoredRecord, 'value' | 'headers'>): void {
    const own = readLabel(headers.find(({ key }) => key === LABEL_HEADER)?.value);
    if (!value || own?.source !== this.#source || own.crc32 !== crc32(value)) return;
    const { id, shard, slot, time, index, total } = own;
    const place = `${shard}/${slot}`;
    if (index === 0) this.#partial.set(place, { id, slot, time, chunks: [] });
    const snapshot = this.#partial.get(place);
    if (snapshot?.id !== id || snapshot.chunks.length !== index) return;
    snapshot.chunks.push(Buffer.from(value));
    if (snapshot.chunks.length < total) return;
    this.#partial.delete(place);
    this.#whole.set(shard, snapshot);
  }
}

function readLabel(bytes: Buffer | null | undefined): Label | undefined {
  try {
    return label.parse(JSON.parse(String(bytes)));
  } catch {
    return undefined;
  }
}
