/** Records that are given as bytes, and the key, headers and timestamp that flags give. */
import type { SampleRecord } from '@kafka-gatekeeper/rules';
import {
  isTimestampInRange,
  parseBytes,
  parseRfc3339,
  parseTextOrBytes,
  type ByteEncoding,
} from '@kafka-gatekeeper/serde';
import { CR_ALONE, MAX_LINE_BYTES, readLines, type Line } from './json-lines.ts';

const NANOS_PER_MS = 1_000_000n;

export type InputFormat = 'json' | ByteEncoding | 'raw';

export interface InputOptions {
  readonly input: InputFormat;
  readonly key?: string;
  readonly header?: Record<string, string>;
  readonly timestamp?: string;
}

function recordTime(text: string | undefined): number {
  if (text === undefined) return Date.now();
  const nanos = parseRfc3339(text);
  if (nanos === undefined || !isTimestampInRange(nanos))
    throw new Error('--timestamp must be an RFC 3339 time, such as 2024-09-01T00:00:00Z');
  return Number(nanos / NANOS_PER_MS);
}

function bytesOfFlag(flag: string, text: string): Buffer {
  const bytes = parseTextOrBytes(text);
  if (bytes) return bytes;
  const [encoding] = text.split(':');
  throw new Error(`${flag} starts with ${encoding}:, but the rest is not ${encoding}`);
}

/** The key, headers and timestamp that the flags give to every record. */
export function sharedParts(options: InputOptions): Omit<SampleRecord, 'value'> {
  const { key, header = {} } = options;
  const timestamp = recordTime(options.timestamp);
  if (options.input === 'json') return { key, headers: header, timestamp };
  const headers = Object.entries(header).map(
    ([name, text]) => [name, bytesOfFlag(`--header ${name}`, text)] as const,
  );
  return {
    key: key === undefined ? undefined : bytesOfFlag('--key', key),
    headers: Object.fromEntries(headers),
    timestamp,
  };
}

export async function* readWhole(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line[]> {
  const pieces: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > MAX_LINE_BYTES)
      throw new Error(`--input raw takes one record, of up to ${MAX_LINE_BYTES} bytes`);
    pieces.push(chunk);
  }
  if (bytes > 0) yield [{ number: 1, value: Buffer.concat(pieces) }];
}

function decodeLine({ number, value }: Line, encoding: ByteEncoding): Line {
  // Two Protobuf records that are joined would pass for one.
  if (/\r\s*\S/.test(value.toString())) throw new Error(`line ${number}: ${CR_ALONE}`);
  const bytes = parseBytes(value.toString(), encoding);
  if (bytes) return { number, value: bytes };
  throw new Error(
    `line ${number} is not ${encoding}. With --input ${encoding}, each line holds one record's value`,
  );
}

export async function* readEncodedLines(
  chunks: AsyncIterable<Buffer>,
  encoding: ByteEncoding,
): AsyncGenerator<Line[]> {
  for await (const lines of readLines(chunks))
    yield lines.map((line) => decodeLine(line, encoding));
}
