import { total, type Tally } from './oracle/tally.ts';

/** Losses that a finding names, over all histories. */
const LEAST_NAMED = 0.85;
/** Received offsets that are unproved though nothing failed, and those that shared ids add. */
const MOST_UNPROVED = 0.02;
/** A share of fewer histories than this is mostly chance. */
const LEAST_HISTORIES = 300;

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

function unproved(tally: Tally, ids: 'distinct' | 'shared'): number {
  const table = `received with no fault and ${ids} ids`;
  return 1 - total(tally, table, 'complete') / total(tally, table);
}

/** The bounds that hold for many histories together, and for no single one. */
export function missedBounds(tally: Tally): string[] {
  if (total(tally, 'histories') < LEAST_HISTORIES) return [];
  // An upgrade leaves much to the earlier method, which proves nothing.
  if (total(tally, 'histories', 'with no fault') === 0) return [];
  const missed: string[] = [];
  const named = total(tally, 'losses', 'named') / total(tally, 'losses');
  if (named < LEAST_NAMED) {
    missed.push(`${percent(named)} of losses are named, less than ${percent(LEAST_NAMED)}`);
  }
  const distinct = unproved(tally, 'distinct');
  const shared = unproved(tally, 'shared');
  if (distinct > MOST_UNPROVED) {
    missed.push(
      `with no fault, ${percent(distinct)} of offsets are unproved, over ${percent(MOST_UNPROVED)}`,
    );
  }
  if (shared - distinct > MOST_UNPROVED) {
    missed.push(
      `shared ids add ${percent(shared - distinct)} of unproved offsets, over ${percent(MOST_UNPROVED)}`,
    );
  }
  return missed;
}

export function summarise(tally: Tally): string {
  const lines: string[] = [];
  for (const table of Object.keys(tally.counts).sort()) {
    const sum = total(tally, table);
    lines.push(`${table}: ${sum}`);
    for (const [row, amount] of Object.entries(tally.counts[table]!).sort((a, b) => b[1] - a[1])) {
      lines.push(`${String(amount).padStart(12)} ${percent(amount / sum).padStart(8)}  ${row}`);
    }
  }
  for (const what of Object.keys(tally.errors).sort()) {
    const { histories, examples } = tally.errors[what]!;
    lines.push(`ERROR in ${histories} histories: ${what}`, ...examples.map((it) => `    ${it}`));
  }
  lines.push(...missedBounds(tally).map((it) => `MISSED: ${it}`));
  return lines.join('\n');
}
