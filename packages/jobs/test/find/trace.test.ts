import { beforeEach, expect, test, vi } from 'vitest';
import {
  DEAD_LETTER_HEADER,
  recordId,
  REPLAY_HEADER,
  VIOLATIONS_HEADER,
} from '@kafka-gatekeeper/stored';
import {
  recordStory,
  traceTopic,
  violationMessage,
  type RecordStory,
} from '../../src/find/index.ts';
import { verdictsOn } from '../../src/find/verdicts.ts';
import { append, forbidden, silent, topics } from './memory-cluster.ts';
import { BASE, rulesWith } from './requests.ts';

vi.mock('@kafka-gatekeeper/kafka', async (original) => ({
  ...(await original<object>()),
  KafkaClient: (await import('./memory-cluster.ts')).MemoryClient,
}));

beforeEach(() => [topics, forbidden, silent].forEach((each) => each.clear()));

const BAD = '{"id":1,"cost":-1}';
const violations = [{ rule: 'cost', check: 'cost', reason: 'expression', message: 'is false' }];
const header = (key, value) => ({
  key,
  value: Buffer.from(typeof value === 'string' ? value : JSON.stringify(value)),
});
const MARK = header(VIOLATIONS_HEADER, { action: 'Quarantine', version: 1, violations });
const ID = recordId({ topic: 'bills', partition: 0 }, [0], { key: null, value: Buffer.from(BAD) });
const complete = { begin: 0, end: 9, verdict: 'complete' };

function auditWith(
  ranges: object[] = [complete],
  { start = 0, topicId = 'id-of-bills' } = {},
): any {
  const groups = [{ group: 'warehouse', start, ranges }];
  return { partitions: [{ topic: 'bills', topicId, partition: 0, groups }], notAudited: [] };
}

async function trace(more = {}) {
  const request = { ...BASE, where: 'self.id == 1', audit: () => auditWith(), ...more };
  const stories: RecordStory[] = [];
  const summary = await traceTopic(request, (story) => stories.push(recordStory.parse(story)));
  return { ...summary, stories };
}

function quarantine(more = {}) {
  append('bills', [{ value: BAD, headers: [MARK] }]);
  const entry = { version: 1, topicId: 'id-of-bills', from: [0], earlierRules: [], replayKey: 'k' };
  append('gk.quarantine', [{ key: 'topic/bills', value: JSON.stringify({ ...entry, ...more }) }]);
}

const journal = (entry) =>
  append('gk.replays', [{ key: `bills/${ID}`, value: JSON.stringify(entry) }]);

function letter(more, value = BAD) {
  const source = { version: 1, id: ID, topic: 'bills', partition: 0, timestamp: 5, violations };
  const rest = { transactional: false, clientId: null, owner: 'ads', ...more };
  append('letters', [{ value, headers: [header(DEAD_LETTER_HEADER, { ...source, ...rest })] }]);
}

test.for([
  [{}, 'withheld', 'withheld'],
  [{ releasedAt: 5 }, 'released', 'unverifiable'],
  [{ from: [1] }, 'stored', 'complete'],
] as const)(
  'under the entry %o a marked record in a complete range is %s',
  async ([entry, state, warehouse]) => {
    quarantine(entry);
    expect((await trace()).stories).toMatchObject([
      { state, groups: { warehouse }, marks: { action: 'Quarantine' } },
    ]);
  },
);

test('without the quarantine log, a marked record is not called complete', async () => {
  quarantine();
  forbidden.add('gk.quarantine');
  const stories = [{ state: 'marked', groups: { warehouse: 'unverifiable' } }];
  expect(await trace()).toMatchObject({ exhaustive: false, stories });
});

test('without the journal, a withheld record is not said to have missed its group', async () => {
  quarantine();
  expect((await trace()).stories).toMatchObject([{ reached: { warehouse: 'no' } }]);
  journal({});
  forbidden.add('gk.replays');
  expect((await trace()).stories).toMatchObject([{ reached: { warehouse: 'unknown' } }]);
});

const original = { topic: 'bills', partition: 0, offset: 0, timestamp: 1000, state: 'withheld' };

test.for([{}, { original, copy: { partition: 0, offset: 1 } }])(
  'a replay with the entry %o is followed both ways',
  async (entry) => {
    quarantine();
    append('bills', [{ value: BAD, headers: [header(REPLAY_HEADER, ID)] }]);
    journal(entry);
    const groups = { warehouse: 'complete' };
    const reached = { warehouse: 'yes' };
    expect((await trace({ order: 'newest' })).stories).toMatchObject([
      { reached, groups, original: { offset: 0, repaired: false } },
      {
        reached,
        groups: { warehouse: 'withheld' },
        fate: { kind: 'replayed' },
        copy: { offset: 1, groups },
      },
    ]);
  },
);

test('a repaired copy that no longer matches, and was withheld in its turn, is not complete', async () => {
  quarantine();
  append('bills', [{ value: '{"id":2}', headers: [header(REPLAY_HEADER, ID), MARK] }]);
  journal({ fate: 'repaired', copy: { partition: 0, offset: 1 } });
  expect((await trace()).stories).toMatchObject([{ copy: { groups: { warehouse: 'withheld' } } }]);
});

test('a copy that was repaired into another owner’s record is not told of', async () => {
  quarantine();
  append('bills', [{ value: '{"id":1,"team":"other"}', headers: [header(REPLAY_HEADER, ID)] }]);
  journal({ fate: 'repaired', original, copy: { partition: 0, offset: 1 } });
  const { stories } = await trace({ maySee: (view) => view.valueLength === BAD.length });
  expect(stories).toMatchObject([{ copy: undefined, reached: { warehouse: 'unknown' } }]);
});

