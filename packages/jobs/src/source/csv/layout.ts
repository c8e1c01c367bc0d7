/** Finds a table's delimiter, and its header, which may stand under a title. */
import { parse, type Options } from 'csv-parse/sync';
import type { NamedField } from './names.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const TELLING_LINES = 30;

/** The reader compares each row with the header itself, because empty rows are no fault. */
export const LENIENT: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
};

export interface Layout {
  readonly delimiter: string;
  /** The header's line, from 1. */
  readonly line: number;
  /** The bytes before the header. */
  readonly offset: number;
}

interface Reading {
  readonly delimiter: string;
  readonly rows: readonly string[][];
}

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return parse(Buffer.from(line, 'latin1'), { ...LENIENT, delimiter })[0] ?? [];
  } catch {
    // A quoted cell goes on in the next line.
    return line.split(delimiter);
  }
}

function best<T>(items: readonly T[], score: (item: T) => number): T {
  return items.reduce((leader, item) => (score(item) > score(leader) ? item : leader));
}

/** The right delimiter gives most rows the same width. Of two that do, it gives more columns. */
function evenness({ rows }: Reading): number {
  const byWidth = Map.groupBy(rows, (row) => row.length);
  return Math.max(
    0,
    ...[...byWidth].map(([width, same]) => (width > 1 ? same.length - 1 / width : 0)),
  );
}

/** A title fills no more than half as many cells as a usual row does. */
function firstFullRow({ rows }: Reading): number {
  const filled = rows.map((row) => row.filter(Boolean).length);
  const sorted = filled.filter(Boolean).sort((a, b) => a - b);
  const usual = sorted[sorted.length >> 1] ?? 0;
  return Math.max(
    0,
    filled.findIndex((count) => count * 2 > usual),
  );
}

export function findLayout(head: Buffer, fields: readonly NamedField[]): Layout {
  // As Latin-1, a line has as many characters as bytes.
  const lines = head.toString('latin1').split(/(?<=\n|\r(?!\n))/, TELLING_LINES);
  const stated = /^"?sep=(.)"?\s*$/i.exec(lines[0]!)?.[1];
  const readings = (stated ? [stated] : DELIMITERS).map((delimiter) => ({
    delimiter,
    rows: lines.map((line, index) => (stated && index === 0 ? [] : cellsOf(line, delimiter))),
  }));
  const names = new Set(fields.map(({ name }) => name.toLowerCase()));
  const known = (row: readonly string[]): number =>
    names.intersection(new Set(row.map((cell) => cell.trim().toLowerCase()))).size;
  const mostKnown = ({ rows }: Reading): number => Math.max(...rows.map(known));
  const reading = best(readings, (each) => mostKnown(each) * TELLING_LINES + evenness(each));
  const most = mostKnown(reading);
  const index =
    most > 0 ? reading.rows.findIndex((row) => known(row) === most) : firstFullRow(reading);
  return {
    delimiter: reading.delimiter,
    line: index + 1,
    offset: lines.slice(0, index).join('').length,
  };
}
