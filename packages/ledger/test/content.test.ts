/** The producer's hashes, the log's and the consumer's. */
import { expect, test } from 'vitest';
import { Script } from './script.ts';

/** The hashes of a range, had the record at `offset` been changed on its way. */
function damaged({ log }: Script, begin: number, end: number, offset: number) {
  const record = log.entries[offset]!;
  log.entries[offset] = log.newRecord();
  const run = log.run(begin, end);
  log.entries[offset] = record;
  return { runs: [run] };
}

test('records that no proxy saw produced are delivered', () => {
  const script = new Script().produce(10);
  script.log.append(20);
  script.consumer().lookUp().read(0, 20).commit(20);
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 delivered');
});

test('records that the proxy could not hash on their way out are delivered', () => {
  const script = new Script().produce(10);
  script.consumer().lookUp().read(0, 10, { runs: undefined }).commit(10);
  expect(script.rounds().verdicts()).toBe('0-10 delivered');
});

test('the log settles hashes that were cut at different offsets', () => {
  const script = new Script().produce(20);
  script.reset(3);
  script.consumer().lookUp().read(3, 17).commit(17).close();
  expect(script.rounds().verdicts()).toBe('3-17 complete');
});

test('transaction markers need no hash', () => {
  const script = new Script().produce(4, { conditional: true });
  script.log.entries.push('marker');
  script.produce(10).consumer().lookUp().read(0, 10).commit(10);
  expect(script.rounds().verdicts()).toBe('0-10 complete');
});

test('a batch that is acknowledged twice is a retry', () => {
  const script = new Script().produce(7);
  script.log.append(10);
  script.acknowledge(script.log.run(4, 10));
  script.consumer().lookUp().read(0, 10).commit(10);
  expect(script.rounds().verdicts()).toBe('0-10 complete');
  expect(script.everRaised()).toEqual([]);
});

test('compaction is no corruption', () => {
  const script = new Script().produce(20);
  script.log.entries[15] = 'compacted';
  script.consumer().lookUp().read(0, 20).commit(20);
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 delivered');
  expect(script.everRaised()).toEqual([]);
});

test("a log that differs from what was acknowledged is the broker's finding, not the group's", () => {
  const script = new Script().produce(30);
  script.log.entries[15] = script.log.newRecord();
  script.consumer().lookUp().read(0, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 corrupt mismatch, 20-30 complete');
  expect(script.everRaised()).toMatchObject([{ group: null, tier: 'broker', begin: 10, end: 20 }]);
});

test.for([
  [false, []],
  [true, ['log 10-20 corrupt mismatch']],
] as const)('with no consumer, only a full read finds that: %s', ([full, findings]) => {
  const script = new Script({ full }).produce(30);
  script.log.entries[15] = script.log.newRecord();
  expect(script.rounds().findings()).toEqual(findings);
});

test('a corrupt finding holds its whole block, though the group has committed only part', () => {
  const script = new Script().produce(20);
  const app = script.consumer().lookUp();
  app.read(0, 20, damaged(script, 0, 20, 18)).commit(15);
  expect(script.rounds().findings()).toEqual(['warehouse 10-20 corrupt mismatch']);
});

test.for(['first', 'second'])(
  'records that are sent twice are corrupt if the %s copy is',
  (copy) => {
    const script = new Script().produce(10);
    const app = script.consumer().lookUp();
    app.receive(0, 10, copy === 'first' ? damaged(script, 0, 10, 5) : {});
    script.rounds();
    app.read(0, 10, copy === 'second' ? damaged(script, 0, 10, 5) : {}).commit(10);
    expect(script.rounds().verdicts()).toBe('0-10 corrupt mismatch');
  },
);

test('records that are sent twice in one flush are complete if both copies are sound', () => {
  const script = new Script().produce(30);
  script.consumer().lookUp().receive(0, 17).read(4, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('0-30 complete');
});

test('a corrupt copy that either of two groups may have got leaves both in doubt', () => {
  const script = new Script().produce(10);
  const members = ['warehouse', 'archive'].map((group) => script.consumer({ group }).lookUp());
  members[0]!.read(0, 10, damaged(script, 0, 10, 5));
  members[1]!.read(0, 10);
  for (const member of members) member.commit(10);
  script.rounds();
  expect([script.verdicts(), script.verdicts('archive')]).toEqual(
    Array(2).fill('0-10 unverifiable ambiguous-client'),
  );
});

test('an application that processed other content than the log holds is corrupt', () => {
  const script = new Script().produce(10);
  script.consumer().lookUp().read(0, 10).commit(10);
  script.interval('library', 0, 10, { group: 'warehouse', summary: 1 });
  expect(script.rounds().everRaised()).toMatchObject([
    { verdict: 'corrupt', tier: 'application', begin: 0, end: 10, state: 'open' },
  ]);
});
