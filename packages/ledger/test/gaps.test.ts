/** What the ledger concludes from a gap depends on whether every proxy has reported. */
import { expect, test } from 'vitest';
import { addGap, gapForEveryone } from '../src/gaps.ts';
import { Script } from './script.ts';

const SKIPPED = '0-10 complete, 10-20 skipped seek, 20-30 complete';
const BLIND = '0-10 complete, 10-20 unverifiable blind-window, 20-30 complete';

/** The group has read and committed [0, 10) through proxy a. */
function begun() {
  const script = new Script({}, ['a', 'b']).produce(30);
  const app = script.consumer().lookUp().read(0, 10).commit(10);
  script.rounds();
  return { script, app };
}

test('a gap is a finding only once every proxy has flushed after it', () => {
  const { script, app } = begun();
  script.proxy('b').isHeard = false;
  app.read(20, 30).commit(30);
  expect(script.rounds(6).verdicts()).toBe('0-10 complete');
  expect(script.everRaised()).toEqual([]);
  script.proxy('b').isHeard = true;
  expect(script.rounds(3).verdicts()).toBe(SKIPPED);
  expect(script.findings()).toEqual(['warehouse 10-20 skipped seek']);
});

const OUTAGES: [string, (script: Script) => unknown][] = [
  ['a report is missing', (it) => it.sign('b', { kind: 'mark' })],
  ['a proxy says that it dropped some', (it) => it.proxy('b').flush({ blind: true })],
  ['a proxy is unsure of the topic id', (it) => it.proxy('b').report({ id: '' }, { lost: true })],
  ['a proxy has no policy for the topic yet', (it) => (it.proxy('b').topics = ['other*'])],
  [
    'a proxy writes a newer version',
    (it) => it.write('{"version":3,"kind":"flush","incarnation":"next"}'),
  ],
  ['a proxy falls silent', (it) => (it.proxy('b').isHeard = false)],
  [
    'retention removed unread reports',
    (it) => it.ledger.apply(it.ledger.next + 5, { problem: 'malformed', cause: '' }),
  ],
];

test.for(OUTAGES)('a gap between two connections is unverifiable when %s', ([, cause]) => {
  const { script, app } = begun();
  app.reconnect();
  cause(script);
  app.read(20, 30).commit(30);
  expect(script.rounds(15).verdicts()).toBe(BLIND);
  expect(script.everRaised()).toEqual([]);
});

test.for([
  // A dropped look-up may have moved the member on inside this stream too.
  ['may have begun by then', 0, '0-10 complete, 10-30 unverifiable blind-window'],
  ['began afterwards', 2, BLIND],
] as const)(
  'a proxy has dropped some of a client, whose next stream %s',
  ([, rounds, verdicts]) => {
    const { script, app } = begun();
    app.reconnect();
    script.proxy('b').flush({ dropped: [{ id: 'app' }] });
    script.rounds(rounds);
    app.read(20, 30).commit(30);
    expect(script.rounds(15).verdicts()).toBe(verdicts);
    expect(script.everRaised()).toEqual([]);
  },
);

test('a gap is unverifiable when the client was fetching before the policy', () => {
  const { script, app } = begun();
  app.reconnect().read(20, 30, { midstream: true }).commit(30);
  expect(script.rounds().verdicts()).toBe(BLIND);
  expect(script.everRaised()).toEqual([]);
});

test('a jump on one connection is named though another proxy is silent', () => {
  const { script, app } = begun();
  script.proxy('b').isHeard = false;
  app.read(20, 30).commit(30);
  expect(script.rounds(15).verdicts()).toBe(SKIPPED);
});

test('two groups with one client id that read on are proved though another proxy is silent', () => {
  const script = new Script({}, ['a', 'b']).produce(10);
  const apps = ['warehouse', 'search'].map((group) =>
    script.consumer({ group }).lookUp().read(0, 10).commit(10),
  );
  script.rounds().proxy('b').isHeard = false;
  script.produce(30);
  for (const app of apps) app.read(10, 30).commit(30);
  script.rounds(12);
  expect(script.verdicts('warehouse')).toBe('0-30 complete');
  expect(script.verdicts('search')).toBe('0-30 complete');
});

test('a reset is named though a proxy is silent', () => {
  const { script, app } = begun();
  app.close();
  script.rounds();
  script.proxy('b').isHeard = false;
  script.reset(30);
  expect(script.rounds(15).verdicts()).toBe('0-10 complete, 10-30 skipped reset');
});

test("a client that goes over a limit leaves no doubt about another's gap", () => {
  const { script, app } = begun();
  app.reconnect();
  script.proxy('b').flush({ dropped: [{ id: 'greedy' }] });
  app.read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe(SKIPPED);
});

test('a proxy that signs off leaves no blind window', () => {
  const { script, app } = begun();
  app.reconnect();
  script.proxy('b').flush({ final: true });
  app.read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe(SKIPPED);
});

test('a written-off proxy that returns with its reports completes the range', () => {
  const script = new Script({}, ['a', 'b']).produce(30);
  const app = script.consumer().lookUp().read(0, 10).commit(10).reconnect('b');
  const held = script.holdBack(() => app.read(10, 20).reconnect('a'));
  script.proxy('b').isHeard = false;
  app.read(20, 30).commit(30);
  expect(script.rounds(13).verdicts()).toContain('20 unverifiable blind-window');

  for (const text of held) script.write(text);
  script.proxy('b').isHeard = true;
  expect(script.rounds().verdicts()).toBe('0-30 complete');
  expect(script.everRaised()).toEqual([]);
});

