/** Records leave the log before a group has read them. */
import { expect, test } from 'vitest';
import { isShown, viewOf } from '../src/index.ts';
import { PLACE } from './log.ts';
import { Script } from './script.ts';

/** Of 30 records, the group has read and committed ten, and has stopped. */
function stopped() {
  const script = new Script().produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).close();
  return script.rounds();
}

test('records that expire before a group gets to them are lost', () => {
  const script = stopped();
  script.log.start = 20;
  expect(script.rounds().findings()).toEqual(['warehouse 10-20 lost expired']);

  script.consumer().lookUp().receive(10, 10, { out_of_range: true }).read(30, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 lost expired, 20-30 skipped seek');
});

test('records that expire after they were fetched can still be committed', () => {
  const script = new Script().produce(30);
  const app = script.consumer().lookUp().read(0, 30).commit(10);
  script.log.start = 30;
  script.rounds();
  app.commit(30);
  expect(script.rounds().verdicts()).toBe('0-30 complete');
  expect(script.everRaised()).toEqual([]);
});

test('expired offsets that may have held no record are unverifiable', () => {
  const script = new Script().produce(10);
  script.consumer().lookUp().read(0, 10).commit(10).close();
  script.rounds().produce(30, { conditional: true });
  script.log.start = 30;
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-30 unverifiable log-gone');
});

test('a group that was deleted is not owed what expires later', () => {
  const script = stopped();
  script.committed.delete('warehouse');
  script.rounds();
  script.log.start = 30;
  expect(script.rounds().everRaised()).toEqual([]);
});

test('what was acknowledged after the last look at a deleted topic is lost with the rest', () => {
  const script = stopped().produce(40);
  script.log.state = 'deleted';
  expect(script.rounds().findings()).toEqual(['warehouse 10-40 lost topic-deleted']);
});

test("a deleted topic's records are lost, though its offsets vanished a look earlier", () => {
  const script = stopped();
  script.committed.delete('warehouse');
  script.rounds(1).log.state = 'deleted';
  expect(script.rounds().findings()).toEqual(['warehouse 10-30 lost topic-deleted']);
});

test('a deletion that stale metadata made up is taken back', () => {
  const script = stopped();
  script.log.state = 'deleted';
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-30 lost topic-deleted');
  script.log.state = 'online';
  expect(script.rounds().verdicts()).toBe('0-10 complete');
  expect(script.findings()).toEqual([]);
});

test.for([
  ['acknowledged', (it: Script) => it.produce(10), '0-10 lost topic-deleted'],
  ['unseen', (it: Script) => it.log.append(10), '0-10 unverifiable log-gone'],
] as const)(
  'the %s records of a deleted topic do not stay pending for a group that never started',
  ([, write, verdicts]) => {
    const script = new Script({ groups: ['warehouse'] });
    write(script);
    script.look();
    script.log.state = 'deleted';
    expect(script.rounds().verdicts()).toBe(verdicts);
  },
);

test('a group that first commits just before its topic is deleted keeps its verdicts', () => {
  const script = new Script().produce(30);
  script.consumer().lookUp().read(0, 20).commit(10);
  script.log.state = 'deleted';
  expect(script.rounds(20).verdicts()).toBe(
    '0-10 complete, 10-20 unverifiable log-gone, 20-30 lost topic-deleted',
  );
});

test('a topic that is made and deleted between two looks is accounted for', () => {
  const script = new Script({ groups: ['warehouse'] });
  const produced = [{ client: 0, begin: 0, parts: [[10, 10, 1]] as [number, number, number][] }];
  const partitions = [{ ...PLACE, topic_id: 'Ag', produced }];
  script.send('a', { kind: 'traffic', clients: [{ id: 'producer' }], partitions });
  const shown = [...script.rounds().ledger.partitions()].filter(isShown).map(viewOf);
  // Nobody saw whether the group had members, who may have read around the gateway.
  const ranges = [{ begin: 0, end: 10, verdict: 'unverifiable', reason: 'log-gone' }];
  expect(shown).toMatchObject([{ deleted: false }, { deleted: true, groups: [{ ranges }] }]);
});

test('an outage covers what was written between the last look and the deletion', () => {
  const script = new Script().produce(10);
  const app = script.consumer().lookUp().read(0, 10).commit(10);
  script.rounds().produce(30);
  app.reconnect();
  script.proxy().flush({ blind: true });
  app.read(20, 30).commit(30);
  script.log.state = 'deleted';
  expect(script.rounds().verdicts()).toBe(
    '0-10 complete, 10-20 unverifiable blind-window, 20-30 complete',
  );
});
