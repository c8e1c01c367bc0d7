import { expect, test } from 'vitest';
import { Script } from './script.ts';

const SKIPPED = '0-10 complete, 10-20 seek, 20-30 complete';
const BLIND = '0-10 complete, 10-20 blind-window, 20-30 complete';

test('a gap is a finding only after two further flushes from every proxy', () => {
  const script = new Script();
  script.flushing.set('b', ['billing']);
  script.rounds(2);
  script.skip();
  script.rounds(1);
  script.flushing.delete('b');
  expect(script.rounds(4)).toBe('');
  script.flushing.set('b', ['billing']);
  expect(script.rounds(2)).toBe(SKIPPED);
});

test.for<[string, (script: Script) => unknown]>([
  ['a report is missing', (it) => it.sign('a', { kind: 'round' })],
  [
    'a proxy says that it dropped some',
    (it) => it.send('a', { kind: 'flush', interval_ms: 5000, topics: ['billing'], blind: true }),
  ],
  ['a proxy has no policy for the topic yet', (it) => it.flushing.set('b', ['other*'])],
  [
    'a proxy writes a newer version',
    (it) => it.raw('{"version":2,"kind":"flush","incarnation":"next"}'),
  ],
  [
    'a proxy falls silent',
    (it) => it.send('b', { kind: 'flush', interval_ms: 5000, topics: ['billing'] }),
  ],
  [
    'retention removed unread reports',
    (it) => it.ledger.apply(it.ledger.next + 5, { problem: 'malformed', cause: '' }),
  ],
  [
    'the client was fetching before the policy',
    (it) => it.position('midstream', 20, { group: '' }),
  ],
])('a gap is unverifiable when %s', ([, cause]) => {
  const script = new Script();
  cause(script);
  script.skip();
  expect(script.rounds(15)).toBe(BLIND);
  expect(script.ledger.changed.size).toBe(0);
});

test('a proxy that signs off leaves no blind window', () => {
  const script = new Script();
  script.send('b', { kind: 'flush', interval_ms: 5000, topics: ['billing'] });
  script.skip();
  script.send('b', { kind: 'flush', interval_ms: 5000, topics: ['billing'], final: true });
  expect(script.rounds()).toBe(SKIPPED);
});

test('a written-off proxy that returns with its reports completes the range', () => {
  const script = new Script();
  script.send('b', { kind: 'flush', interval_ms: 5000, topics: ['billing'] });
  script.skip();
  script.cover('producer', 10, 20);
  expect(script.rounds(15)).toBe(BLIND);
  script.cover('consumer', 10, 20, { via: 'b' });
  script.flushing.set('b', ['billing']);
  expect(script.rounds()).toBe('0-30 complete');
});

test('a written-off proxy that returns without them withdraws the findings made meanwhile', () => {
  const script = new Script(0);
  script.send('b', { kind: 'flush', interval_ms: 5000, topics: ['billing'] });
  script.rounds(15);
  script.log(0, 100);
  script.skip();
  expect(script.rounds()).toBe(SKIPPED);
  script.send('b', {
    kind: 'flush',
    interval_ms: 5000,
    topics: ['billing'],
    blind: true,
    final: true,
  });
  expect(script.rounds()).toBe(BLIND);
  expect([...script.ledger.changed.values()]).toMatchObject([{ state: 'resolved' }]);
});

test('committing the offset at which a member resumed does not hide a bypass', () => {
  const script = new Script();
  script.position('resume', 0);
  script.cover('consumer', 0, 10);
  script.position('commit', 10);
  script.position('resume', 20);
  script.position('commit', 20);
  expect(script.rounds()).toBe('0-10 delivered, 10-20 bypass');
});

test('a group that has read around the gateway may have read to the end of the log', () => {
  const script = new Script();
  script.position('resume', 0);
  script.log(0, 100, { committed: [['warehouse', 10]] });
  script.position('reset', 20, { client: 'admin' });
  script.cover('consumer', 20, 30);
  script.position('commit', 30);
  expect(script.rounds()).toBe('0-20 bypass, 20-30 delivered');
});

test('a deleted topic is not lost to a group that never came through the gateway', () => {
  const script = new Script(10);
  script.cover('producer', 0, 10);
  script.log(0, 10, { committed: [['warehouse', 4]] });
  script.log(0, 0, { state: 'deleted', bounds: undefined });
  expect(script.rounds()).toBe('4-10 bypass');
});

test('records of a deleted topic do not stay pending for a group that never started', () => {
  const script = new Script(10);
  const policy = { ...script.history.policy, groups: ['warehouse'] };
  script.log(0, 10, { policy });
  script.log(0, 0, { state: 'deleted', bounds: undefined, policy });
  expect(script.rounds()).toBe('0-10 log-gone');
});

