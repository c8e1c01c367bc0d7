/**
 * Stores a ledger as lines of JSON in compressed chunks: its head, then a line for each partition.
 */
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { Ledger, type LedgerHead, type Partition } from '@kafka-gatekeeper/ledger';
import { messageOf } from '@kafka-gatekeeper/wire';
import { z } from 'zod';
import { fromVersion1 } from './migrate-v1.ts';
import * as v2 from './v2.ts';

export const SNAPSHOT_VERSION = 2;
/**
 * The buffer in which lines are gathered for compression. It lies outside the heap, as a large
 * ledger has hundreds of megabytes of lines.
 */
const CHUNK = Buffer.allocUnsafeSlow(1 << 20);
const FAST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

export interface Encoded {
  readonly version: number;
  readonly chunks: readonly Buffer[];
}

export interface Contents {
  readonly head: LedgerHead;
  /** The partitions are decoded one by one, so that a caller need not hold them all. */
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
  let filled = 0;
  const seal = (bytes: Buffer): void => {
    if (bytes.length > 0) chunks.push(zstdCompressSync(bytes, FAST));
    filled = 0;
  };
  const add = (value: object): void => {
    const line = JSON.stringify(value);
    const length = Buffer.byteLength(line) + 1;
    if (filled + length > CHUNK.length) seal(CHUNK.subarray(0, filled));
    if (length > CHUNK.length) return seal(Buffer.from(line));
    if (filled > 0) filled += CHUNK.write('\n', filled);
    filled += CHUNK.write(line, filled);
  };
  add(ledger.head());
  for (const partition of ledger.partitions()) add(partition);
  seal(CHUNK.subarray(0, filled));
  return { version: SNAPSHOT_VERSION, chunks };
}

function* linesOf(bytes: Buffer): Generator<string> {
  for (let begin = 0, end; begin < bytes.length; begin = end + 1) {
    end = bytes.indexOf('\n', begin);
    if (end < 0) end = bytes.length;
    yield bytes.toString('utf8', begin, end);
  }
}

/** Reads any version. It throws `DamagedSnapshot`, and so may the iterator of the partitions. */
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
    .flatMap((chunk) => linesOf(checked(() => zstdDecompressSync(chunk))));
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
