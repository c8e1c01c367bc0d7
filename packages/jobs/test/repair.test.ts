/** What repair and discard decide for each letter. e2e/kafka/replay tries them on a broker. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { encodeDeadLetter } from '@kafka-gatekeeper/stored';
import {
  describeList,
  discardLetters,
  exportLetters,
  listLetters,
  withRules,
} from '../src/dead-letters/index.ts';
import { describeSummary, replay } from '../src/replay/index.ts';

const logs = vi.hoisted(() => new Map());
vi.mock('@kafka-gatekeeper/kafka', async (original) => ({
  ...(await original()),
  KafkaClient: class {
    close() {}
  },
  ensureTopic: async () => {},
  partitionRanges: async (_, topic) => [
    { topic, partition: 0, begin: 0, end: logs.get(topic).length },
  ],
  offsetOf: async () => 0,
  readTable: async (_, topic) =>
    new Map(logs.get(topic).map(({ key, value }) => [`${key}`, `${value}`])),
  async *readRanges(_, [{ topic }]) {
    yield logs.get(topic);
  },
}));
vi.mock('@kafka-gatekeeper/kafka/transactions', () => ({
  TransactionalProducer: class {
    async connect() {}
    async close() {}
    async begin() {
      const send = async (topic, records) =>
        new Map([[0, logs.get(topic).push(...records) - records.length]]);
      return { send, commit: async () => {} };
    }
  },
}));
vi.mock('../src/replay/sources.ts', async (original) => ({
  ...(await original()),
  findSources: async (reader, rules) => [
    {
      name: 'costs',
      topicId: 't',
      ranges: Array.from({ length: 4 }, () => ({ topic: 'costs' })),
      compacted: false,
      validator: rules.forTopic('costs'),
      reader,
    },
  ],
}));

const directory = mkdtempSync(join(tmpdir(), 'repair-'));
afterAll(() => rmSync(directory, { recursive: true }));

function file(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

const FIELDS = [
  { name: 'cost', type: 'decimal', rule: 'cost >= 0' },
  { name: 'currency', type: 'string', optional: true, rule: 'currency in ["USD", "EUR"]' },
  { name: 'count', type: 'int', optional: true },
];

function rulesFile(more) {
  const spec = {
    topics: ['costs'],
    action: 'Reject',
    deadLetter: { topic: 'letters' },
    fields: FIELDS,
    ...more,
  };
  const rule = {
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'GatekeeperRule',
    metadata: { name: 'cost' },
    spec,
  };
  return file('rules.json', JSON.stringify(rule));
}

/** The letters have the ids `id0`, `id1` and so on. Even ones are web's, and odd ones are ads'. */
function scene(values, spec = {}, { key = Buffer.from('k'), headers = [] } = {}) {
  const letters = values.map((value, index) => ({
    timestamp: 1,
    ...encodeDeadLetter(
      { key, value: Buffer.from(value), headers },
      {
        version: 1,
        id: `id${index}`,
        topic: 'costs',
        partition: 0,
        offset: null,
        timestamp: index,
        fate: 'refused',
        transactional: false,
        clientId: null,
        owner: index % 2 ? 'ads' : 'web',
        violations: [{ rule: 'cost', check: 'cost', reason: 'expression', message: '' }],
      },
    ),
  }));
  logs.set('letters', letters).set('costs', []).set('own.replays', []);
  const base = { upstream: {}, topicPrefix: 'own', rulesPath: rulesFile(spec), by: 'ann' };
  return {
    replay: (more = {}) => replay({ ...base, ...more }),
    list: (more = {}) => withRules(base, ({ rules }) => listLetters(rules, { ...base, ...more })),
    discard: (more) => withRules(base, ({ rules }) => discardLetters(rules, { ...base, ...more })),
    exported: async () => {
      const lines = [];
      await withRules(base, (loaded) =>
        exportLetters(loaded, base, async (line) => void lines.push(line)),
      );
      return lines;
    },
  };
}

