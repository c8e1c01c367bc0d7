/** A new leader may lack records that the old one had. */
import { expect, test } from 'vitest';
import { Script } from './script.ts';

const TRUNCATED = ['log 10-20 lost truncated'];

/** The group has read and committed ten records, and stays a member. */
function reading() {
  const script = new Script().produce(10);
  const app = script.consumer().lookUp().read(0, 10).commit(10);
  script.rounds();
  return { script, app, log: script.log };
}

test('a clean election leaves no doubt, whatever was being written', () => {
  const { script, app, log } = reading();
  script.produce(15);
  log.elect();
  script.produce(30);
  app.read(10, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('0-30 complete');
  expect(script.everRaised()).toEqual([]);
});

test('what the log reader had seen past the cut is lost, though no proxy saw it written', () => {
  const { script, log } = reading();
  log.append(20);
  script.look();
  log.elect(10);
  log.append(30);
  expect(script.rounds().findings()).toEqual(TRUNCATED);
});

test('what a consumer was sent by the old leader past the cut is lost', () => {
  const { script, app, log } = reading();
  log.append(20);
  app.read(10, 20);
  log.elect(10);
  script.produce(30);
  app.read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 lost truncated, 20-30 complete');
  expect(script.findings()).toEqual(TRUNCATED);
});

test('a block that a consumer was sent across the cut does not wait for the log', () => {
  const { script, app, log } = reading();
  log.append(20);
  app.read(10, 20).commit(15);
  script.policy.full = true;
  log.elect(15);
  expect(script.rounds(4).verdicts()).toBe('0-10 complete, 10-15 delivered, 15-20 lost truncated');
});

test('acknowledged records past the end of the log are lost, also if their report is late', () => {
  const { script, log } = reading();
  log.append(20);
  const run = log.run(10, 20);
  log.elect(10);
  script.look();
  script.acknowledge(run);
  expect(script.rounds().findings()).toEqual(TRUNCATED);
});

test.for(['before', 'after'])(
  'records are lost if those that replace them are acknowledged %s them',
  (order) => {
    const { script, app, log } = reading();
    log.append(20);
    const old = log.run(10, 20);
    log.elect(10);
    if (order === 'after') script.acknowledge(old);
    script.produce(30);
    if (order === 'before') script.acknowledge(old);
    app.read(10, 30).commit(30);
    expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 lost truncated, 20-30 complete');
    expect(script.findings()).toEqual(TRUNCATED);
  },
);

test.for<[string, (script: Script) => unknown]>([
  ['holds other records', () => {}],
  ['has been compacted', ({ log }) => (log.entries[12] = 'compacted')],
  ['has lost part of it to retention', ({ log }) => (log.start = 12)],
])('a block that either leader may have acknowledged is in doubt if the log %s', ([, change]) => {
  const { script, app, log } = reading();
  script.produce(20);
  log.elect(10);
  log.append(20);
  app.read(10, 20).commit(20);
  script.look();
  change(script);
  expect(script.rounds(12).verdicts()).toBe('0-10 complete, 10-20 unverifiable leader-change');
  expect(script.everRaised()).toEqual([]);
});

test('that doubt shows also for a group that has not read so far', () => {
  const { script, log } = reading();
  script.produce(20);
  log.elect(10);
  log.append(20);
  expect(script.rounds(12).verdicts()).toBe('0-10 complete, 10-20 unverifiable leader-change');
});

test('a block that the new leader has served needs no reading back', () => {
  const { script, app, log } = reading();
  log.elect();
  script.produce(20);
  app.read(10, 20).commit(20);
  script.look();
  log.start = 20;
  expect(script.rounds().verdicts()).toBe('0-20 complete');
});

test('a block that differs from the log well after an election is corrupt, not truncated', () => {
  const { script, log } = reading();
  script.policy.full = true;
  log.elect();
  script.rounds(3).produce(20);
  log.entries[15] = log.newRecord();
  expect(script.rounds().findings()).toEqual(['log 10-20 corrupt mismatch']);
});

test('records that a new leader took while the log reader had no answer are not lost', () => {
  const { script, app, log } = reading();
  log.state = 'offline';
  log.elect();
  script.rounds(2).produce(20).rounds(6);
  log.state = 'online';
  app.read(10, 20).commit(20);
  expect(script.rounds().verdicts()).toBe('0-20 complete');
  expect(script.everRaised()).toEqual([]);
});

test('a cut that retention has hidden leaves in doubt what was written since the last look', () => {
  const { script, app, log } = reading();
  log.append(20);
  app.read(10, 20).commit(20);
  log.elect(15);
  log.append(20);
  log.start = 20;
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 unverifiable leader-change');
});

test('an election that nobody saw before the topic was deleted leaves its rewrites in doubt', () => {
  const { script, app, log } = reading();
  script.produce(20);
  app.read(10, 20).commit(20);
  log.elect(10);
  script.produce(20);
  log.state = 'deleted';
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 unverifiable leader-change');
});

test.for([
  ['in sync', 'whole', '0-20 complete'],
  ['in sync', 'missing', '0-20 complete'],
  ['behind', 'whole', '0-20 complete'],
  ['behind', 'missing', '0-10 complete, 10-20 unverifiable leader-change'],
])('the new leader was %s, and reports are %s', ([leader, reports, verdicts]) => {
  const { script, app, log } = reading();
  if (leader === 'behind') log.inSync = [0];
  script.look();
  log.elect();
  script.look();
  script.produce(20);
  script.proxy().flush({ blind: reports === 'missing' });
  app.read(10, 20).commit(20);
  expect(script.rounds().verdicts()).toBe(verdicts);
});
