import { WireError } from '../errors.ts';
import type { Output } from './output.ts';

const MIN_MATCH = 4;
/** LZ4 requires the last match to start, and to end, at least this far before a block's end. */
const MATCH_START_MARGIN = 12;
const MATCH_END_MARGIN = 5;
const HASH_BITS = 13;

export function decodeBlock(block: Buffer, output: Output, floor: number): void {
  let at = 0;
  const length = (nibble: number): number => {
    let total = nibble;
    for (let byte = nibble === 15 ? 255 : 0; byte === 255; total += byte) {
      if (at >= block.length) throw new WireError('a block ends inside a length');
      byte = block[at++]!;
    }
    return total;
  };
  while (at < block.length) {
    const token = block[at++]!;
    const literals = length(token >> 4);
    output.literal(block, at, literals);
    at += literals;
    if (at === block.length) return;
    if (at + 2 > block.length) break;
    const distance = block[at]! | (block[at + 1]! << 8);
    at += 2;
    output.match(distance, length(token & 15) + MIN_MATCH, floor);
  }
  throw new WireError('a block does not end with literals');
}

/** Compresses one block of at most 64 kB, always taking the first match that it finds. */
export function encodeBlock(input: Buffer): Buffer {
  const output = Buffer.allocUnsafe(input.length + (input.length >> 7) + 16);
  const lastSeen = new Uint16Array(1 << HASH_BITS);
  let written = 0;
  let anchor = 0;

  const writeLength = (length: number): void => {
    for (let rest = length - 15; rest >= 0; rest -= 255) output[written++] = Math.min(rest, 255);
  };
  const writeLiterals = (end: number, matchNibble: number): void => {
    output[written++] = (Math.min(end - anchor, 15) << 4) | matchNibble;
    writeLength(end - anchor);
    written += input.copy(output, written, anchor, end);
  };

  for (let at = 1; at < input.length - MATCH_START_MARGIN;) {
    const word = input.readInt32LE(at);
    const slot = Math.imul(word, 0x9e3779b1) >>> (32 - HASH_BITS);
    const candidate = lastSeen[slot]!;
    lastSeen[slot] = at;
    if (input.readInt32LE(candidate) !== word) {
      at++;
      continue;
    }
    const distance = at - candidate;
    let end = at + MIN_MATCH;
    while (end < input.length - MATCH_END_MARGIN && input[end] === input[end - distance]) end++;
    writeLiterals(at, Math.min(end - at - MIN_MATCH, 15));
    written = output.writeUInt16LE(distance, written);
    writeLength(end - at - MIN_MATCH);
    anchor = at = end;
  }
  writeLiterals(input.length, 0);
  return output.subarray(0, written);
}
