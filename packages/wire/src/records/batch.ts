import type { Compression } from '../compression/codecs.ts';
import { LimitError, WireError } from '../errors.ts';
import { crc32c } from './crc32c.ts';

/**
 * Where each field of a batch header starts. `baseOffset`, `length` and `magic` are at the same
 * places in the old message formats 0 and 1.
 */
export const At = {
  baseOffset: 0,
  length: 8,
  magic: 16,
  leaderEpoch: 12,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  baseTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  producerEpoch: 51,
  baseSequence: 53,
  count: 57,
  records: 61,
} as const;

export const LOG_OVERHEAD = 12;
export const Attribute = { logAppendTime: 0x08, transactional: 0x10, control: 0x20 } as const;

const COMPRESSIONS: readonly Compression[] = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];
const SMALLEST_OLD_MESSAGE = 26;

export function compressionId(compression: Compression): number {
  return COMPRESSIONS.indexOf(compression);
}

export function compressionOf(attributes: number): Compression {
  const compression = COMPRESSIONS[attributes & 7];
  if (compression === undefined) throw new WireError(`unknown compression ${attributes & 7}`);
  return compression;
}

/**
 * A view of one record batch. If `magic` is below 2, the bytes are a message in an old format, and
 * only `bytes`, `magic` and `baseOffset` may be read. `upgradeMessages` converts such messages.
 */
export class RecordBatch {
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  get magic(): number {
    return this.bytes[At.magic]!;
  }
  get baseOffset(): number {
    return this.#int64(At.baseOffset);
  }
  get lastOffset(): number {
    return this.baseOffset + this.lastOffsetDelta;
  }
  get lastOffsetDelta(): number {
    return this.bytes.readInt32BE(At.lastOffsetDelta);
  }
  get leaderEpoch(): number {
    return this.bytes.readInt32BE(At.leaderEpoch);
  }
  get attributes(): number {
    return this.bytes.readInt16BE(At.attributes);
  }
  get compression(): Compression {
    return compressionOf(this.attributes);
  }
  get isTransactional(): boolean {
    return (this.attributes & Attribute.transactional) !== 0;
  }
  get isControl(): boolean {
    return (this.attributes & Attribute.control) !== 0;
  }
  get baseTimestamp(): number {
    return this.#int64(At.baseTimestamp);
  }
  get maxTimestamp(): number {
    return this.#int64(At.maxTimestamp);
  }
  /** The producer's id, or -1 if the producer is neither idempotent nor transactional. */
  get producerId(): number {
    return this.#int64(At.producerId);
  }
  get producerEpoch(): number {
    return this.bytes.readInt16BE(At.producerEpoch);
  }
  get baseSequence(): number {
    return this.bytes.readInt32BE(At.baseSequence);
  }
  get count(): number {
    return this.bytes.readInt32BE(At.count);
  }
  get crc(): number {
    return this.bytes.readUInt32BE(At.crc);
  }
  /** The records as they stand on the wire, compressed or not. */
  get payload(): Buffer {
    return this.bytes.subarray(At.records);
  }

  hasValidCrc(): boolean {
    return crc32c(this.bytes.subarray(At.attributes)) === this.crc;
  }

  #int64(at: number): number {
    return this.bytes.readInt32BE(at) * 2 ** 32 + this.bytes.readUInt32BE(at + 4);
  }
}

/**
 * Splits a partition's bytes into batches. `rest` counts the bytes of a cut-off last batch, which
 * is normal in a Fetch response.
 */
export function splitBatches(
  bytes: Buffer,
  maxCount = Infinity,
): { batches: RecordBatch[]; rest: number } {
  const batches: RecordBatch[] = [];
  let at = 0;
  while (bytes.length - at > At.magic) {
    const size = LOG_OVERHEAD + bytes.readInt32BE(at + At.length);
    const magic = bytes[at + At.magic]!;
    if (size > bytes.length - at) break;
    if (batches.length === maxCount) throw new LimitError(`has more than ${maxCount} records`);
    if (magic > 2) throw new WireError(`unknown record format ${magic}`);
    if (size < (magic === 2 ? At.records : SMALLEST_OLD_MESSAGE)) {
      throw new WireError(`a batch of ${size} bytes is shorter than its header`);
    }
    batches.push(new RecordBatch(size === bytes.length ? bytes : bytes.subarray(at, at + size)));
    at += size;
  }
  return { batches, rest: bytes.length - at };
}
