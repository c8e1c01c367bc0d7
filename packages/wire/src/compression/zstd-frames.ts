import { Reader } from '../codec/reader.ts';
import { LimitError, WireError } from '../errors.ts';

const MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a50;
const RLE_BLOCK = 1;

/**
 * Each frame needs a new decoder, so their number is limited. A client may start a new frame each
 * time that it flushes its compressor.
 */
const MAX_FRAMES = 4096;

/**
 * Splits the input into zstd frames, and throws if one is cut off. Node.js would ignore every frame
 * after the first, and accept one that is cut off.
 */
export function splitZstdFrames(input: Buffer): Buffer[] {
  const reader = new Reader(input);
  const frames: Buffer[] = [];
  while (reader.remaining > 0) {
    const start = reader.position;
    const magic = input.readUInt32LE(reader.skip(4));
    if (magic >>> 4 === SKIPPABLE_MAGIC >>> 4) {
      reader.skip(input.readUInt32LE(reader.skip(4)));
      continue;
    }
    if (magic !== MAGIC) throw new WireError('a frame starts with the wrong magic number');
    if (frames.length === MAX_FRAMES)
      throw new LimitError(`has more than ${MAX_FRAMES} zstd frames`);
    skipFrame(reader);
    frames.push(input.subarray(start, reader.position));
  }
  return frames;
}

function skipFrame(reader: Reader): void {
  const descriptor = reader.int8() & 0xff;
  const singleSegment = (descriptor >> 5) & 1;
  const windowSize = 1 - singleSegment;
  const dictionaryId = [0, 1, 2, 4][descriptor & 3]!;
  const contentSize = [singleSegment, 2, 4, 8][descriptor >> 6]!;
  reader.skip(windowSize + dictionaryId + contentSize);
  for (let last = 0; !last;) {
    const header = reader.bytes.readUIntLE(reader.skip(3), 3);
    last = header & 1;
    reader.skip(((header >> 1) & 3) === RLE_BLOCK ? 1 : header >> 3);
  }
  if (descriptor & 4) reader.skip(4);
}
