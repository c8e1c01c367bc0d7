/** A group that goes around the gateway shows only by its committed offset. */
import { expect, test } from 'vitest';
import { Script } from './script.ts';

test('a required group that only ever goes around the gateway is unverifiable', () => {
  const script = new Script({ groups: ['warehouse'] }).produce(30);
  script.committed.set('warehouse', 30);
  expect(script.rounds().verdicts()).toBe('0-30 unverifiable bypass');
  expect(script.everRaised()).toEqual([]);
});

test('committing the offset at which a member resumed does not hide a bypass', () => {
  const script = new Script().produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).lookUp(20).commit(20);
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 unverifiable bypass');
});

/** The group's offset is 0, and the log reader knows it. */
function standing() {
  const script = new Script().produce(100);
  script.committed.set('warehouse', 0);
  return script.rounds();
}

test('a group that has read around the gateway may have read to the end of the log', () => {
  const script = standing();
  script.committed.set('warehouse', 10);
  script.look();
  script.reset(20);
  script.consumer().lookUp().read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('0-20 unverifiable bypass, 20-30 complete');
});

test('a bypass counts though the log reader saw the reset that undid it before its report came', () => {
  const script = standing();
  script.committed.set('warehouse', 10);
  script.rounds(1);
  script.consumer({ id: 'admin', isMember: false }).lookUp(30).commit(10);
  expect(script.rounds().verdicts()).toBe('0-30 unverifiable bypass');
});

test('a commit around the gateway outranks one through it that came before the same look', () => {
  const script = standing();
  script.consumer().lookUp().read(0, 20).commit(20);
  script.committed.set('warehouse', 30);
  expect(script.rounds().verdicts()).toBe('0-20 complete, 20-30 unverifiable bypass');
  expect(script.view()!.committed).toBe(30);
});

test('a deleted topic is not lost to a group that never came through the gateway', () => {
  const script = new Script().produce(10);
  script.committed.set('warehouse', 4);
  script.look();
  script.log.state = 'deleted';
  expect(script.rounds().verdicts()).toBe('0-10 unverifiable bypass');
  expect(script.everRaised()).toEqual([]);
});