const sent = () => logs.get('costs').map(({ value }) => String(value));

test.each([
  [
    '{ "id":9007199254740993, "cost":-0.10000000000000000001 }',
    { set: ['cost=-cost'] },
    '{ "id":9007199254740993, "cost":0.10000000000000000001 }',
  ],
  [
    '{"cost":1,"currency":"usd"}',
    { set: ['currency=it.upperAscii()'] },
    '{"cost":1,"currency":"USD"}',
  ],
  ['{"cost":1,"count":"12"}', { set: ['count=int(count)'] }, '{"cost":1,"count":12}'],
  ['{"cost":"-10.50"}', { set: ['cost=-cost'] }, '{"cost":"10.50"}'],
  ['{"cost":-10.50}', { set: ['cost=-cost'] }, '{"cost":10.50}'],
  [
    '{"was":-1234567890123456.789}',
    { set: ['cost=-self.was'], unset: ['was'] },
    '{"cost":1234567890123456.789}',
  ],
  [
    '{"l":[{"n":0},{"n":18446744073709551615}]}',
    { set: ['cost=0', 'l=it.filter(i, i.n > 0)'] },
    '{"l":[{"n":18446744073709551615}],"cost":0}',
  ],
  ['{"l":[0,1,2]}', { set: ['cost=0'], unset: ['l[0]', 'l[1]'] }, '{"l":[2],"cost":0}'],
  ['{"amount":3}', { set: ['cost=self.amount'], unset: ['amount'] }, '{"cost":3}'],
  [
    '{"cost":-1,"l":[{"n":1}]}',
    { set: ['cost=0', 'l[0].n=2', 'a.b={"c":[true,null]}'], overwrite: true },
    '{"cost":0,"l":[{"n":2}],"a":{"b":{"c":[true,null]}}}',
  ],
  [
    '{"cost":-1}',
    { set: ['cost=1.5', 'at=timestamp("2026-03-01T00:00:00Z")'], overwrite: true },
    '{"cost":1.5,"at":"2026-03-01T00:00:00Z"}',
  ],
])('%s is repaired by %j', async (value, repair, expected) => {
  expect(await scene([value]).replay(repair)).toMatchObject({ replayed: 1, repaired: 1, left: [] });
  expect(sent()).toEqual([expected]);
});

const ORDER = {
  lists: { currencies: { values: ['USD', 'EUR'] } },
  fields: [
    { name: 'currency', type: 'string', optional: true, rule: 'it in lists.currencies' },
    { name: 'items[].price', type: 'decimal', rule: 'it >= 0' },
    { name: 'items[].count', type: 'int', optional: true },
  ],
};

test.each([
  [
    '{"items":[{"price":5},{"price":-0.10000000000000000001}]}',
    { set: ['items[].price=it < 0 ? -it : it'] },
    '{"items":[{"price":5},{"price":0.10000000000000000001}]}',
  ],
  [
    '{"items":[{"price":5},{"price":-3}]}',
    { set: ['items[1].price=-it'] },
    '{"items":[{"price":5},{"price":3}]}',
  ],
  [
    '{"items":[{"price":5},{"price":-3}]}',
    { set: ['items[*].price=0'], overwrite: true },
    '{"items":[{"price":0},{"price":0}]}',
  ],
  [
    '{"items":[{"price":1,"count":"2"},{"price":1,"count":3}]}',
    { set: ['items[].count=int(it)'] },
    '{"items":[{"price":1,"count":2},{"price":1,"count":3}]}',
  ],
  [
    '{"usual":7,"items":[{"old":1},{"price":2}]}',
    { set: ['items[].price=has(it) ? it : decimal(self.usual)'], unset: ['items[].old'] },
    '{"usual":7,"items":[{"price":7},{"price":2}]}',
  ],
  [
    '{"items":[{"price":-1}],"rows":[[1,2],[3]]}',
    { set: ['items[].price=0', 'rows[][]=it * 2'] },
    '{"items":[{"price":0}],"rows":[[2,4],[6]]}',
  ],
  [
    '{"currency":"eur","items":[]}',
    { set: ['currency=it.upperAscii() in lists.currencies ? it.upperAscii() : "USD"'] },
    '{"currency":"EUR","items":[]}',
  ],
])('the order %s is repaired by %j', async (value, repair, expected) => {
  expect((await scene([value], ORDER).replay(repair)).left).toEqual([]);
  expect(sent()).toEqual([expected]);
});

