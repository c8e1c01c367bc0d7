/** Tells the rows that a spreadsheet has for its readers from those that are records. */
import { isDeepStrictEqual } from 'node:util';
import { isNull } from './cells.ts';
import { isNumeral } from './numbers.ts';
import type { Row } from './table.ts';

const TOTAL = /^(grand )?(totals?|sum|summe|gesamt|totaal|totale|somme|suma|合计|合計):?$/i;
const UNIT = /^([[(]\D+[\])]|[\p{Sc}%°-]\p{L}{0,3}|\p{L}{1,5}([/-]\p{L}{1,5})?)$/u;

function filled({ cells }: Row): [index: number, text: string][] {
  return [...cells.entries()].filter(([, text]) => !isNull(text));
}

/** Exports that were joined repeat their header, and a table from a chat ends in a Markdown fence. */
export function isFiller({ cells }: Row, header: Row): boolean {
  if (cells[0] === header.cells[0]) return isDeepStrictEqual(cells, header.cells);
  return cells.length === 1 && cells[0] === '```';
}

/** Whether the row has nothing but units, each of them over a column of numbers. */
export function holdsUnits(row: Row, below: readonly Row[]): boolean {
  const cells = filled(row);
  const isOverNumbers = (index: number): boolean => {
    const column = below.map((each) => each.cells[index] ?? '').filter((text) => !isNull(text));
    return column.length > 0 && column.every(isNumeral);
  };
  return (
    cells.length > 0 && cells.every(([index, text]) => UNIT.test(text) && isOverNumbers(index))
  );
}

/** Whether the row has a label such as "Total", which no other row has, and then only numbers. */
export function holdsTotals(row: Row, sample: readonly Row[]): boolean {
  const index = row.cells.findIndex(Boolean);
  const label = row.cells[index]!;
  if (!TOTAL.test(label)) return false;
  const sums = filled(row).slice(1);
  const isValue = sample.some((other) => other !== row && other.cells[index] === label);
  return !isValue && sums.length > 0 && sums.every(([, text]) => isNumeral(text));
}
