/** Reads a CSV export as JSON records. */
import { isDeepStrictEqual } from 'node:util';
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { parse, type CsvError } from 'csv-parse';
import type { ByteStream } from '../file-bytes.ts';
import { MAX_LINE_BYTES, type Line } from '../json-lines.ts';
import type { CsvOptions } from './cells.ts';
import { findLayout, LENIENT, type Layout } from './layout.ts';
import { fieldNamed, namedFields, type NamedField } from './names.ts';
import { rowReader, type Row } from './table.ts';

const TELLING_BYTES = 256 * 1024;
const SAMPLE_ROWS = 1000;
const LINE_END = /\r\n?|\n/g;
const FAULTS: Record<string, string> = {
  CSV_QUOTE_NOT_CLOSED: 'a quote is never closed',
  CSV_MAX_RECORD_SIZE: `a quote is never closed, or the row is longer than ${MAX_LINE_BYTES} bytes`,
};

/** Yields the header and the rows under it, without the empty ones. */
async function* readRows(bytes: ByteStream, layout: Layout): AsyncGenerator<Row[]> {
  const rows: Row[] = [];
  let { line } = layout;
  const parser = parse({
    ...LENIENT,
    delimiter: layout.delimiter,
    max_record_size: MAX_LINE_BYTES,
  });
  parser.on('data', (cells: string[]) => {
    if (cells.some(Boolean)) rows.push({ line, cells });
    // The parser's own count takes a CRLF inside a cell for two lines.
    line += 1 + (cells.join().match(LINE_END)?.length ?? 0);
  });
  const ended = new Promise<CsvError | void>((resolve) =>
    parser.on('end', resolve).on('error', resolve),
  );
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let lineOfChunk = layout.line;

  function requireUtf8(chunk: Buffer, isLast = false): void {
    const lineEnds = (text: string): number => text.match(/\n/g)?.length ?? 0;
    try {
      lineOfChunk += lineEnds(decoder.decode(chunk, { stream: !isLast }));
    } catch {
      const text = chunk.toString();
      const before = text.slice(0, Math.max(0, text.search(/(?<!^\uFFFD*)\uFFFD/)));
      throw new Error(
        `line ${lineOfChunk + lineEnds(before)} is not UTF-8 text. Save the file as CSV UTF-8`,
      );
    }
  }

  for await (const chunk of bytes) {
    requireUtf8(chunk);
    if (await new Promise((resolve) => parser.write(chunk, resolve))) break;
    yield rows.splice(0);
  }
  requireUtf8(Buffer.alloc(0), true);
  parser.end();
  const error = await ended;
  yield rows;
  if (error)
    throw new Error(
      `line ${line}: ${FAULTS[error.code] ?? 'a quote inside a quoted cell must be doubled'}`,
    );
}

/** Without a header, the first record would be lost, and each other one would lack every field. */
function requireHeader(
  { line, cells }: Row,
  rules: readonly GatekeeperRule[],
  fields: readonly NamedField[],
): void {
  const required = rules.flatMap(({ spec }) => spec.fields).find(({ optional }) => !optional);
  if (!required || cells.some((name) => fieldNamed(name.trim(), cells, fields))) return;
  throw new Error(
    `line ${line} names none of the rules' fields, such as ${required.name}. A CSV file needs a header row`,
  );
}

export async function* readCsv(
  bytes: ByteStream,
  rules: readonly GatekeeperRule[],
  options: CsvOptions,
): AsyncGenerator<Line[]> {
  const fields = namedFields(rules);
  const layout = findLayout(await bytes.peek(TELLING_BYTES), fields);
  bytes.skip(layout.offset);
  const batches = readRows(bytes, layout);
  const first: Row[] = [];
  while (first.length <= SAMPLE_ROWS) {
    const next = await batches.next();
    if (next.done) break;
    for (const row of next.value) first.push(row);
  }
  const header = first.shift();
  if (header === undefined) return;
  requireHeader(header, rules, fields);
  // Exports that were joined repeat their header.
  const isRecord = ({ cells }: Row): boolean =>
    cells[0] !== header.cells[0] || !isDeepStrictEqual(cells, header.cells);
  const sample = first.slice(0, SAMPLE_ROWS).filter(isRecord);
  const read = rowReader(header, sample, fields, { ...options, delimiter: layout.delimiter });

  function* records(rows: readonly Row[]): Generator<Line[]> {
    const lines: Line[] = [];
    try {
      for (const row of rows) if (isRecord(row)) lines.push(read(row));
    } finally {
      // The records before a fault are still checked.
      yield lines;
    }
  }

  yield* records(first);
  for await (const rows of batches) yield* records(rows);
}
