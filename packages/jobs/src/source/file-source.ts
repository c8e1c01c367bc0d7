/** Opens a file of records in any of the formats that people have. */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { recordView } from '@kafka-gatekeeper/rules';
import type { CsvOptions } from './csv/cells.ts';
import { asUtf8, AVRO_MARK, openBytes, uncompressed, type ByteStream } from './file-bytes.ts';
import { readEncodedLines, readWhole, sharedParts, type InputFormat } from './input.ts';
import { readJson } from './json-file.ts';
import type { Line } from './json-lines.ts';
import type { FilePlace, Source, SourceRecord } from './source.ts';

export type FileFormat = InputFormat | 'csv' | 'avro';

export interface FileOptions extends CsvOptions {
  /** The default is JSON, CSV or Avro, as the file's content and name tell. */
  readonly input?: FileFormat;
  readonly key?: string;
  readonly header?: Record<string, string>;
  readonly timestamp?: string;
  readonly limit?: number;
  /** The rules of the records' topic. A CSV cell is read by the type that they declare for it. */
  readonly rules?: readonly GatekeeperRule[];
}

export interface FileRecord extends SourceRecord {
  readonly place: FilePlace;
}

export interface FileSource extends Source<FileRecord> {
  readonly format: FileFormat;
}

const TELLING_BYTES = 64 * 1024;
const TELLING_LINES = 10;
const STARTS_AS_JSON = /^\s*(\{|\[\s*([[\]{"]|$))/;
const OTHER_FORMATS = { 'PK\x03\x04': 'a zip file or a spreadsheet', PAR1: 'a Parquet file' };

/** Whether a file's records are read without a registry, which the rules must know to be loaded. */
export function givesJson(input: FileFormat | undefined): boolean {
  return input !== 'base64' && input !== 'hex' && input !== 'raw';
}

function linesOf(head: Buffer): string[] {
  return head.toString('utf8', 0, TELLING_BYTES).split(/\r\n?|\n/, TELLING_LINES);
}

async function tellFormat(bytes: ByteStream, name: string): Promise<FileFormat> {
  const head = await bytes.peekUntil(
    (seen) =>
      seen.length >= TELLING_BYTES ||
      STARTS_AS_JSON.test(seen.toString()) ||
      linesOf(seen).length === TELLING_LINES,
  );
  const start = head.toString('latin1', 0, TELLING_BYTES);
  if (start.startsWith(AVRO_MARK)) return 'avro';
  for (const [mark, format] of Object.entries(OTHER_FORMATS)) {
    if (start.startsWith(mark))
      throw new Error(`${name} is ${format}. Export its records as CSV or JSON`);
  }
  if (STARTS_AS_JSON.test(start) || /\.(jsonl?|ndjson)(\.gz)?$/i.test(name)) return 'json';
  if (/\.[ct]sv(\.gz)?$/i.test(name)) return 'csv';
  // JSON Lines whose first line is broken must not pass for a table.
  const lines = linesOf(head);
  const isOther = lines.some((line) => /^\s*[[{]|[^\P{Cc}\t]/u.test(line));
  const rows = lines.filter((line) => /[,;\t|]/.test(line));
  return !isOther && rows.length >= 2 ? 'csv' : 'json';
}

async function* readValues(
  bytes: ByteStream,
  format: FileFormat,
  options: FileOptions,
): AsyncGenerator<Line[]> {
  const { rules = [] } = options;
  if (format === 'json') yield* readJson(bytes, rules);
  else if (format === 'avro') yield* (await import('./avro-container.ts')).readAvroContainer(bytes);
  else if (format === 'raw') yield* readWhole(bytes);
  else if (format !== 'csv') yield* readEncodedLines(bytes, format);
  else yield* (await import('./csv/read-csv.ts')).readCsv(bytes, rules, options);
}

/** `file` is a path, or - for standard input. It is closed when `read` ends. */
export async function openFile(file: string, options: FileOptions = {}): Promise<FileSource> {
  const { input } = options;
  const name = file === '-' ? 'standard input' : file;
  const recordsAsJson = givesJson(input);
  const parts = sharedParts({ ...options, input: recordsAsJson ? 'json' : 'raw' });
  const opened = await openBytes(file);
  let { bytes } = opened;
  let format: FileFormat;
  try {
    if (input !== 'raw') bytes = await asUtf8(await uncompressed(bytes));
    format = input ?? (await tellFormat(bytes, name));
  } catch (error) {
    opened.close();
    throw error;
  }

  async function* read(signal?: AbortSignal): AsyncGenerator<FileRecord[]> {
    let left = options.limit ?? Infinity;
    try {
      for await (const lines of readValues(bytes, format, options)) {
        signal?.throwIfAborted();
        yield lines.slice(0, left).map(({ number, value, valueType }) => ({
          place: { line: number },
          view: recordView({ ...parts, value, valueType }),
        }));
        left -= lines.length;
        if (left <= 0) return;
      }
    } finally {
      opened.close();
    }
  }

  return { name, format, recordsAsJson, progress: opened.progress, read };
}
