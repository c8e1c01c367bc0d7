/** A format that fetches schemas cannot check a record until its decoder has prepared the batch. */
import { expect, test, vi } from 'vitest';
import { encodeDeadLetter, VIOLATIONS_HEADER, violationsHeader } from '@kafka-gatekeeper/stored';
import { buildBatch, RecordBatch } from '@kafka-gatekeeper/wire';
import { ReplayJournal } from '../src/replay/journal.ts';
import { takeLetters } from '../src/replay/letter-topics.ts';
import { Outbox } from '../src/replay/outbox.ts';
import { TopicReplay } from '../src/replay/topic-replay.ts';

// In these tests a client is the list of the records that its one partition holds.
vi.mock('@kafka-gatekeeper/kafka', async (original) => ({
  ...(await original()),
  async *readRanges(records) {
    yield records;
  },
  async *fetchRange(records) {
    const batches = [new RecordBatch(buildBatch(records))];
    yield { batches, aborted: new Set(), next: records.length };
  },
}));

const RANGE = { topic: 'costs', partition: 0, begin: 0, end: 1 };
const RECORD = { key: null, value: Buffer.from('schema-7'), headers: [], timestamp: 1 };

/** A dry run whose validator passes only the values that it was prepared for. */
function dryRun(fetchSchemas = async () => {}) {
  const prepared = new Set();
  const valueOf = ({ bytes, valueStart }) => bytes.toString('utf8', valueStart);
  const validator = {
    rules: [{ spec: { deadLetter: { topic: 'letters' } } }],
    prepare: (records) => async () => {
      await fetchSchemas();
      for (const record of records) prepared.add(valueOf(record));
    },
    validate: (record) => ({ action: prepared.has(valueOf(record)) ? 'Observe' : 'Reject' }),
  };
  const mark = violationsHeader({ action: 'Quarantine', owner: 'finops', violations: [] });
  const source = {
    name: 'costs',
    topicId: 'id',
    ranges: [RANGE],
    entry: { topicId: 'id', from: [], earlierRules: [] },
    validator,
    reader: [{ ...RECORD, headers: [{ key: VIOLATIONS_HEADER, value: mark }] }],
  };
  const summary = { topics: [], searched: 0, read: 0, replayed: 0, skipped: {}, problems: [] };
  const run = { summary, journal: new ReplayJournal([], 'own'), selection: {}, progress() {} };
  const replay = new TopicReplay(run, source, new Outbox({ topic: 'costs', summary }));
  return { run, replay, summary, rules: { forTopic: () => validator } };
}

test('withheld records are checked after the slow step', async () => {
  const { replay, summary } = dryRun();
  await replay.takeWithheld();
  expect([summary.replayed, summary.skipped]).toEqual([1, {}]);
});

test('dead letters are checked after the slow step', async () => {
  const { run, replay, summary, rules } = dryRun();
  const letter = encodeDeadLetter(RECORD, {
    version: 1,
    id: 'a',
    topic: 'costs',
    partition: 0,
    offset: null,
    timestamp: 1,
    fate: 'refused',
    transactional: false,
    clientId: null,
    owner: 'finops',
    violations: [],
  });
  const context = { kafka: [letter], rules, run, replays: new Map([['costs', replay]]) };
  await takeLetters(context, [{ ...RANGE, topic: 'letters' }]);
  expect([summary.replayed, summary.skipped]).toEqual([1, {}]);
});

test('a slow step that fails ends the run, and no record counts as invalid', async () => {
  const { replay, summary } = dryRun(() => Promise.reject(new Error('the registry is down')));
  await expect(replay.takeWithheld()).rejects.toThrow('the registry is down');
  expect([summary.replayed, summary.skipped]).toEqual([0, {}]);
});
