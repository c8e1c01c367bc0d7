import { expect, test } from 'vitest';
import { isQuarantined, MAX_HEADER_BYTES, violationsHeader } from '@kafka-gatekeeper/stored';
import {
  buildBatch,
  readRecords,
  RecordBatch,
  RecordCursor,
  splitBatches,
} from '@kafka-gatekeeper/wire';
import { withhold } from '../src/fetch/withhold.ts';
import { fitMarks } from '../src/produce/fit.ts';
import { hasMarks } from '../src/produce/mark.ts';
import { openBatch } from '../src/produce/open-batch.ts';
import { runOnFrame } from '../src/relay/work.ts';

const run = (work) => runOnFrame(Buffer.alloc(0), false, () => work);

const LIMITS = { maxBatchBytes: 1 << 20, maxBatchRecords: 100 };
const violation = { rule: 'finops/cost', check: 'cost', reason: 'expression' };
const verdict = { action: 'Quarantine', owner: 'ads', violations: [violation] };

async function marked(badIndices, options) {
  const records = ['a', 'b', 'c'].map((text, timestamp) => ({
    value: Buffer.from(text),
    timestamp,
  }));
  const open = await run(openBatch(buildBatch(records, options), LIMITS));
  const toMark = badIndices.map((index) => ({ index, verdict }));
  return (await run(fitMarks(open, toMark, { maxBatchBytes: 1 << 20, keepsFlag: true }))).bytes;
}

test.each(['none', 'gzip', 'snappy', 'lz4', 'zstd'])(
  'a mark leaves all else in a %s batch as it was',
  async (compression) => {
    const batch = new RecordBatch(
      await marked([1], { compression, producerId: 7n, producerEpoch: 2, baseSequence: 40 }),
    );
    expect(batch).toMatchObject({
      compression,
      count: 3,
      lastOffsetDelta: 2,
      producerId: 7,
      producerEpoch: 2,
      baseSequence: 40,
    });
    expect(batch.hasValidCrc()).toBe(true);
    expect(
      [...readRecords(batch.bytes)].map(({ value, timestamp, headers }) => [
        String(value),
        timestamp,
        headers.length,
      ]),
    ).toEqual([
      ['a', 0, 0],
      ['b', 1, 1],
      ['c', 2, 0],
    ]);
  },
);

test('a batch needs rebuilding only if a producer has marked it', async () => {
  const needsIt = async (bytes) => hasMarks(await run(openBatch(bytes, LIMITS)));
  expect([await needsIt(await marked([])), await needsIt(await marked([1]))]).toEqual([
    false,
    true,
  ]);
});

test('the header stays within its bound, valid, and readable as a quarantine', () => {
  const violations = Array(500).fill({ ...violation, check: '"'.repeat(128) });
  const value = violationsHeader({ ...verdict, owner: '\u0001'.repeat(9000), violations });
  expect(value.length).toBeLessThanOrEqual(MAX_HEADER_BYTES);
  const header = JSON.parse(value);
  expect(header.violations.length + header.omitted).toBe(500);

  const batch = new RecordBatch(
    buildBatch([{ value: null, headers: [{ key: 'kafka-gatekeeper-violations', value }] }]),
  );
  const cursor = new RecordCursor(batch, batch.payload);
  expect(cursor.next() && isQuarantined(cursor)).toBe(true);
});

test('a filtered batch keeps its span of offsets, and an emptied one becomes a marker', async () => {
  const fetched = Buffer.concat([
    await marked([0, 2], { baseOffset: 10 }),
    await marked([0, 1, 2], { baseOffset: 13 }),
  ]);
  const { bytes, withheld } = await run(withhold(fetched, 1 << 20, () => true));
  expect(withheld).toBe(5);
  expect(splitBatches(bytes).batches).toMatchObject([
    { baseOffset: 10, lastOffset: 12, count: 1, isControl: false },
    { baseOffset: 15, lastOffset: 15, count: 1, isControl: true },
  ]);
  expect([...readRecords(bytes)].map(({ offset }) => offset)).toEqual([11]);
});

test('no record of a cut-off last batch is served', async () => {
  const cutOff = (await marked([0], { baseOffset: 3 })).subarray(0, -1);
  const served = async (first) => {
    const fetched = Buffer.concat([first, cutOff]);
    return (await run(withhold(fetched, 1 << 20, () => true))).bytes ?? fetched;
  };
  const clean = buildBatch([{ value: Buffer.from('a') }]);
  expect(await served(clean)).toEqual(
    Buffer.concat([clean, cutOff.subarray(0, 61)], clean.length + cutOff.length),
  );
  expect(splitBatches(await served(await marked([1])))).toMatchObject({
    batches: [{ count: 2 }],
    rest: 0,
  });
});
