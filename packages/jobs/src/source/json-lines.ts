/** Splits a stream into lines of bytes. Decoding them as text would hide invalid UTF-8. */

export const MAX_LINE_BYTES = 100 * 1024 * 1024;
export const CR_ALONE = 'lines must end with LF or CRLF, not CR alone';

const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const BLANK_BYTES = new Set(Buffer.from(' \t\r'));
const GZIP_MARK = '1f8b';
const UTF_8_MARK = Buffer.from('\uFEFF');
const UTF_16_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

export interface Line {
  /** The line number, from 1. Blank lines count. */
  readonly number: number;
  readonly value: Buffer;
}

/** Converts UTF-16 to UTF-8, and drops a byte order mark, which is not part of the first record. */
async function* asUtf8(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (let chunk of chunks) {
    if (head !== undefined) {
      head = Buffer.concat([head, chunk]);
      if (head.length < UTF_8_MARK.length) continue;
      const firstTwoBytes = head.toString('hex', 0, 2);
      if (firstTwoBytes === GZIP_MARK) {
        throw new Error(
          'the input is compressed with gzip. Pipe it through zcat, and pass - as the file',
        );
      }
      const encoding = UTF_16_MARKS[firstTwoBytes];
      if (encoding) decoder = new TextDecoder(encoding);
      chunk = head.subarray(0, 3).equals(UTF_8_MARK) ? head.subarray(3) : head;
      head = undefined;
    }
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
  if (head !== undefined) yield head;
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

  for await (const chunk of asUtf8(chunks)) {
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
