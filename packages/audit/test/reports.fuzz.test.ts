import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { digestRecords } from '../src/index.ts';
import { parseReport } from '../src/schema.ts';

const samples = readFileSync(`${import.meta.dirname}/fixtures/v1/reports.jsonl`, 'utf8')
  .trim()
  .split('\n');

test('the stored samples of version 1 are read, one of each kind, also with a byte order mark', () => {
  const kinds = samples.map((line) => (parseReport(`\uFEFF${line}\r\n`) as any).report?.kind);
  expect(new Set(kinds)).toEqual(
    new Set(['interval', 'position', 'flush', 'log', 'probe', 'round', 'acknowledgement']),
  );
});

test('a report that contradicts itself is malformed, and the cause names the field', () => {
  const interval = JSON.parse(samples.find((line) => line.includes('"parts"'))!);
  const cause = (change: object) =>
    (parseReport(JSON.stringify({ ...interval, ...change })) as any).cause;
  expect(cause({ later_field: 1 })).toBeUndefined();
  expect(cause({ summary: 2 ** 52 })).toMatch(/^summary/);
  expect(cause({ summary: 1 })).toMatch(/parts must add up/);
  expect(cause({ offset_end: interval.offset_begin })).toMatch(/offset_end/);
  expect(cause({ version: 3 })).toBe('version 3');
});

test('a listed offset must name one of the clients of its report', () => {
  const envelope = JSON.parse(samples.find((line) => line.includes('"flush"'))!);
  const cause = (client: number) => {
    const listings = [{ client, tick: 1, offset: 0 }];
    const partitions = [{ topic: 't', topic_id: 'id', partition: 0, listings }];
    const report = { ...envelope, version: 2, kind: 'traffic', clients: [{ id: 'a' }], partitions };
    return (parseReport(JSON.stringify(report)) as any).cause;
  };
  expect(cause(0)).toBeUndefined();
  expect(cause(1)).toMatch(/not in clients/);
});

test('a report with any value in any field is read or refused', async () => {
  await fc.assert(
    fc.property(
      fc.constantFrom(...samples),
      fc.nat(),
      fc.jsonValue({ maxDepth: 2 }),
      (line, index, value) => {
        const report = JSON.parse(line);
        const fields = Object.keys(report);
        const parsed = parseReport(
          JSON.stringify({ ...report, [fields[index % fields.length]]: value }),
        );
        expect('report' in parsed || parsed.cause.length > 0).toBe(true);
      },
    ),
  );
});

test('damaged records are digested whole or not at all', async () => {
  const sound = Buffer.from('1a000000026b0468690202610262100000020104686900', 'hex');
  expect(digestRecords(sound, 2)).toHaveLength(32);
  expect([1, 3].map((count) => digestRecords(sound, count))).toEqual([undefined, undefined]);
  const damage = fc.array(fc.tuple(fc.nat(sound.length - 1), fc.nat(255)), { maxLength: 4 });
  await fc.assert(
    fc.property(damage, fc.nat(sound.length), fc.nat(3), (changes, cut, count) => {
      const records = Buffer.from(sound);
      for (const [at, byte] of changes) records[at] = byte;
      expect([undefined, count * 16]).toContain(
        digestRecords(records.subarray(cut % 3 ? 0 : cut), count)?.length,
      );
    }),
  );
});
