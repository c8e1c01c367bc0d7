export type ErrorKind =
  | 'false proof'
  | 'false finding'
  | 'hidden loss'
  | 'reset or expiry not named'
  | 'seek not named'
  | 'wrong verdict'
  | 'failure';

/** By kind and cause: how many histories, and the first few. */
export type Cases = Record<string, { histories: number; examples: string[] }>;

const EXAMPLES = 5;

/** Plain data, so that the parts of a long run can be stored and added up. */
export interface Tally {
  /** By table and row. */
  counts: Record<string, Record<string, number>>;
  errors: Cases;
  /** The audit says less than it could, with no cause. That is safe, so only their share is bounded. */
  doubts: Cases;
}

export function newTally(): Tally {
  return { counts: {}, errors: {}, doubts: {} };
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
  addCases(sum.errors, part.errors);
  addCases(sum.doubts, part.doubts);
}

function addCases(sum: Cases, part: Cases): void {
  for (const [what, { histories, examples }] of Object.entries(part)) {
    const known = (sum[what] ??= { histories: 0, examples: [] });
    known.histories += histories;
    known.examples = [...known.examples, ...examples].slice(0, EXAMPLES);
  }
}
