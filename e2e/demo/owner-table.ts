import { styleText } from 'node:util';
import type { Metrics } from '../src/index.ts';

const HEADINGS = ['OWNER', 'RECORDS', 'VIOLATIONS', 'FAILURE RATE', 'MOST OFTEN'];

/**
 * Removes control characters from an owner's name, which comes from a record that anyone may send
 * to the demo.
 */
const printable = (text: string): string => text.replace(/\p{Cc}/gu, '?').slice(0, 32);

function rowOf(metrics: Metrics, owner: string): { rate: number; cells: string[] } {
  const records = metrics.sum('records_total', { owner });
  const rate = metrics.sum('records_total', { owner, result: 'invalid' }) / records;
  const [worst] = metrics.select('violations_total', { owner }).sort((a, b) => b.value - a.value);
  const cells = [
    printable(owner),
    records.toLocaleString('en'),
    metrics.sum('violations_total', { owner }).toLocaleString('en'),
    `${(rate * 100).toFixed(1)}%`,
    worst ? `${worst.labels.check} (${worst.labels.reason})` : '',
  ];
  return { rate, cells };
}

/**
 * The gateway's metrics as the lines of a table, highest failure rate first. Empty until the first
 * record.
 */
export function ownerTable(metrics: Metrics): string[] {
  const rows = Object.keys(metrics.sumBy('owner', 'records_total'))
    .map((owner) => rowOf(metrics, owner))
    .sort((a, b) => b.rate - a.rate)
    .slice(0, 10);
  if (rows.length === 0) return [];

  const widths = HEADINGS.map((heading, column) =>
    Math.max(heading.length, ...rows.map(({ cells }) => cells[column]!.length)),
  );
  const isNumeric = (column: number): boolean => column >= 1 && column <= 3;
  const align = (cells: string[]): string =>
    cells
      .map((cell, at) => (isNumeric(at) ? cell.padStart(widths[at]!) : cell.padEnd(widths[at]!)))
      .join('   ')
      .trimEnd();
  const colourOf = (rate: number) => (rate === 0 ? 'green' : rate < 0.05 ? 'yellow' : 'red');
  return [
    styleText('bold', align(HEADINGS)),
    ...rows.map(({ rate, cells }) => styleText(colourOf(rate), align(cells))),
  ];
}
