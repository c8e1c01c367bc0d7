import * as fc from 'fast-check';
import kafkajs from 'kafkajs';
import { expect, test } from 'vitest';
import { digestContent, HashedBatch, Recorder, ReportSequencer, summarise } from '../src/index.ts';
import { defaultPartitioner } from '../src/reporter/partitioner.ts';
import { Run } from '../src/run.ts';
import { parseReport } from '../src/schema.ts';

const stream = { tier: 'producer', topic: 't', partition: 0, client: 'c' } as const;
const records = (begin: number, end: number) =>
  Array.from({ length: end - begin }, (_, at) => ({ value: `${begin + at}` }));
const stretch = (begin: number, end: number) => ({
  begin,
  end,
  batch: new HashedBatch(digestContent(records(begin, end)), begin),
});

test('contiguous batches become valid reports that end on the grid, and a gap starts another', () => {
  const recorder = new Recorder();
  for (const [begin, end] of [
    [3, 8],
    [8, 27],
    [30, 31],
  ])
    recorder.cover(stream, stretch(begin, end), 10);
  const [reports] = new ReportSequencer().route(recorder.drain().observations, 1);
  expect(reports).toMatchObject(
    [
      [3, 10],
      [10, 20],
      [20, 27],
      [30, 31],
    ].map(([begin, end], sequence) => {
      return {
        sequence,
        offset_begin: begin,
        offset_end: end,
        count: end - begin,
        summary: summarise(records(begin, end), begin),
      };
    }),
  );
  for (const report of reports) expect(parseReport(JSON.stringify(report))).toEqual({ report });
});

test('a hole of a billion offsets is one report', () => {
  const recorder = new Recorder();
  recorder.cover(stream, { ...stretch(1e9 + 1, 1e9 + 3), begin: 0 }, 10);
  expect(recorder.drain().observations).toMatchObject([
    { offset_begin: 0, offset_end: 1e9 + 3, count: 2 },
  ]);
});

test('any two runs that touch share a boundary, and have few', async () => {
  const offsets = fc.uniqueArray(fc.integer({ min: 0, max: 2 ** 34 }), {
    minLength: 4,
    maxLength: 4,
  });
  const boundaries = (begin: number, end: number) => {
    const run = new Run(begin);
    run.extend(Math.floor((begin + end) / 2));
    run.extend(end);
    return [begin, ...run.parts.map(([size]) => (begin += size))];
  };
  await fc.assert(
    fc.property(offsets, (four) => {
      const [a, b, c, d] = four.sort((x, y) => x - y);
      const [one, other] = [boundaries(a, c), boundaries(b, d)];
      expect(one.some((offset) => other.includes(offset))).toBe(true);
      expect(one.length).toBeLessThan(72);
    }),
  );
});

test('past its capacity the recorder drops what is new, and still grows its runs', () => {
  const recorder = new Recorder({ capacity: 100 });
  for (let partition = 0; partition < 1000; partition++)
    recorder.cover({ ...stream, partition }, stretch(0, 1), 10);
  recorder.cover(stream, stretch(1, 2), 10);
  const { observations } = recorder.drain();
  expect(observations).toHaveLength(100);
  expect(observations[0]).toMatchObject({ offset_end: 2 });
  expect(recorder.drain()).toEqual({ observations: [] });
});

test('names that only differ in where they split stay apart', () => {
  const recorder = new Recorder();
  recorder.cover({ ...stream, client: 'ab', group: 'c' }, stretch(0, 1), 10);
  recorder.cover({ ...stream, client: 'a', group: 'bc' }, stretch(1, 2), 10);
  expect(recorder.drain().observations).toHaveLength(2);
});

test('a key goes to the partition that kafkajs would choose', async () => {
  const [ours, theirs] = [defaultPartitioner(), kafkajs.Partitioners.DefaultPartitioner()];
  const partitionMetadata = Array.from({ length: 7 }, (_, partitionId) => ({
    partitionId,
    leader: 1,
  })) as never;
  await fc.assert(
    fc.property(
      fc.oneof(
        fc.string({ unit: 'grapheme' }),
        fc.uint8Array().map((it) => Buffer.from(it)),
      ),
      (key) => {
        const args = { topic: 't', partitionMetadata, message: { key, value: null } };
        expect(ours(args)).toBe(theirs(args));
      },
    ),
  );
});
