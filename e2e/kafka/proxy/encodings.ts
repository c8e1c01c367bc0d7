/** The forms of each codec that real clients write, beside the one that the gateway writes. */
import zlib from 'node:zlib';
import snappy from 'snappyjs';
import { compress, type Compression, RecordBatch, replacePayload } from '@kafka-gatekeeper/wire';
import { batchOf } from './raw-client.ts';

const PRIMES = [0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f, 0x165667b1] as const;

function mix(sum: number, word: number, first: number, bits: number, second: number): number {
  const mixed = (sum + Math.imul(word, first)) | 0;
  return Math.imul((mixed << bits) | (mixed >>> -bits), second);
}

function xxh32(bytes: Buffer): number {
  const [p1, p2, p3, p4, p5] = PRIMES;
  let lanes = [p1 + p2, p2, 0, -p1];
  let at = 0;
  for (; at + 16 <= bytes.length; at += 16) {
    lanes = lanes.map((lane, index) => mix(lane, bytes.readInt32LE(at + 4 * index), p2, 13, p1));
  }
  const merged = [1, 7, 12, 18].reduce(
    (sum, bits, index) => sum + mix(lanes[index]!, 0, 0, bits, 1),
    0,
  );
  let hash = (at > 0 ? merged : p5) + bytes.length;
  for (; at + 4 <= bytes.length; at += 4) hash = mix(hash, bytes.readInt32LE(at), p3, 17, p4);
  for (; at < bytes.length; at++) hash = mix(hash, bytes[at]!, p5, 11, p1);
  hash = Math.imul(hash ^ (hash >>> 15), p2);
  hash = Math.imul(hash ^ (hash >>> 13), p3);
  return (hash ^ (hash >>> 16)) >>> 0;
}

function checksum(bytes: Buffer): Buffer {
  return Buffer.from(Uint32Array.of(xxh32(bytes)).buffer);
}

function lz4WithChecksums(records: Buffer): Buffer {
  const plain = compress('lz4', records);
  const descriptor = Buffer.of(0x74, 0x40);
  const parts = [plain.subarray(0, 4), descriptor, checksum(descriptor).subarray(1, 2)];
  for (let at = 7; plain.readInt32LE(at) !== 0;) {
    const end = at + 4 + (plain.readInt32LE(at) & 0x7fffffff);
    parts.push(plain.subarray(at, end), checksum(plain.subarray(at + 4, end)));
    at = end;
  }
  return Buffer.concat([...parts, Buffer.alloc(4), checksum(records)]);
}

function inTwo(pack: (part: Buffer) => Buffer): (records: Buffer) => Buffer {
  return (records) =>
    Buffer.concat([pack(records.subarray(0, 1001)), pack(records.subarray(1001))]);
}

const NO_CONTENT_SIZE = { params: { [zlib.constants.ZSTD_c_contentSizeFlag]: 0 } };

const ENCODINGS: Record<string, [Compression, ((records: Buffer) => Buffer)?]> = {
  uncompressed: ['none'],
  gzip: ['gzip'],
  'gzip in two members': ['gzip', inTwo(zlib.gzipSync)],
  'xerial snappy': ['snappy'],
  'raw snappy': ['snappy', (records) => snappy.compress(records)],
  LZ4: ['lz4'],
  'LZ4 with checksums': ['lz4', lz4WithChecksums],
  zstd: ['zstd'],
  'zstd in two frames': ['zstd', inTwo(zlib.zstdCompressSync)],
  'zstd with no content size': [
    'zstd',
    (records) => zlib.zstdCompressSync(records, NO_CONTENT_SIZE),
  ],
};

export function inEveryEncoding(values: string[]): [name: string, batch: Buffer][] {
  const { payload } = new RecordBatch(batchOf(values));
  return Object.entries(ENCODINGS).map(([name, [compression, pack]]) => {
    const batch = new RecordBatch(batchOf(values, { compression }));
    return [name, replacePayload(batch, pack?.(payload) ?? compress(compression, payload))];
  });
}