test("--set leaves a letter rather than wipe its items' valid prices", async () => {
  const { replay } = scene(['{"items":[{"price":5},{"price":-3}]}'], ORDER);
  const { left } = await replay({ set: ['items[].price=0'], filter: { check: ['cost'] } });
  expect(left).toMatchObject([{ message: expect.stringContaining('--overwrite') }]);
});

test("a name starts at the rule's root", async () => {
  await scene(['{"after":{"cost":-2}}'], { root: 'after' }).replay({ set: ['cost=-cost'] });
  expect(sent()).toEqual(['{"after":{"cost":2}}']);
});

test("Avro is repaired under the rule's schema", async () => {
  const avro = '{"type":"record","name":"C","fields":[{"name":"cost","type":"int"}]}';
  const { replay, exported } = scene([Buffer.of(5)], { schema: { avro } });
  expect(JSON.parse((await exported())[0]).value).toEqual({ cost: -3 });
  await replay({ set: ['cost=-cost'] });
  expect(logs.get('costs')[0].value).toEqual(Buffer.of(6));
});

test.each([
  ['cost', 'expected FIELD=EXPR'],
  ['cost=1 +', 'syntax error'],
  ['currency=USD', `For text, write 'currency="USD"'`],
  ['cost="a" in lists.none ? 1 : 0', 'unknown list none'],
  ['kafka.key="a"', 'use dead-letters export and replay --from'],
])('--set %s is refused before anything is sent', async (set, cause) => {
  await expect(scene(['{"cost":1}']).replay({ set: [set] })).rejects.toThrow(cause);
  expect(sent()).toEqual([]);
});

test('--set changes neither a letter that passes, nor a valid field that it need not', async () => {
  const { replay } = scene([
    '{"cost":5}',
    '{"cost":-1,"currency":"EUR"}',
    '{"cost":-1,"currency":"?"}',
  ]);
  const set = ['cost=0', 'currency="USD"'];
  const { left } = await replay({ set });
  expect(sent()).toEqual(['{"cost":5}', '{"cost":0,"currency":"USD"}']);
  expect(left).toMatchObject([
    { id: 'id1', reason: 'unrepairable', message: expect.stringContaining('valid value') },
  ]);
  expect(await replay({ set, filter: { id: ['id1'] } })).toMatchObject({ repaired: 1 });
});

test('a bare word gets a guess only if one is close, and advice on text', async () => {
  const { replay } = scene(['{}'], { fields: [...FIELDS, { name: 'id', type: 'string' }] });
  await expect(replay({ set: ['currency=USD'] })).rejects.toThrow(/^[^?]*\w\. For text, write/);
  await expect(replay({ set: ['count=cots'] })).rejects.toThrow('Did you mean "cost"? For text');
});

test.each([
  ['curency="USD"', '. Did you mean "currency"? To add it'],
  ['staus="issued"', '. Did you mean "status"? To add it'],
  ['l[].nme="a"', '. Did you mean "name"? To add it'],
  ['other=1', 'this field. To add it, pass --overwrite'],
])('--set %s adds an unknown field only with --overwrite', async (typo, cause) => {
  const { replay } = scene(['{"cost":-1,"status":"","l":[{"name":""}]}']);
  const set = ['cost=0', typo];
  for (const filter of [{}, { id: ['id0'] }]) {
    expect((await replay({ set, filter })).left).toMatchObject([
      { reason: 'unrepairable', message: expect.stringContaining(cause) },
    ]);
  }
  expect(sent()).toEqual([]);
  expect(await replay({ set, overwrite: true })).toMatchObject({ repaired: 1 });
});

