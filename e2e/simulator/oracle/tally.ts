export const ERRORS = [
  'false proof',
  'false finding',
  'hidden loss',
  'reset or expiry not named',
  'seek not named',
  'doubt without a cause',
  'wrong verdict',
  'failure',
] as const;

export type ErrorKind = (typeof ERRORS)[number];

const EXAMPLES = 5;

/** Plain data, so that the parts of a long run can be stored and added up. */
export interface Tally {
  /** By table and row. */
  counts: Record<string, Record<string, number>>;
  /** By kind and cause: how many histories, and the first few. */
  errors: Record<string, { histories: number; examples: string[] }>;
}

export function newTally(): Tally {
  return { counts: {}, errors: {} };
}

export function count(tally: Tally, table: string, row: string, amount = 1): void {
  const rows = (tally.counts[table] ??= {});
  rows[row] = (rows[row] ?? 0) + amount;
}

export function total(tally: Tally, table: string, row?: string): number {
  const rows = tally.counts[table] ?? {};
  if (row !== undefined) return rows[row] ?? 0;
  return Object.values(rows).reduce((sum, amount) => sum + amount, 0);
}

export function addTo(sum: Tally, part: Tally): void {
  for (const [table, rows] of Object.entries(part.counts)) {
    for (const [row, amount] of Object.entries(rows)) count(sum, table, row, amount);
  }
  for (const [what, { histories, examples }] of Object.entries(part.errors)) {
    const known = (sum.errors[what] ??= { histories: 0, examples: [] });
    known.histories += histories;
    known.examples = [...known.examples, ...examples].slice(0, EXAMPLES);
  }
}
