import { total, type Cases, type Tally } from './oracle/tally.ts';

interface Share {
  readonly name: string;
  of(tally: Tally): number;
  /** What the audit should reach. A miss is printed. */
  readonly target: number;
  /** A little under what it reaches today. A miss fails the run. */
  readonly floor: number;
}

const RECEIVED = [
  'received with faults',
  'received with no fault and distinct ids',
  'received with no fault and shared ids',
] as const;

const SHARES: readonly Share[] = [
  { name: 'losses named', of: rowShare('losses', 'named'), target: 0.85, floor: 0.4 },
  {
    name: `complete, of those ${RECEIVED[1]}`,
    of: rowShare(RECEIVED[1], 'complete'),
    target: 0.98,
    floor: 0.97,
  },
  {
    name: `complete, of those ${RECEIVED[2]}`,
    of: rowShare(RECEIVED[2], 'complete'),
    target: 0.98,
    floor: 0.8,
  },
  {
    name: 'received offsets with no doubt that lacks a cause',
    of: explainedShare,
    target: 1,
    floor: 0.997,
  },
];

/** A share of fewer histories than this is mostly chance. */
const LEAST_HISTORIES = 300;

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

function rowShare(table: string, row: string): Share['of'] {
  return (tally) => total(tally, table, row) / total(tally, table);
}

function explainedShare(tally: Tally): number {
  const sum = (row?: string): number =>
    RECEIVED.reduce((amount, table) => amount + total(tally, table, row), 0);
  return 1 - sum('unverifiable: NO CAUSE') / sum();
}

/** The shares that are under their floor or their target. */
export function missed(tally: Tally, level: 'floor' | 'target'): string[] {
  // An upgrade counts as a fault, and leaves much to the earlier method, which proves nothing.
  const isUpgrade = total(tally, 'histories', 'with no fault') === 0;
  if (total(tally, 'histories') < LEAST_HISTORIES || isUpgrade) return [];
  return SHARES.filter((share) => !(share.of(tally) >= share[level])).map(
    (share) => `${share.name}: ${percent(share.of(tally))}, under ${percent(share[level])}`,
  );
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
  return [
    ...lines,
    ...listed('DOUBT', tally.doubts),
    ...listed('ERROR', tally.errors),
    ...missed(tally, 'target').map((it) => `MISSED TARGET: ${it}`),
    ...missed(tally, 'floor').map((it) => `BELOW FLOOR: ${it}`),
  ].join('\n');
}

function listed(label: string, cases: Cases): string[] {
  return Object.keys(cases)
    .sort()
    .flatMap((what) => {
      const { histories, examples } = cases[what]!;
      return [`${label} in ${histories} histories: ${what}`, ...examples.map((it) => `    ${it}`)];
    });
}
