/** Records and a rule for them. Each record's number of violations is known without any engine. */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { sharedData } from '../../src/index.ts';

export interface Row {
  readonly value: Buffer;
  readonly violations: number;
}

export interface Dataset {
  readonly name: string;
  readonly rows: readonly Row[];
  readonly spec: object;
}

const GENERATED_SPEC = {
  owner: { key: 'Team', default: 'finops' },
  fields: [
    { name: 'Id', type: 'int', rule: 'Id > 0' },
    { name: 'Team', type: 'string' },
    { name: 'Cost', type: 'double', rule: 'Cost >= 0' },
    { name: 'Currency', type: 'string', rule: 'Currency.matches("^[A-Z]{3}$")' },
    { name: 'Start', type: 'timestamp' },
    { name: 'End', type: 'timestamp', rule: 'End > Start' },
    { name: 'Region', type: 'string', optional: true },
  ],
};

/** Generates 2,000 rows, of which one in a hundred has a negative cost. */
function generated(name: string, extraColumns: number): Dataset {
  const rows = Array.from({ length: 2000 }, (_, index) => {
    const bad = index % 100 === 42;
    const noise = (salt: number): string =>
      (Math.imul(index + salt, 0x9e3779b1) >>> 0).toString(36);
    const record = {
      Id: index + 1,
      Team: `team-${index % 50}`,
      Cost: (bad ? -1 : 1) * (1 + ((index * 7919) % 100_000) / 1000),
      Currency: ['USD', 'EUR', 'JPY'][index % 3],
      Start: `2024-09-${10 + (index % 20)}T08:00:00Z`,
      End: `2024-09-${10 + (index % 20)}T09:00:00Z`,
      Region: 'eu-west-1',
      Service: 'Object Storage',
      Resource: `bucket/${noise(0)}${noise(7)}`,
      ...Object.fromEntries(
        Array.from({ length: extraColumns }, (_, n) => [
          `AdditionalColumn${n}`,
          `value ${noise(n * 31)}`,
        ]),
      ),
    };
    return { value: Buffer.from(JSON.stringify(record)), violations: Number(bad) };
  });
  return { name, rows, spec: GENERATED_SPEC };
}

function focus(directory: string): Dataset {
  const read = (name: string): string => readFileSync(`${directory}/${name}`, 'utf8').trim();
  const verdicts = read('expected.jsonl')
    .split('\n')
    .map((line) => JSON.parse(line) as { line: number; violations: unknown[] });
  const counts = new Map(verdicts.map(({ line, violations }) => [line, violations.length]));
  const rows = read('costs.jsonl')
    .split('\n')
    .map((line, index) => ({ value: Buffer.from(line), violations: counts.get(index + 1) ?? 0 }));
  return {
    name: 'FOCUS billing rows',
    rows,
    spec: (parse(read('rules.yaml')) as { spec: object }).spec,
  };
}

const focusDirectory = sharedData('focus');

export const BILLING = focusDirectory
  ? focus(focusDirectory)
  : generated('generated 1.5 kB rows', 36);
export const SMALL = generated('200-byte records', 0);

/** The valid rows of a dataset, with a bad one in the middle of every `period` if that is given. */
export function withBadRows(dataset: Dataset, period?: number): Dataset {
  const good = dataset.rows.filter(({ violations }) => violations === 0);
  const bad = dataset.rows.filter(({ violations }) => violations > 0);
  if (period === undefined) return { ...dataset, rows: good };
  const rows = good
    .slice(0, good.length - (good.length % period))
    .map((row, index) =>
      index % period === period >> 1 ? bad[Math.floor(index / period) % bad.length]! : row,
    );
  return { ...dataset, rows };
}