test.for([
  [false, '0-10 complete'],
  [true, '0-5 complete, 5-10 leader-change'],
] as const)('an election leaves a doubt only if reports are missing: %s', ([blind, verdicts]) => {
  const script = new Script(5);
  script.position('resume', 0);
  const bounds = { start: 0, high_watermark: 10, end: 10, leader_epoch: 1, epoch_ends: [[0, 5]] };
  script.log(0, 10, { bounds });
  script.send('a', { kind: 'flush', interval_ms: 5000, topics: ['billing'], blind });
  script.cover('producer', 0, 10);
  script.cover('consumer', 0, 10);
  script.position('commit', 10);
  expect(script.rounds()).toBe(verdicts);
});

test('fetches count for a client that names its software on one connection only', () => {
  const script = new Script();
  script.position('resume', 0, { software: 'kgo' } as object);
  script.cover('consumer', 0, 10);
  script.cover('consumer', 10, 20, { software: 'librdkafka' } as object);
  script.position('commit', 20, { software: 'kgo' } as object);
  expect(script.rounds()).toBe('0-10 delivered, 10-20 seek');
});

test('a driver that commits what clients with no group have fetched is no finding', () => {
  const script = new Script();
  script.position('resume', 0, { client: 'driver' });
  script.cover('consumer', 0, 10, { client: 'executor' });
  script.position('reset', 10, { client: 'driver' });
  expect(script.rounds()).toBe('0-10 ambiguous-client');
});

test("kafkajs's reset markers are no positions", () => {
  const script = new Script();
  script.position('commit', -2);
  script.position('commit', 50);
  script.position('commit', -1);
  expect(script.rounds()).toBe('');
  expect(script.history.groups[0].committed).toBe(50);
});

test("another group's later read under the same client id leaves a finding open", () => {
  const script = new Script();
  script.skip();
  script.rounds();
  script.cover('consumer', 0, 30);
  script.position('commit', 30, { group: 'zealous' } as object);
  expect(script.rounds()).toBe(SKIPPED);
});

test('a deletion that stale metadata made up is taken back', () => {
  const script = new Script(10);
  script.cover('producer', 0, 10);
  script.position('resume', 0);
  script.log(0, 0, { state: 'deleted', bounds: undefined });
  expect(script.rounds()).toBe('0-10 topic-deleted');
  script.log(0, 10);
  expect(script.rounds()).toBe('');
  expect(script.history.findings).toEqual([]);
});

test('a group that was deleted is not owed what expires later', () => {
  const script = new Script(10);
  script.cover('producer', 0, 10);
  script.position('commit', 0);
  script.log(0, 10, { committed: [], all_groups: true });
  script.rounds();
  script.log(10, 10);
  script.rounds();
  expect(script.ledger.changed.size).toBe(0);
});

test('the state stays the same size however many records pass, also for a group that stops', () => {
  const script = new Script(0);
  script.position('resume', 0);
  script.position('resume', 0, { group: 'stopped', client: 'other' } as object);
  const sizes = [0, 1, 2].map((phase) => {
    for (let begin = phase * 3700; begin < (phase + 1) * 3700; begin += 37) {
      script.cover('producer', begin, begin + 37);
      script.cover('consumer', begin, begin + 37);
      script.position('commit', begin + 37);
      script.log(0, begin + 37);
      script.rounds(1);
    }
    return JSON.stringify(script.history).length;
  });
  expect(sizes[2]).toBeLessThan(sizes[0] * 1.1);
  expect(script.history.groups[0].verdicts).toMatchObject([{ begin: 0, verdict: 'complete' }]);
});

test.for([
  ['through the gateway', (script) => script.skip()],
  ['with the library', (script) => script.skipInApplication()],
] as const)(
  'a group that joins %s during a slow poll owes from its first record',
  async ([, join]) => {
    const script = new Script();
    await script.poll(() => join(script), [['warehouse', 30]]);
    expect(script.rounds()).toBe('0-10 complete, 10-20 seek, 20-30 complete');
  },
);

test("an application owes from its first record, though its clock is ahead of the auditor's", () => {
  const script = new Script();
  const auditorsTime = script.time;
  script.skipInApplication();
  script.log(0, 100, { committed: [['warehouse', 30]], time: auditorsTime });
  expect(script.rounds()).toBe('0-10 complete, 10-20 seek, 20-30 complete');
});

test('a commit around the gateway outranks one through it that came earlier in the same poll', async () => {
  const script = new Script();
  await script.poll(() => script.position('commit', 20), [['warehouse', 30]]);
  expect(script.history.groups[0].committed).toBe(30);
});
