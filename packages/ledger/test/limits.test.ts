/** Each of the ledger's bounds, at it and one past it. */
import { expect, test } from 'vitest';
import { findingsOf, viewOf } from '../src/index.ts';
import { Script } from './script.ts';

/** The group reads ten offsets, and then so many times skips ten and reads ten. */
function skipping(times: number) {
  const script = new Script().produce(20 * times + 10);
  const app = script.consumer().lookUp();
  for (let begin = 0; begin <= 20 * times; begin += 20) {
    app.read(begin, begin + 10).commit(begin + 10);
    script.rounds(1);
  }
  return script.rounds(20);
}

test('a group has 50 open findings of a kind on a partition, and then the last one grows', () => {
  const widths = (times: number) =>
    findingsOf(skipping(times).partition).map(({ begin, end }) => end - begin);
  expect(widths(50)).toEqual(Array(50).fill(10));
  expect(widths(51)).toEqual([...Array(49).fill(10), 30]);
});

test('a group keeps 128 ranges on a partition, and then the oldest go', () => {
  const [below, past] = [63, 64].map((times) => skipping(times).view()!.ranges);
  expect([below!.length, below![0]!.begin]).toEqual([127, 0]);
  expect([past!.length, past![0]!.begin]).toEqual([128, 10]);
});

/** The group reads runs of these lengths. Between each two lies a record with no producer hash. */
function readingAroundHoles(lengths: number[]) {
  const script = new Script();
  const app = script.consumer().lookUp();
  for (const length of lengths) {
    const hole = script.log.end;
    const begin = hole === 0 ? 0 : hole + 1;
    script.log.append(begin);
    script.produce(begin + length);
    app.read(hole, begin).read(begin, begin + length);
    app.commit(begin + length);
    script.rounds(3);
  }
  return script.rounds().view()!.ranges;
}

test('a 129th range costs only the shortest of the older complete ones', () => {
  const lengths = [...Array(64).fill(100).with(9, 5), 2];
  const delivered = (ranges: ReturnType<typeof readingAroundHoles>) =>
    ranges.filter(({ verdict }) => verdict === 'delivered').map(({ begin, end }) => end - begin);
  expect(delivered(readingAroundHoles(lengths.slice(0, -1)))).toEqual(Array(63).fill(1));

  const past = readingAroundHoles(lengths);
  expect(delivered(past)).toEqual(Array(63).fill(1).with(8, 7));
  expect([past.length, past[0]!.begin, past.at(-1)!.verdict]).toEqual([127, 0, 'complete']);
});

test('a partition keeps 256 unread producer hashes, and then older ones join', () => {
  const produced = (batches: number) => {
    const script = new Script();
    for (let end = 1; end <= batches; end++) script.produce(end);
    return script.rounds(3).partition.produced;
  };
  expect(produced(256)).toHaveLength(256);
  const past = produced(257);
  expect(past.length).toBeLessThanOrEqual(256);
  expect(past.reduce((sum, { count }) => sum + count, 0)).toBe(257);
  expect(past.at(-1)).toMatchObject({ begin: 256, end: 257 });
});

test('a partition has 1,000 groups, and past that only room for a required one', () => {
  const script = new Script().produce(10);
  const commitFor = (group: string) => script.consumer({ group, id: group }).position('commit', 0);
  const outcomes = Array.from({ length: 1001 }, (_, at) => commitFor(`invented-${at}`));
  expect(outcomes).toEqual([...Array(1000).fill('applied'), 'over_limit']);

  script.policy.groups = ['warehouse'];
  script.rounds(1).produce(20).consumer().lookUp().read(0, 20).commit(20);
  expect(script.rounds(4).verdicts()).toBe('0-20 complete');
  expect(viewOf(script.partition).groups).toHaveLength(1001);
});

test('the state stays the same size however many records pass, also for a group that stops', () => {
  const script = new Script({ deadline_ms: 60_000 });
  const app = script.consumer().lookUp();
  script.consumer({ group: 'stopped', id: 'other' }).lookUp().commit(0).close();
  const sizes = [0, 1, 2].map((phase) => {
    for (let begin = phase * 3700; begin < (phase + 1) * 3700; begin += 37) {
      script.produce(begin + 37);
      app.read(begin, begin + 37).commit(begin + 37);
      script.rounds(1);
    }
    return JSON.stringify(script.partition).length;
  });
  expect(sizes[2]).toBeLessThan(sizes[0]! * 1.1);
  expect(script.rounds().verdicts()).toBe('0-11100 complete');
});

test('a partition keeps 2,048 streams, and a gap names every client that loses one', () => {
  const script = new Script().produce(10);
  for (let reader = 0; reader < 2049; reader++) {
    script.consumer({ isMember: false, software: reader % 2 ? 'a' : 'b' }).receive(5, 5);
  }
  const { gaps } = script.rounds(1).partition;
  expect(gaps.flatMap(({ clients }) => clients.map(({ software }) => software))).toEqual([
    'b',
    'a',
  ]);
});
