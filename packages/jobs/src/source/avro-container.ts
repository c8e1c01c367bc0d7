/**
 * Cuts the records out of an Avro object container file. avsc decodes its parts. Its BlockDecoder is
 * no use here: it ends with no error in a file that is cut short, and stalls at an empty block.
 */
import { crc32, inflateRawSync } from 'node:zlib';
import { avroBlocks } from '@kafka-gatekeeper/serde';
import { decompress, messageOf } from '@kafka-gatekeeper/wire';
import avro, { type Schema, type Type } from 'avsc';
import { AVRO_MARK, type ByteStream } from './file-bytes.ts';
import type { Line } from './json-lines.ts';

const CHECKSUM_BYTES = 4;
const MAX_BLOCK_BYTES = 256 * 1024 * 1024;
const RECORDS_AT_ONCE = 500;

function recordOf(fields: Record<string, Schema>): Type {
  const named = Object.entries(fields).map(([name, type]) => ({ name, type }));
  return avro.Type.forSchema({ type: 'record', name: 'Part', fields: named } as Schema);
}

const MAGIC = avro.Type.forSchema({ type: 'fixed', name: 'Magic', size: AVRO_MARK.length });
const SYNC = avro.Type.forSchema({ type: 'fixed', name: 'Sync', size: 16 });
const LONG = avro.Type.forSchema('long');
const ENTRY = recordOf({ key: 'string', value: 'string' });
const BLOCK = recordOf({ count: 'long', data: 'bytes', sync: SYNC });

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

async function take<T>(bytes: ByteStream, type: Type): Promise<T> {
  for (let wanted = 1; ;) {
    const head = await bytes.peek(wanted);
    const { value, offset } = type.decode(head);
    if (offset >= 0) {
      bytes.skip(offset);
      return value as T;
    }
    if (head.length < wanted) throw new Error('the file is cut short');
    if (head.length >= MAX_BLOCK_BYTES)
      throw new Error(`a block is damaged, or has more than ${MAX_BLOCK_BYTES} bytes`);
    wanted = Math.min(2 * head.length, MAX_BLOCK_BYTES);
  }
}

/** It goes entry by entry, since avsc would follow a damaged count far past the end of the file. */
async function takeMetadata(bytes: ByteStream): Promise<Map<string, string>> {
  if (String(await take(bytes, MAGIC)) !== AVRO_MARK)
    throw new Error("it does not start as one. For one record's bytes, pass --input raw");
  const metadata = new Map<string, string>();
  for (;;) {
    const count = await take<number>(bytes, LONG);
    if (count === 0) return metadata;
    // A negative count is followed by the size of its entries.
    if (count < 0) await take(bytes, LONG);
    for (let left = Math.abs(count); left > 0; left--) {
      const { key, value } = await take<{ key: string; value: string }>(bytes, ENTRY);
      metadata.set(key, value);
    }
  }
}

/** A record's number stands in for its line. */
export async function* readAvroContainer(bytes: ByteStream): AsyncGenerator<Line[]> {
  const lines: Line[] = [];
  let number = 0;
  try {
    const metadata = await takeMetadata(bytes);
    const sync = await take<Buffer>(bytes, SYNC);
    const codec = metadata.get('avro.codec') ?? 'null';
    const expand = CODECS.get(codec);
    if (!expand)
      throw new Error(
        `its codec is ${JSON.stringify(codec)}. Write it with one of ${[...CODECS.keys()].join(', ')}`,
      );
    const blocks = avroBlocks(metadata.get('avro.schema') ?? '');
    while ((await bytes.peek(1)).length > 0) {
      const block = await take<{ count: number; data: Buffer; sync: Buffer }>(bytes, BLOCK);
      if (!sync.equals(block.sync))
        throw new Error("a block does not end in the file's sync marker");
      for (const value of blocks.split(expand(block.data), block.count)) {
        lines.push({ number: ++number, value, valueType: blocks.type });
        if (lines.length === RECORDS_AT_ONCE) yield lines.splice(0);
      }
      yield lines.splice(0);
    }
  } catch (error) {
    yield lines;
    const message = `the Avro container cannot be read at record ${number + 1}: ${messageOf(error)}`;
    throw new Error(message, { cause: error });
  }
}
