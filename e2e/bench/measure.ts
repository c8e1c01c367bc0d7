/** Measures the proxies in alternating rounds, so that noise on the machine affects all alike. */
import { startCpuClock } from './contenders/contender.ts';
import type { Contender } from './contenders/contender.ts';
import type { Load, LoadTotals } from './load/produce.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);
const SAMPLE_SECONDS = 0.7;

export interface Case {
  readonly label: string;
  readonly contender: Contender;
  readonly load: Load;
  /** Set if no rule covers the load. The contender must then count no records. */
  readonly unchecked?: boolean;
}

/** Throughput per CPU-second of the contender, with one figure for each round. */
export interface Rates {
  readonly label: string;
  readonly megabytes: number[];
  readonly records: number[];
}

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * share)]!;
}

export function median(values: readonly number[]): number {
  return quantile(values, 0.5);
}

/** Throws unless the contender counted exactly the records and violations that were sent. */
export async function runChecked(
  { label, contender, load, unchecked }: Case,
  seconds: number,
): Promise<LoadTotals & { cpuSeconds: number }> {
  const before = await contender.counts?.(load.topic);
  const cpuSeconds = startCpuClock(contender.child);
  const done = await load.run(contender, seconds).catch((error: Error) => {
    throw contender.child.failure(`failed its load (${error.message})`);
  });
  const work = { ...done, cpuSeconds: cpuSeconds() };
  const after = await contender.counts?.(load.topic);
  for (const key of ['records', 'violations'] as const) {
    const expected = unchecked ? 0 : work[key];
    if (before && after && after[key] - before[key] !== expected) {
      throw new Error(`${label} counted ${after[key] - before[key]} ${key}, not ${expected}`);
    }
  }
  return work;
}

function spread(values: readonly number[], digits: number): string {
  const [middle, least, most] = [0.5, 0, 1].map((share) => quantile(values, share).toFixed(digits));
  return `${middle} (${least}-${most})`;
}

export function printTable(title: string, rows: string[][]): void {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column]!)));
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  console.log(`\n${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}

const warm = new WeakSet<Contender>();

/** The warm-up has several parts, so that it also covers opening and closing connections. */
export async function warmUp(cases: readonly Case[]): Promise<void> {
  for (const each of cases) {
    const seconds = warm.has(each.contender) ? 1.5 : each.contender.warmUpSeconds;
    for (let part = 0; part < 3; part++) await runChecked(each, seconds / 3);
    warm.add(each.contender);
  }
}

/** Prints medians and ranges. The last column compares each round's `by` with the first case's. */
export async function compare(
  title: string,
  cases: readonly Case[],
  by: 'megabytes' | 'records' = 'megabytes',
): Promise<Rates[]> {
  await warmUp(cases);
  const rates: Rates[] = cases.map(({ label }) => ({ label, megabytes: [], records: [] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, each] of cases.entries()) {
      const { bytes, records, cpuSeconds } = await runChecked(each, SAMPLE_SECONDS);
      rates[index]!.megabytes.push(bytes / 1e6 / cpuSeconds);
      rates[index]!.records.push(records / cpuSeconds);
    }
  }
  const [first] = rates as [Rates];
  printTable(title, [
    ['Per CPU-second', 'MB', 'Thousand records', `Against ${first.label}`],
    ...rates.map((each) => [
      each.label,
      spread(each.megabytes, 0),
      (median(each.records) / 1000).toFixed(0),
      spread(
        each[by].map((rate, round) => rate / first[by][round]!),
        2,
      ),
    ]),
  ]);
  return rates;
}
