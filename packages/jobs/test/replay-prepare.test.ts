/** Replay judges a record only once its schema is at hand. */
import { afterEach, expect, test, vi } from 'vitest';
import { parseRules } from '@kafka-gatekeeper/rules';
import { parseSchema, Unchecked } from '@kafka-gatekeeper/serde';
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
// A pause moves the clock on, and takes no time.
vi.mock('node:timers/promises', async (original) => ({
  ...(await original()),
  setTimeout: async (ms) => void vi.setSystemTime(Date.now() + ms),
}));
afterEach(() => vi.useRealTimers());

const RANGE = { topic: 'costs', partition: 0, begin: 0, end: 1 };
const SCHEMA = parseSchema({
  format: 'Avro',
  text: '{"type":"record","name":"Cost","fields":[{"name":"cost","type":"int"}]}',
});
const framed = (payload) => Buffer.concat([Buffer.from([0, 0, 0, 0, 7]), Buffer.from(payload)]);
const COST_OF_ONE = framed([2]);
const COST_OF_MINUS_ONE = framed([1]);

function registryThatFails(times) {
  let answer = new Unchecked('the registry is down');
  return {
    prepare: () => async () => {
      if (times-- <= 0) answer = SCHEMA;
    },
    schema: () => answer,
  };
}

/** A dry run over one record, which is both withheld and in a dead letter. */
function dryRun(value, { registry, reason = 'expression', spec = {}, name = 'cost' } = {}) {
  const rule = {
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'GatekeeperRule',
    metadata: { name, namespace: 'finops' },
    spec: {
      topics: ['costs'],
      action: 'Quarantine',
      deadLetter: { topic: 'letters' },
      fields: [{ name: 'cost', type: 'int', rule: 'cost >= 0' }],
      ...spec,
    },
  };
  const rules = parseRules(JSON.stringify(rule), 'rule.json', { decoding: { registry } });
  const record = { key: null, value, headers: [], timestamp: 1 };
  const violations = [
    { rule: 'finops/cost', check: 'cost', reason, message: '', action: 'Quarantine' },
  ];
  const mark = violationsHeader({ action: 'Quarantine', owner: 'finops', violations });
  const source = {
    name: 'costs',
    topicId: 'id',
    ranges: [RANGE],
    entry: { topicId: 'id', from: [], earlierRules: [] },
    validator: rules.forTopic('costs'),
    reader: [{ ...record, headers: [{ key: VIOLATIONS_HEADER, value: mark }] }],
  };
  const letter = encodeDeadLetter(record, {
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
    violations,
  });
  const summary = {
    topics: [],
    searched: 0,
    read: 0,
    replayed: 0,
    skipped: {},
    left: [],
    problems: [],
  };
  const run = { summary, journal: new ReplayJournal([], 'own'), selection: {}, progress() {} };
  const replay = new TopicReplay(run, source, new Outbox({ topic: 'costs', summary }));
  const context = { kafka: [letter], rules, run, replays: new Map([['costs', replay]]) };
  return {
    summary,
    withheld: () => replay.takeWithheld(),
    letter: () => takeLetters(context, [{ ...RANGE, topic: 'letters' }]),
  };
}

test.each(['withheld', 'letter'])('%s: a short outage is waited out', async (from) => {
  const good = dryRun(COST_OF_ONE, { registry: registryThatFails(5) });
  const bad = dryRun(COST_OF_MINUS_ONE, { registry: registryThatFails(5) });
  await good[from]();
  await bad[from]();
  expect([good.summary.replayed, good.summary.skipped]).toEqual([1, {}]);
  expect([bad.summary.replayed, bad.summary.skipped]).toEqual([0, { invalid: 1 }]);
});

test.each(['withheld', 'letter'])(
  '%s: a long outage ends the run with its cause, and the record is neither sent nor invalid',
  async (from) => {
    const run = dryRun(COST_OF_ONE, { registry: registryThatFails(Infinity) });
    await expect(run[from]()).rejects.toThrow(/the registry is down\. Run replay again/);
    expect([run.summary.replayed, run.summary.skipped]).toEqual([0, {}]);
  },
);

test.each([
  ['Avro', COST_OF_ONE, {}],
  ['Avro, where the rule now only marks', COST_OF_ONE, { spec: { action: 'Mark' } }],
  ['a rule with a subject', COST_OF_ONE, { spec: { schema: { subject: 'costs-value' } } }],
  ['JSON that broke its JSON Schema', framed('{"cost":1}'), { reason: 'schema' }],
  [
    'the same, under a rule that has a new name',
    framed('{"cost":1}'),
    { reason: 'schema', name: 'new' },
  ],
])('with no registry, the flag is asked for: %s', async (_, value, options) => {
  for (const from of ['withheld', 'letter']) {
    const run = dryRun(value, options);
    await run[from]();
    expect([run.summary.replayed, run.summary.skipped]).toEqual([0, { noRegistry: 1 }]);
    expect(run.summary.problems).toEqual([expect.stringContaining('--schema-registry')]);
  }
});

test('JSON behind a prefix that broke only a check needs no registry', async () => {
  const run = dryRun(framed('{"cost":1}'));
  await run.withheld();
  expect([run.summary.replayed, run.summary.problems]).toEqual([1, []]);
});

test('a stray record that the gateway could not decode either is left, and is no problem', async () => {
  const run = dryRun(COST_OF_ONE, { reason: 'malformed' });
  await run.withheld();
  expect([run.summary.skipped, run.summary.problems]).toEqual([{ noRegistry: 1 }, []]);
});
