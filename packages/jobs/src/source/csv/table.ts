/** Turns the rows under a header into JSON records. */
import { printable } from '../../text.ts';
import type { Line } from '../json-lines.ts';
import {
  AmbiguousCell,
  cellReader,
  guessTime,
  isNull,
  learnConventions,
  type CellReader,
  type CsvOptions,
} from './cells.ts';
import { fieldNamed, type NamedField } from './names.ts';

export interface Row {
  readonly line: number;
  readonly cells: readonly string[];
}

interface Column {
  readonly index: number;
  readonly keys: readonly string[];
  readonly name: string;
  readonly read: CellReader;
  /** Whether there are rules, and none of them reads the column. */
  readonly isUnused: boolean;
}

type Writer = (row: Row) => string;

function quoted(text: string): string {
  return printable(JSON.stringify(text));
}

/** A dot steps into a nested object, unless that object is a column itself. */
function keysOf(name: string, names: readonly string[]): string[] {
  const keys = name.split('.');
  const isInColumn = names.some((other) => name.startsWith(`${other}.`));
  return isInColumn || keys.includes('') ? [name] : keys;
}

function cellWriter({ index, name, read, isUnused }: Column): Writer {
  return ({ line, cells }) => {
    const text = cells[index]!;
    try {
      return isNull(text) ? 'null' : (read(text) ?? JSON.stringify(text));
    } catch (error) {
      if (!(error instanceof AmbiguousCell)) throw error;
      if (isUnused) return JSON.stringify(text);
      throw new Error(
        `line ${line}, column ${quoted(name)}: ${quoted(text)} ${printable(error.message)}`,
        { cause: error },
      );
    }
  };
}

function objectWriter(columns: readonly Column[], depth: number, header: Row): Writer {
  const members = [...Map.groupBy(columns, ({ keys }) => keys[depth]!)].map(([key, inside]) => {
    const whole = inside.find(({ keys }) => keys.length === depth + 1);
    const other = inside.find((column) => column !== whole);
    if (whole && other) {
      const names = `${quoted(whole.name)} and ${quoted(other.name)}`;
      throw new Error(
        `line ${header.line}: the columns ${names} give the same field. Rename or remove one`,
      );
    }
    const write = whole ? cellWriter(whole) : objectWriter(inside, depth + 1, header);
    return { label: `${JSON.stringify(key)}:`, write };
  });
  return (row) => {
    if (depth > 0 && columns.every(({ index }) => isNull(row.cells[index]!))) return 'null';
    return `{${members.map(({ label, write }) => label + write(row)).join(',')}}`;
  };
}

/** The sample shows how the file spells numbers and dates, and the types that no rule declares. */
export function rowReader(
  header: Row,
  sample: readonly Row[],
  fields: readonly NamedField[],
  options: CsvOptions & { readonly delimiter: string },
): (row: Row) => Line {
  const width = header.cells.findLastIndex(Boolean) + 1;
  const names = header.cells
    .slice(0, width)
    .map((name, index) => name.trim() || `column${index + 1}`);
  const samples = names.map((name, index) => {
    const field = fieldNamed(name, names, fields);
    const cells = sample.map((row) => row.cells[index] ?? '').filter((text) => !isNull(text));
    return {
      index,
      name,
      keys: field?.keys ?? keysOf(name, names),
      spelling: fields.length === 0 ? guessTime(name, cells) : field?.spelling,
      cells,
      isUnused: fields.length > 0 && field === undefined,
    };
  });
  const conventions = learnConventions(samples, options.delimiter, options);
  const columns = samples.map((column) => ({ ...column, read: cellReader(column, conventions) }));
  const write = objectWriter(columns, 0, header);

  return (row) => {
    const { line, cells } = row;
    if (cells.length >= width && cells.findLastIndex(Boolean) < width)
      return { number: line, value: Buffer.from(write(row)) };
    const count = `${cells.length} ${cells.length === 1 ? 'cell' : 'cells'}`;
    const remedy =
      cells.length > width ? `. Put a cell that holds ${quoted(options.delimiter)} in quotes` : '';
    throw new Error(
      `line ${line} has ${count}, but the header on line ${header.line} has ${width}${remedy}`,
    );
  };
}
