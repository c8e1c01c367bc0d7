import type { Finding, JudgedRange } from '@kafka-gatekeeper/ledger/view';
import { expect, test } from 'vitest';
import { planRewind, RewindRefused, type GroupStanding } from '../src/rewind/index.ts';

const PLACE = { topic: 'billing', topicId: 'id', partition: 0, group: 'warehouse' };
const SKIP = { ...PLACE, verdict: 'skipped', state: 'open', begin: 10, end: 20 };
const VERDICTS: JudgedRange[] = [
  { begin: 0, end: 10, verdict: 'complete' },
  { begin: 10, end: 20, verdict: 'skipped' },
  { begin: 20, end: 25, verdict: 'unverifiable' },
  { begin: 25, end: 60, verdict: 'complete' },
];

function plan(standing: Partial<GroupStanding> = {}, finding = {}) {
  const stopped = { members: [], committed: 50, logStart: 0, ...standing };
  return planRewind({ ...SKIP, ...finding } as Finding, VERDICTS, stopped);
}

test('a preview counts what is read again, and only the proved part as received', () => {
  const counts = { toRead: 40, alreadyReceived: 25, expired: 0 };
  expect(plan()).toEqual({ ...PLACE, committed: 50, target: 10, ...counts });
});

test("a group is never rewound below the log's start", () => {
  expect(plan({ logStart: 14 })).toMatchObject({ target: 14, toRead: 36, expired: 4 });
});

test('an acknowledged finding can still be repaired', () => {
  expect(plan({}, { state: 'acknowledged' }).target).toBe(10);
});

test.for<[string, Partial<GroupStanding>, object]>([
  ['has 2 members ("a", "b"). Stop its consumers first', { members: ['a', 'b'] }, {}],
  ['have expired: the log now starts at offset 20', { logStart: 20 }, {}],
  ['is at offset 10 already', { committed: 10 }, {}],
  ['never moves it forward', { committed: 3 }, {}],
  ['never moves it forward', { committed: 12, logStart: 14 }, {}],
  ['has no committed offset', { committed: undefined }, {}],
  ['no longer in the log', {}, { verdict: 'lost' }],
  ['changed on their way', {}, { verdict: 'corrupt' }],
  ['has not passed these records', {}, { verdict: 'stalled' }],
  ['resolved already', {}, { state: 'resolved' }],
])('a rewind is refused with "%s"', ([words, standing, finding]) => {
  expect(() => plan(standing, finding)).toThrow(words);
  expect(() => plan(standing, finding)).toThrow(RewindRefused);
});
