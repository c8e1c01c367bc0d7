/** Reads a list that has one entry a line, or that is one column of a CSV file. */
import { Readable } from 'node:stream';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { CsvError, parse, type Options } from 'csv-parse';
import { parse as parseAtOnce } from 'csv-parse/sync';
import type { Cell, ListFormat } from './parse-list.ts';
import { ListError } from './reference-lists.ts';

const SEPARATORS = [',', ';', '\t', '|'];
/** The header is looked for in this many lines, and they also tell the separator. */
const HEAD_LINES = 20;
const HEAD_CHARACTERS = 64 * 1024;
/** The quotes of SQL, as in 'USD', and the formula that keeps a spreadsheet's zeros: ="007". */
const OTHER_QUOTES = /^'(.*)'$|^="(.*)"$/;
const SLICE_BYTES = 16 * 1024;

const CSV: Options = {
  record_delimiter: '\n',
  comment: '# ',
  comment_no_infix: true,
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
  trim: true,
};

interface Layout {
  readonly separator: string;
  /** The first line with an entry, counted from 1. */
  readonly firstLine: number;
  /** The column with the entries, counted from 0. Absent if there must be only one column. */
  readonly index?: number;
  /** How many columns the header has, if there is one. */
  readonly width?: number;
}

function cellsOf(line: string, separator: string): string[] {
  return (
    parseAtOnce(line, { ...CSV, delimiter: separator, skip_records_with_error: true })[0] ?? []
  );
}

/** Gives the same text for `Account ID` and `account_id`. */
const plainName = (header: string): string => header.toLowerCase().replace(/[\s_-]/g, '');

/** Finds the header, and with it the separator. Lines above it, such as a title, are left out. */
function layoutByHeader(head: readonly string[], column: string): Layout {
  const isWanted = (cell: string): boolean => plainName(cell) === plainName(column);
  for (const [position, line] of head.entries()) {
    for (const separator of SEPARATORS) {
      const cells = cellsOf(line, separator);
      const index = cells.findIndex(isWanted);
      if (index < 0) continue;
      if (index !== cells.findLastIndex(isWanted)) {
        throw new ListError(`two columns are named "${column}"`, position + 1);
      }
      return { separator, firstLine: position + 2, index, width: cells.length };
    }
  }
  throw new ListError(`none of the first ${HEAD_LINES} lines is a header with "${column}"`);
}

function layoutWithoutHeader(head: readonly string[], { name, columnNumber }: ListFormat): Layout {
  const lines = head.filter((line) => cellsOf(line, ',').length > 0);
  const splitsMostLines = (separator: string): boolean =>
    lines.filter((line) => cellsOf(line, separator).length > 1).length > lines.length / 2;
  // In plain text, an occasional comma belongs to its entry, as in "Acme, Inc.".
  const fallback = /\.csv$/i.test(name) ? ',' : '\t';
  const separator = SEPARATORS.find(splitsMostLines) ?? fallback;
  return { separator, firstLine: 1, index: columnNumber && columnNumber - 1 };
}

function entryOf(row: readonly string[], { index, width }: Layout, line: number): string {
  if (index === undefined) {
    const filled = row.filter((cell) => cell !== '');
    if (filled.length <= 1) return filled[0] ?? '';
    const advice = 'Set column or columnNumber, or put each entry on its own line, in quotes';
    throw new ListError(`this line has ${filled.length} columns. ${advice}`, line);
  }
  if (width !== undefined && row.slice(width).some((cell) => cell !== '')) {
    const advice = 'Put a value that holds the separator in quotes';
    throw new ListError(`this line has more columns than the header. ${advice}`, line);
  }
  if (index >= row.length && row.some((cell) => cell !== '')) {
    throw new ListError(`this line ends before column ${index + 1}`, line);
  }
  return row[index] ?? '';
}

async function* slicesOf(bytes: Buffer): AsyncGenerator<Buffer> {
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
    yield bytes.subarray(at, at + SLICE_BYTES);
    await yieldToEventLoop();
  }
}

export async function* tableCells(text: string, format: ListFormat): AsyncGenerator<Cell> {
  if (text.trim() === '') return;
  const { column } = format;
  const head = text.slice(0, HEAD_CHARACTERS).split('\n', HEAD_LINES);
  const layout =
    column === undefined ? layoutWithoutHeader(head, format) : layoutByHeader(head, column);
  // A row with a quoted line break spans several lines, and the parser tells only the last.
  let lastLine = layout.firstLine - 1;
  const parser = parse({
    ...CSV,
    delimiter: layout.separator,
    from_line: layout.firstLine,
    on_record(row, { lines }) {
      lastLine = lines;
      const entry = entryOf(row, layout, lines).replace(OTHER_QUOTES, '$1$2');
      return { text: entry, line: lines } as never;
    },
  });
  try {
    yield* Readable.from(slicesOf(Buffer.from(text))).pipe(parser) as AsyncIterable<Cell>;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new ListError('a quote is not closed, or text follows its end', lastLine + 1);
  }
}
