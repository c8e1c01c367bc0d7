import { Writer } from '../codec/writer.ts';
import { compress, type Compression } from '../compression/codecs.ts';
import { At, compressionId, LOG_OVERHEAD, type RecordBatch } from './batch.ts';
import { crc32c } from './crc32c.ts';
import type { Header } from './cursor.ts';

export interface NewRecord {
  key?: Buffer | null;
  value: Buffer | null;
  headers?: readonly Header[];
  /** Milliseconds since the epoch. The default is the current time. */
  timestamp?: number;
}

export interface BatchOptions {
  compression?: Compression;
  /** Bits of `Attribute`. */
  attributes?: number;
  baseOffset?: number;
  leaderEpoch?: number;
  producerId?: bigint;
  producerEpoch?: number;
  baseSequence?: number;
}

export function writeHeaders(writer: Writer, headers: readonly Header[]): Writer {
  writer.varint(headers.length);
  for (const { key, value } of headers) writer.varbytes(Buffer.from(key)).varbytes(value);
  return writer;
}

export function buildBatch(records: readonly NewRecord[], options: BatchOptions = {}): Buffer {
  const { compression = 'none', attributes = 0 } = options;
  const now = Date.now();
  const baseTimestamp = records[0]?.timestamp ?? now;
  let maxTimestamp = baseTimestamp;
  const payload = new Writer();
  for (const [index, { key = null, value, headers = [], timestamp = now }] of records.entries()) {
    maxTimestamp = Math.max(maxTimestamp, timestamp);
    const body = new Writer((value?.length ?? 0) + 64).int8(0).varint(timestamp - baseTimestamp);
    body.varint(index).varbytes(key).varbytes(value);
    payload.varbytes(writeHeaders(body, headers).finish());
  }
  const header = new Writer(At.records)
    .int64(BigInt(options.baseOffset ?? 0))
    .int32(0)
    .int32(options.leaderEpoch ?? -1)
    .int8(2)
    .int32(0)
    .int16(attributes | compressionId(compression))
    .int32(records.length - 1)
    .int64(BigInt(baseTimestamp))
    .int64(BigInt(maxTimestamp))
    .int64(options.producerId ?? -1n)
    .int16(options.producerEpoch ?? -1)
    .int32(options.baseSequence ?? -1)
    .int32(records.length);
  return seal(Buffer.concat([header.finish(), compress(compression, payload.finish())]));
}

/** Copies a batch with new records. `payload` must already be compressed with `compression`. */
export function replacePayload(
  batch: RecordBatch,
  payload: Buffer,
  count: number = batch.count,
  compression: Compression = batch.compression,
): Buffer {
  const bytes = Buffer.concat([batch.bytes.subarray(0, At.records), payload]);
  bytes.writeInt32BE(count, At.count);
  bytes.writeInt16BE((batch.attributes & ~7) | compressionId(compression), At.attributes);
  return seal(bytes);
}

function seal(batch: Buffer): Buffer {
  batch.writeInt32BE(batch.length - LOG_OVERHEAD, At.length);
  batch.writeUInt32BE(crc32c(batch.subarray(At.attributes)), At.crc);
  return batch;
}
