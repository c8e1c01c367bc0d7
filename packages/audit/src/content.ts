/** Hashes records that a client library has already decoded. */
import { digestRecords, HashedBatch, type Digests } from './summary.ts';

type Bytes = Uint8Array | string | null | undefined;

/** A record as kafkajs holds it. A string counts as its UTF-8 bytes. */
export interface RecordContent {
  key?: Bytes;
  value: Bytes;
  headers?: Record<string, Bytes | Bytes[]>;
}

/** The summary of records at consecutive offsets. */
export function summarise(records: readonly RecordContent[], firstOffset: number): number {
  return new HashedBatch(digestContent(records), firstOffset).summary(0, records.length);
}

/**
 * Hashes decoded records. They are encoded in Kafka's format first, so that applications, proxies
 * and the auditor share one implementation of the hash.
 */
export function digestContent(records: readonly RecordContent[]): Digests {
  const chunks = records.flatMap(({ key, value, headers = {} }, index) => {
    const pairs = Object.entries(headers).flatMap(([name, values]) =>
      [values].flat().map((each) => [...field(name), ...field(each)]),
    );
    const attributesAndTimestamp = Uint8Array.of(0, 0);
    const body = [attributesAndTimestamp, varint(index), ...field(key), ...field(value)];
    body.push(varint(pairs.length), ...pairs.flat());
    return [varint(body.reduce((size, chunk) => size + chunk.length, 0)), ...body];
  });
  return digestRecords(Buffer.concat(chunks), records.length)!;
}

function field(content: Bytes): Uint8Array[] {
  if (content === null || content === undefined) return [varint(-1)];
  const bytes = content instanceof Uint8Array ? content : Buffer.from(content);
  return [varint(bytes.length), bytes];
}

function varint(value: number): Uint8Array {
  const bytes: number[] = [];
  let rest = ((value << 1) ^ (value >> 31)) >>> 0;
  for (; rest >= 0x80; rest >>>= 7) bytes.push((rest & 0x7f) | 0x80);
  return Uint8Array.of(...bytes, rest);
}
