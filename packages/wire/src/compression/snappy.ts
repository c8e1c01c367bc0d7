import snappy from 'snappyjs';
import { Reader } from '../codec/reader.ts';
import { Writer } from '../codec/writer.ts';
import { LimitError, WireError } from '../errors.ts';
import { Output } from './output.ts';

/** The Java client wraps its blocks in snappy-java's framing. Most others send one raw block. */
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;
const XERIAL_BLOCK_BYTES = 32 * 1024;

export function decompressSnappy(input: Buffer, maxBytes: number): Buffer {
  const blocks = splitBlocks(input);
  const size = blocks.reduce((sum, block) => sum + new Reader(block).uvarint(), 0);
  if (size > maxBytes) throw new LimitError();
  const output = new Output(size, maxBytes);
  for (const block of blocks) decodeBlock(block, output);
  return output.finish();
}

export function compressSnappy(input: Buffer): Buffer {
  const writer = new Writer(input.length >> 1).raw(XERIAL_MAGIC).int32(1).int32(1);
  for (let at = 0; at < input.length; at += XERIAL_BLOCK_BYTES) {
    const block = snappy.compress(input.subarray(at, at + XERIAL_BLOCK_BYTES));
    writer.int32(block.length).raw(block);
  }
  return writer.finish();
}

function splitBlocks(input: Buffer): Buffer[] {
  if (!input.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return [input];
  const reader = new Reader(input);
  const blocks: Buffer[] = [];
  while (reader.remaining > 0) {
    // Framed snappy data can be concatenated, so a header may come in place of a block. No valid
    // block length starts with the header's first byte.
    if (input[reader.position] === XERIAL_MAGIC[0]) reader.skip(XERIAL_HEADER_BYTES);
    else blocks.push(reader.slice(reader.int32()));
  }
  return blocks;
}

/**
 * Decodes one snappy block, and refuses it if it is shorter than it claims, as the broker does.
 * snappyjs is not used for this, because it would pad such a block with zeros.
 */
function decodeBlock(block: Buffer, output: Output): void {
  const reader = new Reader(block);
  const floor = output.length;
  const end = floor + reader.uvarint();
  while (reader.remaining > 0) {
    const tag = block[reader.skip(1)]!;
    const kind = tag & 3;
    const size = tag >> 2;
    if (kind === 0) {
      const count = 1 + (size < 60 ? size : block.readUIntLE(reader.skip(size - 59), size - 59));
      output.literal(block, reader.skip(count), count);
    } else if (kind === 1) {
      output.match(((tag >> 5) << 8) | block[reader.skip(1)]!, (size & 7) + 4, floor);
    } else {
      const distance =
        kind === 2 ? block.readUInt16LE(reader.skip(2)) : block.readUInt32LE(reader.skip(4));
      output.match(distance, size + 1, floor);
    }
  }
  if (output.length !== end) throw new WireError('a block does not have the size that it states');
}