test('a written-off proxy that returns without them withdraws the findings made meanwhile', () => {
  const { script, app } = begun();
  app.read(10, 30).commit(30);
  script.proxy('b').isHeard = false;
  script.rounds(15).produce(50);
  app.reconnect().read(40, 50).commit(50);
  expect(script.rounds(6).findings()).toEqual(['warehouse 30-40 skipped seek']);

  script.proxy('b').flush({ blind: true, final: true });
  expect(script.rounds().verdicts()).toBe(
    '0-30 complete, 30-40 unverifiable blind-window, 40-50 complete',
  );
  expect(script.everRaised()).toMatchObject([{ state: 'resolved' }]);
});

test("a skip to the log's end is named though a proxy has crashed before", () => {
  const { script, app } = begun();
  app.read(10, 30).commit(30);
  script.proxy('b').isHeard = false;
  script.rounds(15).produce(50);
  app.reconnect().read(50, 50).commit(50);
  expect(script.rounds().verdicts()).toBe('0-30 complete, 30-50 skipped seek');
});

test('a dead sidecar leaves only its own client in doubt', () => {
  const script = new Script({}, ['a', 'b']);
  script.proxy('a').advertised = 'pod-a/localhost:9092';
  script.proxy('b').advertised = 'pod-b/localhost:9092';
  script.rounds(1).produce(30);
  const app = script.consumer().lookUp().read(0, 10).commit(10);
  script.consumer({ id: 'other', group: 'archive', via: 'b' }).lookUp().read(0, 10).commit(10);
  script.rounds();

  script.proxy('b').isHeard = false;
  script.committed.set('archive', 30);
  app.reconnect().read(20, 30).commit(30);
  script.rounds(15);
  expect(script.verdicts()).toBe(SKIPPED);
  expect(script.verdicts('archive')).toBe('0-10 complete, 10-30 unverifiable blind-window');
});

test.for([0, 300, -300, 300_000, -300_000])(
  'the verdicts are the same when a proxy is %i ms ahead',
  (skewMs) => {
    const script = new Script({}, ['a', 'b']).produce(40);
    script.skews.set('b', skewMs).set('reader', -skewMs);
    script.consumer().lookUp().reconnect('b').read(0, 20).commit(10).close();
    script.rounds(3).reset(20, { via: 'b' });
    script.rounds(3);
    script.consumer({ via: 'b' }).lookUp().reconnect('a').read(20, 25).read(30, 40).commit(40);
    expect(script.rounds().verdicts()).toBe(
      '0-10 complete, 10-20 skipped reset, 20-25 unverifiable prefetch, 25-30 skipped seek, 30-40 complete',
    );
  },
);

test('a report that is written twice counts once', () => {
  const { script } = begun();
  const mark = script.sign('a', { kind: 'mark' });
  expect([script.write(mark), script.write(mark)]).toEqual(['applied', 'duplicate']);
});

test('a reset soon after a proxy is lost is named, though a member fetched again', () => {
  const script = new Script({}, ['a', 'b']).produce(30);
  const app = script.consumer().lookUp().reconnect('b').read(0, 30).commit(10);
  script.rounds();
  script.proxy('b').isHeard = false;
  app.reconnect('a').read(10, 30).commit(20).commit(30).close();
  script.rounds(3).produce(60).rounds(1).reset(50, { id: 'admin' });
  expect(script.rounds(20).verdicts()).toContain('30-50 skipped reset');
});

test('a sidecar that does not watch the topic leaves no blind window on it', () => {
  const script = new Script({ groups: ['direct'] }, ['a', 'sidecar']);
  Object.assign(script.proxy('sidecar'), { topics: ['clicks'], advertised: 'pod/127.0.0.1:9092' });
  script.rounds().produce(30).rounds();
  script.committed.set('direct', 10);
  expect(script.rounds().verdicts('direct')).toBe('0-10 unverifiable bypass');
});

test('a member that moves on from a dead proxy and leaves is proved, and a reset after it is named', () => {
  const script = new Script({}, ['a', 'b']).produce(10);
  const app = script.consumer({ via: 'b' }).lookUp().read(0, 10).commit(10);
  script.rounds().proxy('b').isHeard = false;
  script.produce(20);
  app.moveTo('a').read(10, 20).commit(20);
  script.rounds(2).produce(40);
  app.read(20, 30).commit(30).close();
  script.rounds(1).consumer({ id: 'admin', isMember: false }).commit(40);
  script.consumer().lookUp();
  expect(script.rounds(12).verdicts()).toBe('0-30 complete, 30-40 skipped reset');
});

test.each([
  [500, 100, 500],
  [100, 500, 500],
  [null, 100, null],
])('two old gaps with the limits %s and %s are joined under the wider', (first, second, joined) => {
  const partition = { gaps: [] };
  for (let at = 1; at <= 16; at++) addGap(partition, gapForEveryone(at - 1, at));
  partition.gaps[0].doubtBelow = first;
  partition.gaps[1].doubtBelow = second;
  addGap(partition, gapForEveryone(16, 17));
  expect(partition.gaps[0]).toMatchObject({ after: 0, at: 2, doubtBelow: joined });
});
