import { beforeEach, expect, test, vi } from 'vitest';
import {
  DEAD_LETTER_HEADER,
  recordId,
  REPLAY_HEADER,
  VIOLATIONS_HEADER,
} from '@kafka-gatekeeper/stored';
import { traceResult, traceTopic } from '../../src/find/index.ts';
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
  return traceResult.parse(await traceTopic(request));
}

function quarantine(more = {}) {
  append('bills', [{ value: BAD, headers: [MARK] }]);
  const entry = { version: 1, topicId: 'id-of-bills', from: [0], earlierRules: [], replayKey: 'k' };
  append('gk.quarantine', [{ key: 'topic/bills', value: JSON.stringify({ ...entry, ...more }) }]);
}

const journal = (entry) =>
  append('gk.replays', [{ key: `bills/${ID}`, value: JSON.stringify(entry) }]);

function letter(more) {
  const source = { version: 1, id: ID, topic: 'bills', partition: 0, timestamp: 5, violations };
  const rest = { transactional: false, clientId: null, owner: 'ads', ...more };
  append('letters', [
    { value: BAD, headers: [header(DEAD_LETTER_HEADER, { ...source, ...rest })] },
  ]);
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

test.for([{}, { copy: { partition: 0, offset: 1 } }])(
  'a replay with the entry %o is followed both ways',
  async (entry) => {
    quarantine();
    append('bills', [{ value: BAD, headers: [header(REPLAY_HEADER, ID)] }]);
    journal(entry);
    const groups = { warehouse: 'complete' };
    expect((await trace({ order: 'newest' })).stories).toMatchObject([
      {
        groups: { warehouse: 'withheld' },
        fate: { kind: 'replayed' },
        copy: { offset: 1, groups },
      },
      { groups, original: { offset: 0, repaired: false } },
    ]);
  },
);

test('a repaired copy that no longer matches, and was withheld in its turn, is not complete', async () => {
  quarantine();
  append('bills', [{ value: '{"id":2}', headers: [header(REPLAY_HEADER, ID), MARK] }]);
  journal({ fate: 'repaired', copy: { partition: 0, offset: 1 } });
  expect((await trace()).stories).toMatchObject([{ copy: { groups: { warehouse: 'withheld' } } }]);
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
      groups: { warehouse: 'refused' },
      fate: { reason: 'a test' },
      today: { action: 'Reject' },
    },
  ]);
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
