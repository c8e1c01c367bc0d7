/** A group's offset moves, and no member has read up to it. */
import { expect, test } from 'vitest';
import { Script } from './script.ts';

/** The consumers and the admin tool all keep their library's default client id. */
const DEFAULT = { id: 'rdkafka', software: 'librdkafka' };
const RESET = '0-137 complete, 137-411 skipped reset, 411-600 complete';

function resetAndResume(script: Script) {
  script.rounds(1).reset(411, DEFAULT);
  script.rounds(1).consumer(DEFAULT).lookUp().read(411, 600).commit(600);
  return script.rounds();
}

test("a reset is named though the consumer's last long poll was answered after it left", () => {
  const script = new Script().produce(137);
  const app = script.consumer(DEFAULT).lookUp().read(0, 137).commit(137);
  app.position('leave', -1);
  script.produce(600);
  app.receive(137, 600).crash();
  expect(resetAndResume(script).verdicts()).toBe(RESET);
  expect(script.findings()).toEqual(['warehouse 137-411 skipped reset']);
});

test('a reset is named though the consumer had prefetched past it', () => {
  const script = new Script().produce(600);
  script.consumer(DEFAULT).lookUp().read(0, 600).commit(137).close();
  expect(resetAndResume(script).verdicts()).toBe(RESET);
  expect(script.findings()).toEqual(['warehouse 137-411 skipped reset']);
});

test('a reset is named though another group with the same client id reads everything', () => {
  const script = new Script().produce(137);
  const other = script.consumer({ ...DEFAULT, group: 'archive' });
  other.lookUp().read(0, 137).commit(137);
  script.consumer(DEFAULT).lookUp().read(0, 137).commit(137).close();
  script.produce(600);
  other.read(137, 600).commit(600);
  expect(resetAndResume(script).verdicts()).toBe(RESET);
  expect(script.verdicts('archive')).toBe('0-600 complete');
  expect(script.findings()).toEqual(['warehouse 137-411 skipped reset']);
});

/** The group has read [0, 10), and was then reset to 20. */
function skipped() {
  const script = new Script().produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).close();
  script.reset(20);
  return script.rounds();
}

test("another group's later read under the same client id leaves a finding open", () => {
  const script = skipped();
  script.consumer({ group: 'zealous' }).lookUp().read(0, 30).commit(30);
  expect(script.rounds().findings()).toEqual(['warehouse 10-20 skipped reset']);
  expect(script.verdicts()).toBe('0-10 complete, 10-20 skipped reset');
});

test('a finding resolves once the group has gone back and read the records', () => {
  const script = skipped();
  script.reset(10);
  script.consumer().lookUp().read(10, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('0-30 complete');
  expect(script.everRaised()).toMatchObject([{ begin: 10, end: 20, state: 'resolved' }]);
});

test('a reset past nothing but transaction markers skips nothing', () => {
  const script = new Script().produce(10);
  script.log.entries.push('marker', 'marker');
  script.consumer().lookUp().read(0, 10).commit(10).close();
  script.reset(12);
  expect(script.rounds().verdicts()).toBe('0-12 complete');
  expect(script.everRaised()).toEqual([]);
});

/** The group has read [0, 30), and has been reset to 10. */
function rewound() {
  const script = new Script().produce(45);
  script.consumer().lookUp().read(0, 30).commit(30).close();
  script.reset(10);
  return script.rounds();
}

test.for<[string, (script: Script) => unknown]>([
  ['the log reader has seen it move on', (it) => it.committed.set('warehouse', 45)],
  ['it is back where it was', (it) => it.consumer().lookUp().read(10, 30).commit(30).close()],
])('a late report of where a rewound group resumed is no bypass, though %s', ([, moveOn]) => {
  const script = rewound();
  script.flush();
  script.flush();
  moveOn(script);
  script.look();
  script.look();
  script.consumer({ id: 'admin', isMember: false }).lookUp(10).commit(45);
  expect(script.rounds().verdicts()).toBe('0-30 complete, 30-45 skipped reset');
});

test('the commits of a replay are forgotten once it has caught up', () => {
  const script = rewound();
  script.consumer().lookUp().read(10, 30).commit(15).commit(20).commit(30);
  expect(script.rounds().verdicts()).toBe('0-30 complete');
  expect(script.view()!.redelivered).toBe(20);
  expect(script.partition.groups[0]!.commits).toEqual([]);
});

test("a reset is named though no report orders it against the first member's only commit", () => {
  const script = new Script({}, ['a', 'b']).produce(30);
  const app = script.consumer().lookUp();
  script.rounds();
  app.read(0, 10).commit(10).close();
  script.consumer({ id: 'admin', isMember: false, via: 'b' }).commit(20);
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 skipped reset');
});

test("a reset is named though no report orders it against any of the first member's steps", () => {
  const script = new Script({}, ['a', 'b']).produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).close();
  script.consumer({ id: 'admin', isMember: false, via: 'b' }).commit(20);
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 skipped reset');
});

test("a member that cleared its group's offset may have followed the reset that set it", () => {
  const script = new Script({}, ['a', 'b']).produce(30);
  script.consumer({ id: 'admin', isMember: false, via: 'b' }).commit(20);
  script.consumer().lookUp(20).lookUp(-1).read(0, 10).commit(10).close();
  expect(script.rounds().everRaised()).toEqual([]);
});

/** Proxy `a` reports the steps only after all that `overtake` does. */
function overtaken(script: Script, steps: () => void, overtake: () => void) {
  const held = script.holdBack(steps);
  overtake();
  for (const report of held) script.write(report);
  return script.rounds();
}

test("a member's only commit is proved though it is reported after the reset that followed it", () => {
  const script = new Script({}, ['a', 'b']).produce(30);
  const app = script.consumer().lookUp().read(0, 10);
  script.rounds(3);
  const tool = script.consumer({ id: 'admin', isMember: false, via: 'b' });
  overtaken(
    script,
    () => app.commit(10).close(),
    () => tool.commit(20),
  );
  expect(script.verdicts()).toBe('0-10 complete, 10-20 skipped reset');
});

test('a reset is named though it is reported after the commit of the member that followed it', () => {
  const script = new Script({}, ['a', 'b']).produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).close();
  script.rounds();
  overtaken(
    script,
    () => script.consumer({ id: 'admin', isMember: false }).commit(20),
    () => script.consumer({ via: 'b' }).lookUp().read(20, 30).commit(30),
  );
  expect(script.verdicts()).toBe('0-10 complete, 10-20 skipped reset, 20-30 complete');
});

test("a member's proof stands when the next one, with its client id, only commits a seek", () => {
  const script = new Script().produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).close();
  script.consumer().commit(20).lookUp().close();
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 skipped seek');
});
