import { styleText } from 'node:util';
import type { Metrics } from '../src/index.ts';

interface Row {
  rate: number;
  cells: string[];
}

const HEADINGS = ['OWNER', 'RECORDS', 'VIOLATIONS', 'FAILURE RATE', 'MOST OFTEN'];

/**
 * Removes control characters from an owner's name, which comes from a record that anyone may send
 * to the demo.
 */
const printable = (text: string): string => text.replace(/\p{Cc}/gu, '?').slice(0, 32);

function rowOf(metrics: Metrics, topic: string, owner: string): Row {
  const records = metrics.sum('records_total', { topic, owner });
  const rate = metrics.sum('records_total', { topic, owner, result: 'invalid' }) / records;
  const [worst] = metrics
    .select('violations_total', { topic, owner })
    .sort((a, b) => b.value - a.value);
  const cells = [
    printable(owner),
    records.toLocaleString('en'),
    metrics.sum('violations_total', { topic, owner }).toLocaleString('en'),
    `${(rate * 100).toFixed(1)}%`,
    worst ? `${worst.labels.check} (${worst.labels.reason})` : '',
  ];
  return { rate, cells };
}

/** The owners of a topic's records, highest failure rate first. */
function rowsOf(metrics: Metrics, topic: string): Row[] {
  return Object.keys(metrics.sumBy('owner', 'records_total', { topic }))
    .map((owner) => rowOf(metrics, topic, owner))
    .sort((a, b) => b.rate - a.rate)
    .slice(0, 10);
}

/**
 * The gateway's metrics as lines, with a table for each topic that has had a record. `formats` has
 * the name of each topic's format.
 */
export function ownerTables(metrics: Metrics, formats: Record<string, string>): string[] {
  const tables = Object.entries(formats).flatMap(([topic, format]) => {
    const rows = rowsOf(metrics, topic);
    return rows.length === 0 ? [] : ['', `${topic} (${format})`, ...tableOf(rows)];
  });
  return tables.slice(1);
}

function tableOf(rows: Row[]): string[] {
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
