/** The bytes of a file, on their way to the reader of its format. */
import { open } from 'node:fs/promises';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { throwUnreadable } from '@kafka-gatekeeper/rules';
import type { Progress } from './source.ts';

export const AVRO_MARK = 'Obj\x01';
const GZIP_MARK = '1f8b';
const UTF_8_MARK = 'efbbbf';
const UTF_16_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** A stream whose next bytes can be looked at before they are read. */
export class ByteStream implements AsyncIterable<Buffer> {
  readonly #chunks: AsyncIterator<Buffer>;
  #head: Buffer = Buffer.alloc(0);

  constructor(chunks: AsyncIterable<Buffer>) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  /** Returns at least so many of the next bytes, unless the stream ends first. */
  async peek(length: number): Promise<Buffer> {
    const pieces = [this.#head];
    for (let held = this.#head.length; held < length;) {
      const next = await this.#chunks.next();
      if (next.done) break;
      pieces.push(next.value);
      held += next.value.length;
    }
    if (pieces.length > 1) this.#head = Buffer.concat(pieces);
    return this.#head;
  }

  /** Looks no further than it must, because a pipe may be slow to give more. */
  async peekUntil(isEnough: (head: Buffer) => boolean): Promise<Buffer> {
    for (;;) {
      const head = this.#head;
      if (isEnough(head) || (await this.peek(head.length + 1)) === head) return head;
    }
  }

  /** Moves past bytes that `peek` has returned. */
  skip(length: number): void {
    this.#head = this.#head.subarray(length);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    yield this.#head;
    yield* { [Symbol.asyncIterator]: () => this.#chunks };
  }
}

export interface OpenFile {
  readonly bytes: ByteStream;
  progress(this: void): Progress;
  close(): void;
}

async function openStream(file: string): Promise<{ stream: Readable; total?: number }> {
  if (file === '-') return { stream: process.stdin };
  const handle = await open(file).catch(throwUnreadable(file));
  const stats = await handle.stat();
  if (!stats.isDirectory())
    return { stream: handle.createReadStream(), total: stats.isFile() ? stats.size : undefined };
  await handle.close();
  throw new Error(`${file} is a directory. Pass a file of records`);
}

export async function openBytes(file: string): Promise<OpenFile> {
  const { stream, total } = await openStream(file);
  let done = 0;
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      done += chunk.length;
      yield chunk;
    }
  }
  return {
    bytes: new ByteStream(counted()),
    progress: () => ({ done, total }),
    close: () => void stream.destroy(),
  };
}

async function* gunzip(bytes: ByteStream): AsyncGenerator<Buffer> {
  try {
    // The pipeline's error comes out of its last stream too.
    yield* pipeline(bytes, createGunzip(), () => {});
  } catch (error) {
    const message = `the gzip data is damaged or cut short: ${(error as Error).message}`;
    throw new Error(message, { cause: error });
  }
}

export async function uncompressed(bytes: ByteStream): Promise<ByteStream> {
  const mark = (await bytes.peek(2)).toString('hex', 0, 2);
  return mark === GZIP_MARK ? new ByteStream(gunzip(bytes)) : bytes;
}

async function* convert(bytes: ByteStream, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of bytes) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** Converts UTF-16 to UTF-8, and drops a byte order mark, which is not part of the first record. */
export async function asUtf8(bytes: ByteStream): Promise<ByteStream> {
  const mark = (await bytes.peek(3)).toString('hex', 0, 3);
  if (mark === UTF_8_MARK) bytes.skip(3);
  const encoding = UTF_16_MARKS[mark.slice(0, 4)];
  return encoding ? new ByteStream(convert(bytes, encoding)) : bytes;
}
