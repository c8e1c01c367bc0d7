import { setImmediate as nextTurn } from 'node:timers/promises';
import { beforeEach, expect, test, vi } from 'vitest';
import { parseSchema, Unchecked } from '@kafka-gatekeeper/serde';
import { BadSearch, searchResult, searchTopic } from '../../src/find/index.ts';
import { append, createTopic, forbidden, silent, topics } from './memory-cluster.ts';
import { BASE, rulesWith } from './requests.ts';

vi.mock('@kafka-gatekeeper/kafka', async (original) => ({
  ...(await original<object>()),
  KafkaClient: (await import('./memory-cluster.ts')).MemoryClient,
}));

beforeEach(() => [topics, forbidden, silent].forEach((each) => each.clear()));

async function search(more = {}) {
  const records: unknown[] = [];
  const summary = await searchTopic({ ...BASE, ...more }, (record) => records.push(record));
  return searchResult.parse({ ...summary, records });
}
const offsetsOf = ({ records }) => records.map(({ offset }) => offset);
const bills = (...values) =>
  append(
    'bills',
    values.map((value) => ({ value })),
  );

test.for([
  ['oldest', { matches: 37 }],
  ['newest', { matches: 37 }],
  ['newest', { records: 101, matches: 1000 }],
  ['oldest', { bytes: 1 << 20, matches: 1000 }],
] as const)(
  'pages of %s first under %o hold each record once, in order',
  async ([order, bounds]) => {
    const logs = createTopic('bills', 3);
    let timestamp = 0;
    for (let batch = 0; batch < 120; batch++) {
      // Large old records overfill a window that was sized by small new ones.
      const value = JSON.stringify({ note: 'x'.repeat(batch < 30 ? 70_000 : 1) });
      const records = Array.from({ length: 1 + (batch % 7) }, () => ({
        value,
        timestamp: timestamp++,
      }));
      append('bills', records, batch % 3);
      if (batch % 11 === 0) logs[batch % 3]!.end += 5000;
    }
    for (const partition of [0, 1, 2])
      append('bills', [{ value: '{}', timestamp: timestamp++ }], partition);

    const seen: number[] = [];
    let cursor: string | undefined;
    do {
      const page = await search({ order, cursor, bounds: { ...bounds, shownCharacters: 10 } });
      seen.push(...page.records.map((record) => record.timestamp));
      ({ cursor } = page);
      expect(page.exhaustive).toBe(cursor === undefined);
    } while (cursor);
    const all = [...Array(timestamp).keys()];
    expect(seen).toEqual(order === 'oldest' ? all : all.reverse());
  },
);

test('an offset is where either order starts', async () => {
  bills('{}', '{}', '{}', '{}');
  const at = { partition: 0, offset: 2 };
  expect(offsetsOf(await search(at))).toEqual([2, 3]);
  expect(offsetsOf(await search({ ...at, order: 'newest' }))).toEqual([2, 1, 0]);
  expect(offsetsOf(await search({ ...at, onlyOffset: true }))).toEqual([2]);
});

test('a period includes a record that was stored late', async () => {
  for (const timestamp of [10, 20, 30, 40, 25]) append('bills', [{ value: '{}', timestamp }]);
  expect(offsetsOf(await search({ since: 20, until: 30, order: 'newest' }))).toEqual([1, 4]);
});

test('numbers are compared and shown with every digit', async () => {
  bills('{"id":9007199254740992}', '{"id":9007199254740993}');
  const { records } = await search({ where: 'self.id == 9007199254740993' });
  expect(records.map(({ value }) => value!.text)).toEqual(['{"id":9007199254740993}']);
});

test('keys and headers are searched even where the value is no JSON', async () => {
  const headers = [{ key: 'h', value: Buffer.from('1') }];
  append('bills', [
    { key: 'a"\n', value: Buffer.from([255, 27]), headers },
    { key: '7', value: null },
    { value: 'x' },
  ]);
  const byKey = await search({ key: 'a"\n' });
  expect(byKey).toMatchObject({ failed: 0, exhaustive: true });
  expect(byKey.records).toMatchObject([
    { key: { text: 'a"\n' }, value: { encoding: 'base64', text: '/xs=' } },
  ]);
  expect((await search({ key: '7' })).records).toMatchObject([{ offset: 1, value: null }]);
  expect(offsetsOf(await search({ where: 'kafka.headers["h"] == "1"' }))).toEqual([0]);
});

test("unframed Avro is read by the rule's schema, and declared names work", async () => {
  const avro = JSON.stringify({
    type: 'record',
    name: 'Bill',
    fields: [{ name: 'cost', type: 'long' }],
  });
  bills(Buffer.from([2]), Buffer.from([4]));
  const { records } = await search({ rules: rulesWith({ schema: { avro } }), where: 'cost == 2' });
  expect(records.map(({ value }) => JSON.parse(value!.text))).toEqual([{ cost: 2 }]);
});

test('an expression that fails is no match, and one that always fails proves nothing', async () => {
  bills('{"a":1}', '{"b":1}');
  expect(await search({ where: 'self.a == 2' })).toMatchObject({ failed: 1, exhaustive: true });
  const failing = await search({ where: 'self.a.size() == 2' });
  expect(failing).toMatchObject({
    exhaustive: false,
    notes: [expect.stringContaining('every record')],
  });
});

