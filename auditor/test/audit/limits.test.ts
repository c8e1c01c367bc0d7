import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Snapshots } from '../../src/state/snapshot.ts';
import { WholeView } from '../../src/view/whole-view.ts';
import { Script } from './script.ts';

/** The group reads ten offsets, and then so many times skips ten and reads ten. */
function skipping(times: number) {
  const script = new Script(20 * times + 10);
  script.position('resume', 0);
  for (let begin = 0; begin <= 20 * times; begin += 20) {
    script.cover('producer', begin, begin + 10);
    script.cover('consumer', begin, begin + 10);
  }
  script.position('commit', 20 * times + 10);
  script.rounds(times);
  return script.history;
}

test('a group has 50 open findings of a kind on a partition, and then the last one grows', () => {
  const widths = (times: number) => skipping(times).findings.map(({ begin, end }) => end - begin);
  expect(widths(50)).toEqual(Array(50).fill(10));
  expect(widths(51)).toEqual([...Array(49).fill(10), 30]);
});

test('a group keeps 128 ranges on a partition, and then the oldest go', () => {
  const [below, past] = [63, 64].map((times) => skipping(times).groups[0].verdicts);
  expect([below.length, below[0].begin]).toEqual([127, 0]);
  expect([past.length, past[0].begin]).toEqual([128, 10]);
});

/** The group reads runs of these lengths. Between each two lies a record with no producer hash. */
function readingAroundHoles(lengths: number[]) {
  const script = new Script(100_000);
  script.position('resume', 0);
  let begin = 0;
  for (const length of lengths) {
    if (begin > 0) script.cover('consumer', begin - 1, begin);
    script.cover('producer', begin, begin + length);
    script.cover('consumer', begin, begin + length);
    script.position('commit', begin + length);
    script.rounds();
    begin += length + 1;
  }
  return script.history.groups[0].verdicts;
}

test('a 129th range costs only the shortest of the older complete ones', () => {
  const lengths = [...Array(64).fill(100).with(9, 5), 2];
  const delivered = (verdicts) =>
    verdicts.filter(({ verdict }) => verdict === 'delivered').map(({ begin, end }) => end - begin);
  expect(delivered(readingAroundHoles(lengths.slice(0, -1)))).toEqual(Array(63).fill(1));

  const past = readingAroundHoles(lengths);
  expect(delivered(past)).toEqual(Array(63).fill(1).with(8, 7));
  expect([past.length, past[0].begin, past.at(-1).verdict]).toEqual([127, 0, 'complete']);
});

test('the view has 5,000 closed findings, and then the oldest go', () => {
  const path = `${import.meta.dirname}/../fixtures/v1/audit-finding.json`;
  const closed = JSON.parse(readFileSync(path, 'utf8'));
  const view = new WholeView(1, new Snapshots('reports'), new Map());
  const add = (foundAt: number) => {
    const value = Buffer.from(JSON.stringify({ ...closed, id: `${foundAt}`, foundAt }));
    view.addStoredFinding({ value } as never);
  };
  const kept = () => [view.findings().length, view.findings().at(-1)!.id];
  for (let at = 1; at <= 5000; at++) add(at);
  expect(kept()).toEqual([5000, '1']);
  add(5001);
  expect(kept()).toEqual([5000, '2']);
});

test('a partition keeps 256 unread producer hashes, and then older ones join', () => {
  const produced = (batches: number) => {
    const script = new Script(batches);
    for (let at = 0; at < batches; at++) script.cover('producer', at, at + 1);
    script.rounds(3);
    return script.history.produced;
  };
  expect(produced(256)).toHaveLength(256);
  const past = produced(257);
  expect(past.length).toBeLessThanOrEqual(256);
  expect(past.reduce((sum, { count }) => sum + count, 0)).toBe(257);
  expect(past.at(-1)).toMatchObject({ begin: 256, end: 257 });
});
