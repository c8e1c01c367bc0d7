/**
 * Reads an Avro object container file. Its records go through the proxy's own Avro reader, because
 * avsc refuses or rounds a long of more than 53 bits, and leaves decimals as bytes.
 */
import { crc32, inflateRawSync } from 'node:zlib';
import { avroBlockReader, Malformed } from '@kafka-gatekeeper/serde';
import { decompress } from '@kafka-gatekeeper/wire';
import type { ByteStream } from './file-bytes.ts';
import { MAX_LINE_BYTES, type Line } from './json-lines.ts';

export const AVRO_MARK = 'Obj\x01';
const SYNC_BYTES = 16;
const CHECKSUM_BYTES = 4;
const MAX_BLOCK_BYTES = 256 * 1024 * 1024;
const RECORDS_AT_ONCE = 500;

function unsnappy(block: Buffer): Buffer {
  const data = decompress('snappy', block.subarray(0, -CHECKSUM_BYTES), MAX_BLOCK_BYTES);
  if (crc32(data) === block.readUInt32BE(block.length - CHECKSUM_BYTES)) return data;
  throw new Error('a block has the wrong checksum');
}

const CODECS = new Map<string, (block: Buffer) => Buffer>([
  ['null', (block) => block],
  ['deflate', (block) => inflateRawSync(block, { maxOutputLength: MAX_BLOCK_BYTES })],
  ['snappy', unsnappy],
  ['zstandard', (block) => decompress('zstd', block, MAX_BLOCK_BYTES)],
]);

async function take(bytes: ByteStream, length: number): Promise<Buffer> {
  if (!(length >= 0 && length <= MAX_BLOCK_BYTES))
    throw new Error(`a block is damaged, or has more than ${MAX_BLOCK_BYTES} bytes`);
  const head = await bytes.peek(length);
  if (head.length < length) throw new Error('the file is cut short');
  bytes.skip(length);
  return head.subarray(0, length);
}

/** Reads a count or a size, which Avro writes as a zigzag varint. */
async function takeLong(bytes: ByteStream): Promise<number> {
  let zigzag = 0;
  for (let weight = 1; weight < Number.MAX_SAFE_INTEGER; weight *= 0x80) {
    const byte = (await take(bytes, 1))[0]!;
    zigzag += (byte & 0x7f) * weight;
    if (byte < 0x80) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }
  throw new Error('a count is damaged');
}

async function takeBytes(bytes: ByteStream): Promise<Buffer> {
  return take(bytes, await takeLong(bytes));
}

async function takeMetadata(bytes: ByteStream): Promise<Map<string, string>> {
  const mark = await take(bytes, AVRO_MARK.length);
  if (mark.toString('latin1') !== AVRO_MARK)
    throw new Error("it does not start as one. For one record's bytes, pass --input raw");
  const metadata = new Map<string, string>();
  for (let count = await takeLong(bytes); count !== 0; count = await takeLong(bytes)) {
    // A negative count is followed by the size of its entries.
    if (count < 0) await takeLong(bytes);
    for (let left = Math.abs(count); left > 0; left--) {
      const key = await takeBytes(bytes);
      metadata.set(key.toString(), (await takeBytes(bytes)).toString());
    }
  }
  return metadata;
}

/** A record's number stands in for its line. */
export async function* readAvroContainer(bytes: ByteStream): AsyncGenerator<Line[]> {
  const lines: Line[] = [];
  let number = 0;
  try {
    const metadata = await takeMetadata(bytes);
    const sync = await take(bytes, SYNC_BYTES);
    const codec = metadata.get('avro.codec') ?? 'null';
    const expand = CODECS.get(codec);
    if (!expand)
      throw new Error(
        `its codec is ${JSON.stringify(codec)}, and not one of ${[...CODECS.keys()].join(', ')}`,
      );
    const readBlock = avroBlockReader(metadata.get('avro.schema') ?? '', MAX_LINE_BYTES);
    while ((await bytes.peek(1)).length > 0) {
      const count = await takeLong(bytes);
      const block = await takeBytes(bytes);
      if (!sync.equals(await take(bytes, SYNC_BYTES)))
        throw new Error("a block does not end in the file's sync marker");
      for (const json of readBlock(expand(block), count)) {
        if (json instanceof Malformed) throw new Error(json.cause);
        lines.push({ number: ++number, value: Buffer.from(json) });
        if (lines.length === RECORDS_AT_ONCE) yield lines.splice(0);
      }
      yield lines.splice(0);
    }
  } catch (error) {
    yield lines;
    const message = `the Avro container cannot be read at record ${number + 1}: ${(error as Error).message}`;
    throw new Error(message, { cause: error });
  }
}