test.for([
  [
    'self.id == "123"',
    'self.id is a number in the records searched, but the condition compares it with text. Write self.id == 123',
  ],
  ['123 == self.code', 'Write self.code == "123"'],
  ['self.id in ["1", "2"]', 'Write self.id in [1, 2]'],
  ['"5" < self.id', 'Write self.id > 5'],
  ['self.buyer.paid == "true" && self.id == 123', 'Write self.buyer.paid == true'],
  ['self.id == "abc"', /compares it with text\.$/],
  ['self.cdoe == "1" && self.id == 7', 'has the field self.cdoe. Did you mean self.code?'],
  ['self.byer.paid == true', 'Did you mean self.buyer.paid?'],
] as const)('%s cannot match, and the search says why', async ([where, note]) => {
  bills('{"id":123,"code":"123","buyer":{"paid":true}}', '{"id":124}');
  const result = await search({ where });
  expect(result).toMatchObject({ matched: 0, exhaustive: false });
  expect(result.notes).toHaveLength(1);
  expect(result.notes[0]).toMatch(note);
});

test.for([
  'self.id == 9.5',
  'self.id == 9 || self.id == "9"',
  'self.mixed == "9"',
  'has(self.other)',
])('%s could have matched, so no match is an answer', async (where) => {
  bills('{"id":1,"mixed":1}', '{"id":2,"mixed":"2"}');
  expect(await search({ where })).toMatchObject({ matched: 0, exhaustive: true, notes: [] });
});

test('a record that cannot be decoded is neither a match nor ruled out', async () => {
  append('bills', [{ key: Buffer.from([0, 0, 0, 0, 1, 2, 97]), value: 'not JSON' }]);
  for (const filter of [{ where: '!has(self.a)' }, { key: 'a' }])
    expect(await search(filter)).toMatchObject({ matched: 0, undecoded: 1, exhaustive: false });
});

test('the filter tells nothing of a record that the caller may not see', async () => {
  bills('{"secret":1}', 'not JSON', '{}');
  const results = await Promise.all(
    ['self.secret == 1', 'self.secret == 2', 'self.other == 1'].map((where) =>
      search({ where, maySee: () => false }),
    ),
  );
  expect(results[0]).toMatchObject({ tested: 0, matched: 0, failed: 0, undecoded: 0 });
  expect(results).toEqual([results[0], results[0], results[0]]);
});

test('an open transaction is named, and not waited for', async () => {
  bills('{}', '{}');
  topics.get('bills')![0]!.stable = 1;
  const result = await search({ order: 'newest' });
  expect(offsetsOf(result)).toEqual([0]);
  expect(result).toMatchObject({
    exhaustive: false,
    notes: [expect.stringContaining('offset 1 on')],
  });
});

test('a search ends on time or on a signal, though the broker is silent', async () => {
  bills('{}');
  silent.add('bills');
  const late = await search({ bounds: { ms: 50 } });
  expect(late).toMatchObject({ stoppedBy: 'time', exhaustive: false });
  expect(await search({ signal: AbortSignal.timeout(20) })).toMatchObject({
    stoppedBy: 'cancelled',
  });
  silent.clear();
  expect(offsetsOf(await search({ cursor: late.cursor }))).toEqual([0]);
});

test('a bad request is refused with its cause', async () => {
  bills('{}', '{}');
  const { cursor } = await search({ bounds: { matches: 1 } });
  for (const [request, cause] of [
    [{ where: 'self.a ==' }, 'the expression'],
    [{ partition: 1 }, 'no partition 1'],
    [{ topic: 'other' }, 'no topic named other'],
    [{ cursor: 'x' }, 'damaged'],
    [{ cursor, order: 'newest' }, 'another search'],
  ] as const) {
    await expect(search(request)).rejects.toThrow(cause);
    await expect(search(request)).rejects.toBeInstanceOf(BadSearch);
  }
});

test('a framed key and value are decoded once their schemas have been fetched', async () => {
  const texts = {
    1: '"string"',
    2: '{"type":"record","name":"Bill","fields":[{"name":"id","type":"long"}]}',
  };
  const fetched = new Set<unknown>();
  const registry = {
    prepare(queries) {
      const ids = [...queries].map(({ id }) => id);
      return async () => {
        await nextTurn();
        for (const id of ids) fetched.add(id);
      };
    },
    schema: (id) =>
      fetched.has(id) && id in texts
        ? parseSchema({ format: 'Avro', text: texts[id] })
        : new Unchecked('no answer'),
  };
  const framed = (id, ...bytes) => Buffer.from([0, 0, 0, 0, id, ...bytes]);
  const key = framed(1, 2, 97);
  append('bills', [
    { key, value: framed(2, 14) },
    { key, value: framed(3, 14) },
  ]);
  expect(await search({ registry, key: 'a', where: 'self.id == 7' })).toMatchObject({
    records: [{ key: { text: 'a' }, value: { encoding: 'json', text: '{"id":7}' } }],
    undecodedCause: 'no answer',
    exhaustive: false,
  });
});