test.each([
  {
    fields: [
      { name: 'cost', type: 'int', rule: 'cost >= 0 && (!has(self.note) || self.note != "")' },
    ],
  },
  { schema: { jsonSchema: { type: 'object', required: ['note'] } } },
])('--set adds a field that %j asks for', async (spec) => {
  await scene(['{"cost":-1}'], spec).replay({ set: ['cost=0', 'note="a"'] });
  expect(sent()).toEqual(['{"cost":0,"note":"a"}']);
});

test('a check or an owner that picks nothing is answered with those that the letters have', async () => {
  const { list, replay } = scene(['{}', '{}']);
  const filter = { check: ['cots'] };
  const note = "No letter has the check cots. The letters' checks: cost.";
  expect(describeList(await list({ filter }))).toBe(`0 letters.\n${note}`);
  expect(describeSummary(await replay({ filter }))).toContain(note);
  const notes = async (owner, more) => (await list({ filter: { owner }, ...more })).notes;
  expect(await notes(['wb'])).toEqual([
    "No letter has the owner wb. The letters' owners: ads, web.",
  ]);
  expect(await notes(['ads'])).toEqual([]);
  expect(await notes(['web'], { mayRead: async ({ owner }) => owner === 'ads' })).toEqual([
    "No letter has the owner web. The letters' owners: ads.",
  ]);
  expect((await scene([]).list({ filter })).notes).toEqual([]);
});

test('the text counts a withheld record and its dead letter once', async () => {
  const counts = { topics: ['letters', 'costs'], read: 50, skipped: { invalid: 25, copy: 25 } };
  expect(describeSummary({ ...(await scene([]).replay()), ...counts })).toBe(
    'Read 25 letters from letters, costs:\n   0 replayed\n  25 still invalid',
  );
});

test.each([
  [Buffer.from('INV-7'), 'INV-7'],
  [Buffer.of(0xff, 0), 'ff00'],
  [Buffer.from('k'.repeat(101)), `${'k'.repeat(100)}…`],
  [null, undefined],
])('a list has the start of each key, if it is asked to: %#', async (key, shown) => {
  const { list } = scene(['{}'], {}, { key });
  expect((await list({ withKeys: true })).letters[0].key).toBe(shown);
  expect((await list()).letters[0]).not.toHaveProperty('key');
});

test('a dry run shows each repair with its verdict, and writes nothing', async () => {
  const summary = await scene(['{"cost":-1}', '{"cost":-9}']).replay({
    set: ['cost=cost + 2'],
    dryRun: true,
  });
  expect(summary.previews).toMatchObject([
    { id: 'id0', before: '{"cost":-1}', after: '{"cost":1}', verdict: 'replayed' },
    { id: 'id1', after: '{"cost":-7}', verdict: 'invalid' },
  ]);
  expect(describeSummary(summary)).toContain('cost: -9 -> -7');
  expect([sent(), logs.get('own.replays')]).toEqual([[], []]);
});

test('each letter that is left has its id, position and reason', async () => {
  const summary = await scene(['{"cost":-1}']).replay();
  const message = 'cost: cost >= 0 is false';
  expect(summary.left).toEqual([
    { id: 'id0', topic: 'costs', partition: 0, offset: null, reason: 'invalid', message },
  ]);
  expect(describeSummary(summary)).toContain(
    `id0  costs, partition 0, no offset: invalid: ${message}`,
  );
});

