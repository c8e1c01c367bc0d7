/** A ledger as lines of JSON, in compressed chunks: its head, then one line for each partition. */
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { Ledger, type LedgerHead, type Partition } from '@kafka-gatekeeper/ledger';
import { messageOf } from '@kafka-gatekeeper/wire';
import { z } from 'zod';
import { fromVersion1 } from './migrate-v1.ts';
import * as v2 from './stored-v2.ts';

export const SNAPSHOT_VERSION = 2;
const CHUNK_BYTES = 1 << 20;
const FAST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

export interface Encoded {
  readonly version: number;
  readonly chunks: readonly Buffer[];
}

export interface Contents {
  readonly head: LedgerHead;
  /** Read one by one, so that a reader need not hold them all. */
  readonly partitions: IteratorObject<Partition>;
}

export class DamagedSnapshot extends Error {
  readonly snapshot: Encoded;

  constructor(snapshot: Encoded, cause: unknown) {
    const [issue] = cause instanceof z.ZodError ? cause.issues : [];
    super(issue ? `${issue.path.join('.')}: ${issue.message}` : messageOf(cause), { cause });
    this.snapshot = snapshot;
  }
}

export function encodeSnapshot(ledger: Ledger): Encoded {
  const chunks: Buffer[] = [];
  let text = JSON.stringify(ledger.head());
  for (const partition of ledger.partitions()) {
    if (text.length < CHUNK_BYTES) text += '\n';
    else {
      chunks.push(zstdCompressSync(text, FAST));
      text = '';
    }
    text += JSON.stringify(partition);
  }
  chunks.push(zstdCompressSync(text, FAST));
  return { version: SNAPSHOT_VERSION, chunks };
}

/** Takes any version. It throws `DamagedSnapshot`, and so may the reading of its partitions. */
export function decodeSnapshot(snapshot: Encoded): Contents {
  const checked = <Result>(read: () => Result): Result => {
    try {
      return read();
    } catch (error) {
      throw new DamagedSnapshot(snapshot, error);
    }
  };
  const lines = snapshot.chunks
    .values()
    .flatMap((chunk) => checked(() => zstdDecompressSync(chunk).toString().split('\n')));
  const first = lines.next().value ?? '';
  const read = snapshot.version === 1 ? fromVersion1 : fromVersion2;
  const { head, partitionOf } = checked(() => read(JSON.parse(first)));
  return { head, partitions: lines.map((line) => checked(() => partitionOf(JSON.parse(line)))) };
}

function fromVersion2(head: unknown): ReturnType<typeof fromVersion1> {
  return { head: v2.head.parse(head), partitionOf: (stored) => v2.partition.parse(stored) };
}

export function restoreLedger(shard: number, shards: number, contents: Contents): Ledger {
  const ledger = new Ledger(shard, shards, contents.head);
  for (const partition of contents.partitions) ledger.restore(partition);
  return ledger;
}
