import { Reader } from '../codec/reader.ts';
import { Writer } from '../codec/writer.ts';
import { WireError } from '../errors.ts';
import { decodeBlock, encodeBlock } from './lz4-block.ts';
import { Output } from './output.ts';

const MAGIC = 0x184d2204;
const STORED = 0x80000000;
const Flag = { dictionary: 1, checksum: 4, contentSize: 8, blockChecksum: 16, independent: 32 };

/**
 * The header of every frame that we write: independent 64 kB blocks, with no checksums of the data.
 * Its last byte is the checksum of the header itself.
 */
const HEADER = Buffer.from('04224d18604082', 'hex');
const BLOCK_BYTES = 64 * 1024;

/**
 * Decompresses LZ4 frames without verifying their checksums. The broker verifies them, and clients
 * of message format 0 compute the header's checksum wrongly.
 */
export function decompressLz4(input: Buffer, maxBytes: number): Buffer {
  const reader = new Reader(input);
  const output = new Output(input.length * 6, maxBytes);
  while (reader.remaining > 0) decodeFrame(reader, output);
  return output.finish();
}

function decodeFrame(reader: Reader, output: Output): void {
  const uint32 = (): number => reader.bytes.readUInt32LE(reader.skip(4));
  if (uint32() !== MAGIC) throw new WireError('a frame starts with the wrong magic number');
  const flags = reader.int8() & 0xff;
  if (flags >> 6 !== 1 || flags & Flag.dictionary) throw new WireError('unsupported frame flags');
  reader.skip(flags & Flag.contentSize ? 10 : 2);
  const frameStart = output.length;
  for (let header = uint32(); (header & ~STORED) !== 0; header = uint32()) {
    const block = reader.slice(header & ~STORED);
    if (header & STORED) output.literal(block, 0, block.length);
    else decodeBlock(block, output, flags & Flag.independent ? output.length : frameStart);
    if (flags & Flag.blockChecksum) reader.skip(4);
  }
  if (flags & Flag.checksum) reader.skip(4);
}

export function compressLz4(input: Buffer): Buffer {
  const writer = new Writer(input.length >> 1).raw(HEADER);
  const size = Buffer.alloc(4);
  for (let at = 0; at < input.length; at += BLOCK_BYTES) {
    const plain = input.subarray(at, at + BLOCK_BYTES);
    const packed = encodeBlock(plain);
    const pays = packed.length < plain.length;
    size.writeUInt32LE(pays ? packed.length : plain.length + STORED);
    writer.raw(size).raw(pays ? packed : plain);
  }
  return writer.int32(0).finish();
}
