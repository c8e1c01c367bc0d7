import type { ReactNode } from 'react';

export interface Column<Row> {
  title: string;
  /** The value to sort by, and to search in unless the column is numeric. Null sorts last. */
  value?: (row: Row) => string | number | null;
  /** Draws the cell. Without it, the cell shows `value`. */
  cell?: (row: Row) => ReactNode;
  numeric?: boolean;
}

const collator = new Intl.Collator('en', { numeric: true });

/** Keeps the rows in which every word of `search` occurs in some column that is not numeric. */
export function searchRows<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  search: string,
): readonly Row[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  const searched = columns.filter(({ numeric }) => !numeric);
  return rows.filter((row) => {
    const text = searched
      .map(({ value }) => value?.(row) ?? '')
      .join('\n')
      .toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function sortRows<Row>(
  rows: readonly Row[],
  column: Column<Row> | undefined,
  descending: boolean,
): readonly Row[] {
  if (!column?.value) return rows;
  const keyed = rows.map((row) => ({ row, key: column.value!(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order =
      typeof a === 'number' && typeof b === 'number'
        ? a - b
        : collator.compare(String(a), String(b));
    return descending ? -order : order;
  });
  return keyed.map(({ row }) => row);
}
