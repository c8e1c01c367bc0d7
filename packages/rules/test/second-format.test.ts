import { chooseDecoder } from '@kafka-gatekeeper/serde';
import { expect, test } from 'vitest';
import { parseRules, recordView } from '../src/index.ts';
import { columnsFormat, Registry } from './columns-format.ts';
import { reasons, resource } from './rules.ts';

const SCHEMAS = {
  1: { Team: 'string', Id: 'int', Cost: 'double', At: 'timestamp' },
  2: { Id: 'string', Team: 'string', Note: 'string' },
  3: {
    Total: 'decimal',
    Day: 'date',
    At: 'timestamp',
    Millis: 'int',
    Tags: 'string',
    Note: 'string',
  },
};

const SPEC = {
  action: 'Reject',
  owner: { key: 'Team' },
  fields: [
    { name: 'Id', type: 'int', rule: 'Id > 9007199254740992' },
    { name: 'Cost', type: 'double', optional: true, rule: 'Cost >= 0' },
    { name: 'At', type: 'timestamp', rule: 'At > timestamp("2024-01-01T00:00:00Z")' },
  ],
  checks: [
    { name: 'closed', rule: 'self.all(key, key in ["Team", "Id", "Cost", "At"])' },
    { name: 'cheap', rule: 'Cost < 100' },
  ],
};

const VALID = '1|ads|9007199254740993|2.5|1725148800';

function load(spec = SPEC) {
  const registry = new Registry(SCHEMAS);
  const createDecoder = columnsFormat(registry);
  const rules = parseRules(JSON.stringify(resource(spec)), 'r.json', { createDecoder });
  return { registry, rules, validator: rules.forTopic('t') };
}

const batchOf = (...values) => values.map((value) => recordView({ value }));

async function loadPrepared(spec) {
  const loaded = load(spec);
  loaded.registry.answer();
  await loaded.validator.prepare(batchOf('1', '2', '3'))();
  return loaded;
}

test('a batch waits once for its schemas, and the next batch does not wait', async () => {
  const { registry, validator } = load();
  const batch = batchOf(VALID, null, '2|x|ads|n', VALID);
  const slowStep = validator.prepare(batch);
  expect(registry.requests).toEqual([]);

  const prepared = slowStep();
  expect(registry.requests).toEqual([{ topic: 't', ids: ['1', '2'] }]);
  expect(reasons(validator.validate(batch[0]))).toBe('value:malformed');
  registry.answer();
  await prepared;
  expect(reasons(validator.validate(batch[0]))).toBe('valid');
  expect(validator.prepare(batch)).toBeUndefined();
});

test.each([
  [VALID, 'valid'],
  ['1|ads|9007199254740992|2.5|1725148800', 'Id:expression'],
  ['1|ads|9007199254740993|-1|0', 'Cost:expression At:expression'],
  ['1|ads||100|1725148800', 'Id:missing cheap:expression'],
  ['1|ads|9007199254740993|2.5|999999999999', 'At:error'],
  ['2|x|ads|n', 'Id:type At:missing closed:expression'],
])('the rules find in %s: %s', async (value, expected) => {
  const { validator } = await loadPrepared();
  const verdict = validator.validate(recordView({ value }));
  expect([verdict.owner, reasons(verdict)]).toEqual(['ads', expected]);
});

test("a format's own types need no spelling, and its numbers and strings can have one", async () => {
  const { validator } = await loadPrepared({
    closed: true,
    checks: [],
    fields: [
      { name: 'Total', type: 'decimal', rule: 'it + 0.2 == 0.3' },
      { name: 'Day', type: 'date', rule: 'it == date("1970-01-02")' },
      { name: 'At', type: 'timestamp', formats: ['sql'], rule: 'it == Day' },
      { name: 'Millis', type: 'timestamp', formats: ['epochMillis'], rule: 'it == At' },
      { name: 'Tags', type: 'map', fromString: true },
      { name: 'Tags.ids[]', type: 'int', rule: 'it > 0' },
      { name: 'Note', type: 'string', nullable: true },
    ],
  });
  const [record] = batchOf('3|0.1|1|86400|86400000|{"ids":[1,0]}|');
  expect(validator.validate(record).violations).toMatchObject([
    { message: 'Tags.ids[1]: it > 0 is false' },
  ]);
});

test('a rule that ignores the value fetches no schema', () => {
  expect(load({ schema: { ignore: true } }).validator.prepare).toBeUndefined();
});

test('a check that needs an absent optional field is skipped', async () => {
  const { validator } = await loadPrepared();
  const skipped = new Map();
  const verdict = validator.validate(batchOf('1|ads|9007199254740993||1725148800')[0], skipped);
  expect([reasons(verdict), [...skipped]]).toEqual([
    'valid',
    [[{ rule: 'rule', check: 'cheap' }, 1]],
  ]);
});

test('the decoder says why a value is malformed, and never sees a tombstone', async () => {
  const { validator } = await loadPrepared({ ...SPEC, tombstones: 'Deny' });
  const [short, tombstone] = batchOf('1|ads', null).map((record) => validator.validate(record));
  expect(short).toMatchObject({
    action: 'Reject',
    owner: 'unknown',
    violations: [{ reason: 'malformed', message: 'the schema has 4 columns' }],
  });
  expect(reasons(tombstone)).toBe('value:tombstone');
});

test("an explanation shows the decoder's own words and values", async () => {
  const { rules } = await loadPrepared();
  expect(rules.explainer('t')({ value: '2|x|ads|n' }).violations[0]).toMatchObject({
    message: 'Id is a column of type string, not int',
    values: [{ field: 'Id', value: 'x' }],
  });
});

test('rules that a reload leaves unchanged still follow a change of decoder', async () => {
  const { rules } = await loadPrepared();
  const asJson = parseRules(JSON.stringify(resource(SPEC)), 'r.json', {
    previous: rules,
    createDecoder: chooseDecoder,
  });
  expect(asJson.forTopic('t').prepare).toBeUndefined();
  expect(reasons(asJson.forTopic('t').validate(batchOf(VALID)[0]))).toBe('value:malformed');
});

test('reloaded rules keep their format', () => {
  const { rules: previous } = load();
  const changed = JSON.stringify(resource({ ...SPEC, checks: [] }));
  const reloaded = parseRules(changed, 'r.json', { previous }).forTopic('t');
  const asJson = parseRules(changed, 'r.json').forTopic('t');
  expect(reloaded.prepare).toBeDefined();
  expect(asJson.prepare).toBeUndefined();
});