test('a story is told before the rest of the topic has been read', async () => {
  append('bills', [{ value: BAD }]);
  append('bills', [{ value: JSON.stringify({ note: 'x'.repeat(2 << 20) }) }]);
  const stop = new AbortController();
  const request = { ...BASE, where: 'self.id == 1', signal: stop.signal };
  expect(await traceTopic(request, () => stop.abort())).toMatchObject({
    matched: 1,
    scanned: 1,
    stoppedBy: 'cancelled',
  });
});

test('a record that Kafka may have deleted is not called missing', async () => {
  append('bills', [{ value: BAD }, { value: '{"id":2}' }]);
  topics.get('bills')![0]!.begin = 1;
  expect(await trace()).toMatchObject({
    matched: 0,
    exhaustive: false,
    notes: [expect.stringContaining('deleted older records')],
  });
});

test('an unconfirmed letter is told only if the log lacks its record', async () => {
  const rules = rulesWith({ action: 'Quarantine', deadLetter: { topic: 'letters' } });
  const contents = { key: null, value: Buffer.from(BAD) };
  const id = recordId({ topic: 'bills', partition: 0 }, [undefined, 1000, 0], contents);
  letter({ fate: 'withheld', offset: null, id });
  append('bills', [{ value: '{"id":2}' }]);
  expect((await trace({ rules })).stories).toMatchObject([{ state: 'unconfirmed' }]);
  quarantine();
  expect(await trace({ rules })).toMatchObject({ matched: 1, stories: [{ offset: 1 }] });
});

test("a deleted topic's journal entries and verdicts do not apply", async () => {
  quarantine();
  journal({ topicId: 'old' });
  const { stories, notes } = await trace({
    audit: () => auditWith([complete], { topicId: 'old' }),
  });
  expect([stories[0]!.fate, stories[0]!.groups]).toEqual([undefined, {}]);
  expect(notes).toEqual([expect.stringContaining('another topic named bills')]);
});

test('a refused record is found in its dead letter, once', async () => {
  append('bills', [{ value: '{"id":2}' }]);
  for (const _ of ['first', 'retry']) letter({ fate: 'refused', offset: null });
  letter({ fate: 'refused', offset: null, id: 'other', topic: 'other' });
  journal({ fate: 'discarded', reason: 'a test' });
  const rules = rulesWith({ action: 'Reject', deadLetter: { topic: 'letters' } });
  expect((await trace({ rules })).stories).toMatchObject([
    {
      offset: null,
      reached: { warehouse: 'no' },
      groups: { warehouse: 'refused' },
      fate: { reason: 'a test' },
      today: { action: 'Reject' },
    },
  ]);
  const byId = async (letterId) => (await trace({ rules, letterId, where: undefined })).stories;
  expect(await byId(ID)).toMatchObject([{ letter: { id: ID } }]);
  expect(await byId('other')).toEqual([]);
  forbidden.add('letters');
  expect(await trace({ rules })).toMatchObject({ matched: 0, exhaustive: false });
  expect(await trace({ rules: rulesWith({ action: 'Reject' }) })).toMatchObject({
    exhaustive: false,
  });
});

test('the letter of a withheld record tells its story only once the log has lost it', async () => {
  quarantine();
  letter({ fate: 'withheld', offset: 0 });
  const rules = rulesWith({ action: 'Quarantine', deadLetter: { topic: 'letters' } });
  expect((await trace({ rules })).stories.map((story) => story.letter)).toEqual([undefined]);
  topics.get('bills')![0]!.begin = 1;
  expect((await trace({ rules })).stories).toMatchObject([
    { state: 'withheld', letter: { topic: 'letters' } },
  ]);
});

test.for([
  ['aborted', 5, [complete], 'aborted'],
  ['stored', 5, [{ ...complete, reason: 'earlier-method' }], 'earlier-method'],
  ['stored', 5, [{ ...complete, verdict: 'skipped' }], 'skipped'],
  ['stored', 1, [{ ...complete, begin: 4 }], 'before-start'],
  ['stored', 3, [{ ...complete, begin: 4 }], 'unrecorded'],
  ['stored', 9, [complete], 'pending'],
  ['withheld', 5, [{ ...complete, verdict: 'unverifiable', reason: 'bypass' }], 'unverifiable'],
] as const)('a record that is %s at %i, among %o, is %s', ([state, offset, ranges, verdict]) => {
  const subject = { partition: 0, offset, state, isMarked: false };
  expect(verdictsOn(subject, auditWith([...ranges], { start: 2 })).groups).toEqual({
    warehouse: verdict,
  });
});

test('a record that cannot be decoded counts once, though it has a dead letter too', async () => {
  append('bills', [{ value: '{"id":2}' }, { value: 'not JSON' }]);
  letter({ fate: 'withheld', offset: 1 }, 'not JSON');
  letter({ fate: 'refused', offset: null, id: 'other' }, 'nor this');
  const rules = rulesWith({ action: 'Quarantine', deadLetter: { topic: 'letters' } });
  const { undecoded, notes } = await trace({ rules });
  expect(undecoded).toBe(2);
  expect(notes[0]).toMatch(/^2 of the records .* The first is at partition 0, offset 1: /);
});

test('a violation with no message is told in plain words', () => {
  expect(violationMessage({ reason: 'expression' })).toMatch(
    'does not meet this check’s condition',
  );
  expect(violationMessage({ reason: 'type', message: 'is no int' })).toBe('is no int');
});