test('a letter has one fate, even after the rule is loosened', async () => {
  const { replay, discard, list } = scene(['{"cost":-1}', '{"cost":-2}', '{"cost":-3}']);
  await replay({ set: ['cost=-cost'], filter: { until: 1 }, reason: 'sign' });
  expect(await discard({ reason: 'test', dryRun: true })).toMatchObject({ discarded: 2 });
  expect(await discard({ reason: 'test\u001b', filter: { owner: ['ads'] } })).toMatchObject({
    discarded: 1,
  });
  rulesFile({ fields: [{ name: 'cost', type: 'int' }] });
  expect(await replay()).toMatchObject({ replayed: 1, skipped: { duplicate: 1, discarded: 1 } });
  expect(await discard({ reason: 'late' })).toMatchObject({ discarded: 0 });

  expect(sent()).toEqual(['{"cost":1}', '{"cost":-3}']);
  const listed = await list();
  expect(listed.letters).toMatchObject([
    { fate: 'repaired', by: 'ann', reason: 'sign', copy: { offset: 0 } },
    { fate: 'discarded', copy: undefined },
    { fate: 'replayed', copy: { offset: 1 } },
  ]);
  expect(listed.groups[0]).toEqual({
    owner: 'web',
    check: 'cost',
    total: 2,
    fates: { repaired: 1, replayed: 1 },
  });
  expect(describeList(listed)).toContain(
    '\nweb    cost   0        1         1         0          2\n',
  );
  expect(describeList(listed)).toContain(String.raw`discarded by ann (test\u001b)`);
});

test("a repair that the producer has already sent, or a retry's, needs a choice", async () => {
  const { replay } = scene(['{"cost":-1}', '{"cost":-2}', '{"cost":-2}']);
  logs.get('costs').push({ key: Buffer.from('k'), value: Buffer.from('{"cost":1}'), headers: [] });
  expect(await replay({ set: ['cost=-cost'] })).toMatchObject({
    replayed: 1,
    skipped: { repeat: 2 },
  });
});

test('a letter that the caller may not read is neither listed nor counted', async () => {
  const list = await scene(['{}', '{}']).list({ mayRead: async ({ id }) => id === 'id1' });
  expect(list).toMatchObject({ total: 1, groups: [{ owner: 'ads' }], letters: [{ id: 'id1' }] });
});

test('an export is edited and replayed, with exact numbers and intact bytes', async () => {
  const { replay, exported } = scene([
    '{"id": 9007199254740993, "cost": -1}',
    'cost=2',
    Buffer.of(0xff, 0),
  ]);
  const [json, text, binary] = await exported();
  expect(JSON.parse(binary).valueBase64).toBe('/wA=');
  const lines = [
    json.replace('"cost":-1', '"cost":1'),
    text.replace('"valueText":"cost=2"', '"value":{"cost":2}'),
    binary,
  ];
  const from = file('edited.jsonl', `\uFEFF${lines.join('\r\n')}\r\n`);
  expect(await replay({ from })).toMatchObject({ repaired: 2, skipped: { invalid: 1 } });
  expect(await replay({ from })).toMatchObject({ replayed: 0, skipped: { duplicate: 2 } });
  expect(sent()).toEqual(['{"id": 9007199254740993, "cost": 1}', '{"cost":2}']);
});

