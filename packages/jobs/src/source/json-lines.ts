/** Splits a stream into lines of bytes. Decoding them as text would hide invalid UTF-8. */
import type { RecordView } from '@kafka-gatekeeper/serde';

export const MAX_LINE_BYTES = 100 * 1024 * 1024;
export const CR_ALONE = 'lines must end with LF or CRLF, not CR alone';

const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const BLANK_BYTES = new Set(Buffer.from(' \t\r'));

export interface Line {
  /** The line number, from 1. Blank lines count. */
  readonly number: number;
  readonly value: Buffer;
  readonly valueType?: RecordView['valueType'];
}

/** For each chunk of input, yields the lines that end in that chunk. Blank lines are left out. */
export async function* readLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line[]> {
  let pieces: Buffer[] = [];
  let pendingBytes = 0;
  let number = 0;

  function checkLength(bytes: number): void {
    if (bytes <= MAX_LINE_BYTES) return;
    throw new Error(
      `line ${number + 1} is longer than ${MAX_LINE_BYTES} bytes. Put one record on each line`,
    );
  }

  function finishLine(last: Buffer): Line[] {
    let value = pieces.length === 0 ? last : Buffer.concat([...pieces, last]);
    if (value.at(-1) === CARRIAGE_RETURN) value = value.subarray(0, -1);
    checkLength(value.length);
    pieces = [];
    pendingBytes = 0;
    number++;
    const isBlank = value.every((byte) => BLANK_BYTES.has(byte));
    return isBlank ? [] : [{ number, value }];
  }

  for await (const chunk of chunks) {
    const lines: Line[] = [];
    let start = 0;
    let end = chunk.indexOf(LINE_FEED);
    while (end >= 0) {
      lines.push(...finishLine(chunk.subarray(start, end)));
      start = end + 1;
      end = chunk.indexOf(LINE_FEED, start);
    }
    pieces.push(chunk.subarray(start));
    pendingBytes += chunk.length - start;
    yield lines;
    // The last byte may be the CR of a line end, which does not count towards the length.
    checkLength(pendingBytes - 1);
  }
  yield finishLine(Buffer.alloc(0));
}
