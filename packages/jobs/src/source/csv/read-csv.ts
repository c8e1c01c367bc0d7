/** Reads a CSV export as JSON records. */
import { ReadableStream, TextDecoderStream } from 'node:stream/web';
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { parse, type CsvError } from 'csv-parse';
import type { ByteStream } from '../file-bytes.ts';
import { MAX_LINE_BYTES, type Line } from '../json-lines.ts';
import type { CsvOptions } from './cells.ts';
import { findLayout, LENIENT, type Layout } from './layout.ts';
import { fieldNamed, namedFields, type NamedField } from './names.ts';
import { holdsTotals, holdsUnits, isFiller } from './other-rows.ts';
import { rowReader, type Row } from './table.ts';

const TELLING_BYTES = 256 * 1024;
const SAMPLE_ROWS = 1000;
const UNITS_SAMPLE_ROWS = 10;
const LINE_END = /\r\n?|\n/g;
const FAULTS: Record<string, string> = {
  CSV_QUOTE_NOT_CLOSED: 'a quote is never closed',
  CSV_MAX_RECORD_SIZE: `a quote is never closed, or the row is longer than ${MAX_LINE_BYTES} bytes`,
};

async function* decode(bytes: ByteStream): AsyncGenerator<string> {
  try {
    yield* ReadableStream.from(bytes).pipeThrough(new TextDecoderStream('utf-8', { fatal: true }));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    throw new Error('the file is not UTF-8 text. Save it as CSV UTF-8', { cause: error });
  }
}

function noteLeftOut({ line }: Row, what: string): void {
  console.error(`note: line ${line} is a row of ${what}, and is left out`);
}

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
  for await (const text of decode(bytes)) {
    if (await new Promise((resolve) => parser.write(text, resolve))) break;
    yield rows.splice(0);
  }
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
  if (first[0] && holdsUnits(first[0], first.slice(1, UNITS_SAMPLE_ROWS)))
    noteLeftOut(first.shift()!, 'units');
  const isRecord = (row: Row): boolean => !isFiller(row, header);
  const sample = first.slice(0, SAMPLE_ROWS).filter(isRecord);
  const usual = sample.filter((row) => !holdsTotals(row, sample));
  const read = rowReader(header, usual, fields, { ...options, delimiter: layout.delimiter });
  /** A row that looks like totals is a record after all, if another follows it. */
  let totals: Row | undefined;

  function* records(rows: readonly Row[]): Generator<Line[]> {
    const lines: Line[] = [];
    try {
      for (const row of rows.filter(isRecord)) {
        if (totals) lines.push(read(totals));
        totals = holdsTotals(row, sample) ? row : undefined;
        if (!totals) lines.push(read(row));
      }
    } finally {
      // The records before a fault are still checked.
      yield lines;
    }
  }

  yield* records(first);
  for await (const rows of batches) yield* records(rows);
  if (totals) noteLeftOut(totals, 'totals');
}