test.each([
  ['{"id":"id1","topic":"payroll","value":{}}', "topic is not the letter's"],
  ['{"id":"id1","timestamp":0,"value":{}}', "timestamp is not the letter's"],
  ['{"id":"id1","key":7,"value":{}}', 'key must be a string'],
  ['{"id":"id1","keyBase64":"?","value":{}}', 'keyBase64 is not base64'],
  ['{"id":"id1","toPartition":4,"value":{}}', 'toPartition must be a partition from 0 to 3'],
  ['{"id":"id1","headers":{"a":"b"},"value":{}}', 'headers must be a list'],
  [
    '{"id":"id1","headers":[{"key":"kafka-gatekeeper-replay","value":"id0"}],"value":{}}',
    'only the gateway and replay write the header',
  ],
  ['{"id":"id1","value":{"n":9.00719925474099E+15}}', 'a long number has lost digits'],
  ['{"id":"id1","value":{"moved":[9007199254740992]}}', 'a long number has lost digits'],
  ['{"id":"made-up","value":{}}', 'no letter of these topics has the id made-up'],
  ['{"id":"id0","value":{}}', 'line 1 has the same id'],
  ['{"id":"id1","value":null}', 'value must be an object'],
  ['{"id":"id1","cost":1,"value":{}}', 'cost is not a field of an export'],
  ['{"id":"id1","value":{"n":9007199254740992,"cost":1}}', 'a long number has lost digits'],
  ['{"id":"id1","value":}', 'it is not JSON'],
  ['"{""id"":""id1"",""value"":{}}"', 'it is CSV, as a spreadsheet saves it'],
])('a file with the line %s sends nothing', async (line, cause) => {
  const from = file('edited.jsonl', `{"id":"id0","value":{"cost":1}}\n${line}\n`);
  const { replay } = scene(['{"cost":-1}', '{"n":9007199254740993}']);
  await expect(replay({ from })).rejects.toThrow(`line 2: ${cause}`);
  expect(sent()).toEqual([]);
});

test('a file that was saved in a legacy code page sends nothing', async () => {
  const from = file(
    'edited.jsonl',
    Buffer.from('{"id":"id0","value":{"cost":1,"to":"é"}}', 'latin1'),
  );
  await expect(scene(['{"cost":-1}']).replay({ from })).rejects.toThrow('UTF-8');
});

test('a letter that fails on its key and a header is repaired in an export', async () => {
  const checks = [{ name: 'keyed', rule: 'has(kafka.key) && "tenant" in kafka.headers' }];
  const trace = { key: 'trace', value: Buffer.of(0xff) };
  const { replay, exported } = scene(['{"cost":1}'], { checks }, { key: null, headers: [trace] });
  const line = JSON.parse((await exported())[0]);
  line.headers.push({ key: 'tenant', value: 'web' });
  const from = file('edited.jsonl', JSON.stringify({ ...line, key: 'foobar' }));

  expect(describeSummary(await replay({ from, dryRun: true }))).toContain(
    'kafka.key: null -> "foobar"',
  );
  expect(await replay({ from })).toMatchObject({ repaired: 1 });
  // Kafka's own tests give -790332482 as the hash of this key.
  const [{ key, partition, headers }] = logs.get('costs');
  expect([String(key), partition]).toEqual(['foobar', (-790332482 & 0x7fffffff) % 4]);
  expect(headers.slice(0, 2)).toEqual([trace, { key: 'tenant', value: Buffer.from('web') }]);
  expect(JSON.parse(headers.at(-1).value).partition).toBe(0);
});

test("a new key needs toPartition if its producer's partitioner is not the default", async () => {
  const { replay } = scene(['{"cost":1}'], {}, { key: Buffer.from('foobar') });
  const edited = (more) =>
    file('edited.jsonl', JSON.stringify({ id: 'id0', key: 'b', value: { cost: 1 }, ...more }));
  await expect(replay({ from: edited({}) })).rejects.toThrow('toPartition');
  await replay({ from: edited({ toPartition: 3 }) });
  expect(logs.get('costs')).toMatchObject([{ partition: 3 }]);
});

test('a file that was saved with indentation still works', async () => {
  const { replay, exported } = scene(['{"cost":-1}', '{"cost":-2}']);
  const objects = (await exported()).map((line, cost) => ({
    ...JSON.parse(line),
    value: { cost },
  }));
  await replay({
    from: file('indented.jsonl', objects.map((each) => JSON.stringify(each, null, 2)).join('\n')),
  });
  expect(sent()).toEqual(['{"cost":0}', '{"cost":1}']);
});
