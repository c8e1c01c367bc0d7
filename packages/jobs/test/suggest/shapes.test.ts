import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { directoryOf } from '../../../rules/test/rules.ts';
import { connect, json, startFake } from '../../../serde/test/registry/fake-registry.ts';
import { openFile } from '../../src/source/index.ts';
import { suggestRule } from '../../src/suggest/index.ts';
import { many, sourceOf, suggest } from './suggesting.ts';

const order = (index) => ({
  id: `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`,
  team: ['web', 'app'][index % 2],
  status: ['new', 'paid', 'shipped'][index % 3],
  currency: ['USD', 'EUR'][index % 2],
  createdAt: 1_700_000_000_000 + index,
  total: index + 0.5,
  items: many(1 + (index % 3), (item) => ({ sku: `s${index}`, quantity: item + 1 })),
  coupon: index % 3 === 0 ? { percent: 10 } : undefined,
  note: index % 2 === 0 ? null : `note ${index}`,
});

test('orders get types, presence, sets, signs and an owner', async () => {
  const { fields, spec, passed, yaml } = await suggest(many(600, order));
  expect(fields).toEqual({
    id: { type: 'string', formats: ['uuid'] },
    team: { type: 'string' },
    status: { type: 'string', rule: 'it in ["new", "paid", "shipped"]' },
    currency: { type: 'string', rule: 'it in ["EUR", "USD"]' },
    createdAt: { type: 'timestamp', formats: ['epochMillis'] },
    total: { type: 'decimal', fromString: false, rule: 'it >= 0' },
    items: { type: 'list' },
    'items[]': { type: 'map' },
    'items[].sku': { type: 'string' },
    'items[].quantity': { type: 'int', rule: 'it >= 0' },
    coupon: { type: 'map', optional: true, nullable: true },
    'coupon.percent': { type: 'int', rule: 'it >= 0' },
    note: { type: 'string', nullable: true },
  });
  expect(spec).toMatchObject({ action: 'Observe', owner: { key: 'team' } });
  expect(passed).toBe(600);
  expect(yaml).toContain('# absent in 67%');
});

test.each([200, 600, 3000])('bad records among %i are named, and teach nothing', async (count) => {
  const records = many(count, order);
  records[10] = '{"id":';
  records[20].total = 'free';
  delete records[30].team;
  records[40].status = 'piad';
  records[50].currency = 'ZZZ';
  records[60].createdAt = '2024-01-01T00:00:00Z';
  const { setAside, yaml, summary } = await suggest(records);
  expect(setAside.map(({ place }) => place.line)).toEqual([11, 21, 31, 41, 51, 61]);
  expect(yaml).toContain('# - line 31: team is required');
  expect(yaml).not.toMatch(/piad|ZZZ|free/);
  expect(summary.at(-1)).toContain(`passes ${(count - 6).toLocaleString('en')}`);
});

test.each([
  ['at', ['2024-01-01 10:00:00'], { type: 'timestamp', formats: ['sql'] }],
  [
    'at',
    ['2024-01-01 10:00:00', '2024-01-01T10:00:00Z'],
    { type: 'timestamp', formats: ['rfc3339', 'sql'] },
  ],
  ['ts', ['1700000000'], { type: 'timestamp', formats: ['epochSeconds'], fromString: true }],
  ['bytes', [1_700_000_000], { type: 'int' }],
  ['response_time', [120], { type: 'int' }],
  ['day', ['2024-01-31'], { type: 'date' }],
  ['price', ['1.50', 2], { type: 'decimal' }],
  ['price', [2], { type: 'decimal', fromString: false }],
  ['price_cents', [2], { type: 'int' }],
  ['ratio', [1, 0.5], { type: 'double' }],
  ['count', ['12'], { type: 'int', fromString: true }],
  ['accountId', ['12'], { type: 'string' }],
  ['area', ['012', '120'], { type: 'string' }],
  ['ok', ['true', 'False'], { type: 'bool', fromString: true }],
  ['body', ['{"a":1}'], { type: 'map', fromString: true }],
  ['currency', ['USD'], { type: 'string', formats: ['currency'] }],
])('%s with %j', async (name, values, field) => {
  const records = many(10, (index) => ({ [name]: values[index % values.length] }));
  const { fields, passed } = await suggest(records);
  expect([fields[name], passed]).toEqual([field, 10]);
});

test('values that drift, or keep coming, make no set', async () => {
  const records = many(1000, (index) => ({
    stage: `s${Math.floor(index / 200)}`,
    kind: index % 100 === 0 ? `k${index}` : ['a', 'b'][index % 2],
  }));
  expect((await suggest(records)).yaml).not.toContain('it in');
});

test('many fields that are each rarely absent do not add up to many failures', async () => {
  const records = many(500, (index) =>
    Object.fromEntries(many(100, (key) => [`f${key}`, key === index ? undefined : true])),
  );
  expect((await suggest(records)).passed).toBeGreaterThanOrEqual(485);
});

test('personal data and secrets stay out of the rule and its messages', async () => {
  const records = many(500, (index) => {
    const who = ['alice', 'bob'][index % 2];
    return {
      owner: `${who}@example.com`,
      first_name: who,
      greeting: ['Alice', 'Bob Jones'][index % 2],
      apiToken: `${who}-secret`,
      blob: `${who}9f8e7d6c5b4a`,
      auth: { value: who, type: who },
      lead: who,
      PW: who.toUpperCase(),
      players: { [who]: 1 },
      costByUser: { [who]: 1 },
      scores: { [`${who}@example.com`]: 1 },
      [`${who}@example.com`]: true,
    };
  });
  records[3] = '{"first_name": alice}';
  const { yaml, summary } = await suggest(records);
  expect(yaml + summary.join()).not.toMatch(/alice|bob/i);
});

test('a field that gets no set says why one may fit, or why it is no currency', async () => {
  const records = many(20, (index) => ({
    lead: `p${index % 2}`,
    currency: index < 3 ? 'usd' : 'USD',
  }));
  const { yaml } = await suggest(records);
  expect(yaml).toContain('{name: lead, type: string} # only 2 values seen');
  expect(yaml).toContain('{name: currency, type: string} # not an ISO 4217 code in 3 of 20');
});

test('in a small sample, one null is no fault, and one string of digits is no number', async () => {
  const records = many(20, (index) => ({ note: index ? 'x' : null, zone: index ? null : '1' }));
  const nullable = { type: 'string', nullable: true };
  expect((await suggest(records)).fields).toEqual({ note: nullable, zone: nullable });
});

test('open-ended keys get no fields, and those of mixed events do', async () => {
  const records = many(400, (index) => ({
    extra: { [`k${index % 50}`]: 'v' },
    data: [{ url: 'x' }, { total: 1 }, { lines: [] }][index % 3],
  }));
  const { fields, passed } = await suggest(records);
  expect(Object.keys(fields)).toEqual(['extra', 'data', 'data.url', 'data.total', 'data.lines']);
  expect(passed).toBe(400);
});

test('odd keys stay text', async () => {
  const keys = ['a.b', 'q"\'', 'x\nkind: y', 'in', 'null', 'self', 'it', 'lists', 'on', '', ' '];
  keys.push('a[]', 'a[0]', '#', '\u001b[2J', '\u2028', '__proto__', 'constructor', 'a\\', '*', '?');
  const records = many(20, (index) => ({
    ...Object.fromEntries(keys.map((key) => [key, index % 2 ? 1 : null])),
    kafka: { key: { id: 1 } },
    'team\n': 'a',
  }));
  const { yaml, passed, failing } = await suggest(records);
  expect(passed).toBe(20);
  expect(yaml).not.toMatch(/[^\P{Cc}\n]|\u2028/u);
  expect(parse(yaml, { version: '1.1' })).toEqual(parse(yaml));
  expect(failing({ ...records[0], 'a.b': 'x', in: 'x' })).toEqual(['a\\.b', 'in']);
});

test.each([
  ['one record', [order(1)], 1],
  ['arrays', many(20, (index) => [order(index)]), 20],
  ['tombstones', [null, order(1), null], 1],
  ['5,000 keys', [Object.fromEntries(many(5000, (key) => [`k${key}`, key]))], 1],
  ['deep nesting', ['{"a":'.repeat(60) + '1' + '}'.repeat(60)], 1],
  ['wide and huge numbers', ['{"a":123456789012345678901234567890,"b":1e300}'], 1],
  ['no one type', many(20, (index) => ({ a: 1, b: index % 2 ? 'x' : [] })), 20],
])('%s', async (_, records, passed) => {
  expect(await suggest(records)).toMatchObject({ passed, setAside: [] });
});

test('a long source is sampled from end to end', async () => {
  const records = many(40_000, (index) => (index < 30_000 ? { a: 1 } : { a: 1, late: true }));
  const { read, sampled, yaml } = await suggest(records);
  expect(read).toBe(40_000);
  expect(sampled).toBeLessThanOrEqual(10_000);
  expect(yaml).toMatch(/name: late.*absent in 7[456]%/);
});

test('an Avro schema tells what the sample does not show', async () => {
  const fields = [
    { name: 'ratio', type: 'double' },
    { name: 'state', type: { type: 'enum', name: 'S', symbols: ['ON', 'OFF'] } },
    { name: 'count', type: ['null', 'long'] },
    { name: 'rate', type: { type: 'bytes', logicalType: 'decimal', precision: 4, scale: 2 } },
    { name: 'seen', type: { type: 'long', logicalType: 'timestamp-millis' } },
  ];
  const schema = JSON.stringify({ type: 'record', name: 'R', fields });
  const registry = connect(await startFake({ '/schemas/ids/1': json(200, { schema }) }));
  const record = Buffer.from(
    '0000000001 000000000000f03f 00 0202 0264 02'.replaceAll(' ', ''),
    'hex',
  );
  const suggested = await suggest([record], registry);
  expect(suggested.passed).toBe(1);
  expect(suggested.fields).toEqual({
    ratio: { type: 'double' },
    state: { type: 'string', rule: 'it in ["OFF", "ON"]' },
    count: { type: 'int', optional: true },
    rate: { type: 'decimal', fromString: false },
    seen: { type: 'timestamp' },
  });
  await expect(suggest([record])).rejects.toThrow('--schema-registry');
});

test.each([
  [[], 'holds no record'],
  [[null], 'only tombstones'],
  [['plain text'], 'cannot be read'],
  [[{}], 'no field'],
])('%j is refused', async (records, message) => {
  await expect(suggest(records)).rejects.toThrow(message);
});

test('it can be cancelled', async () => {
  const signal = AbortSignal.abort(new Error('cancelled'));
  await expect(suggestRule(sourceOf([{ a: 1 }]), { topic: 't', signal })).rejects.toThrow(
    'cancelled',
  );
});

test('CSV columns of ids and of text are strings, though their cells hold digits', async () => {
  const rows = many(100, (index) => `${index},${index % 10 ? index : 'lobby'},${index}.50`);
  const directory = directoryOf({ 'a.csv': ['id,room,price', ...rows].join('\n') });
  const source = await openFile(join(directory, 'a.csv'));
  const { yaml, passed } = await suggestRule(source, { topic: 't' });
  expect(parse(yaml).spec.fields.map(({ type }) => type)).toEqual(['string', 'string', 'decimal']);
  expect(passed).toBe(100);
});

test.each([
  [
    'PROTOBUF',
    'syntax = "proto3"; message A { int32 x = 1; } message B { double ratio = 1; }',
    Buffer.from('0202 09 000000000000f03f'.replaceAll(' ', ''), 'hex'),
  ],
  ['JSON', '{"type":"object"}', Buffer.from('{"ratio":0.5}')],
])('a record is read by its %s schema', async (schemaType, schema, payload) => {
  const registry = connect(await startFake({ '/schemas/ids/1': { schemaType, schema } }));
  const record = Buffer.concat([Buffer.from('0000000001', 'hex'), payload]);
  const { fields, passed } = await suggest([record], registry);
  expect([fields, passed]).toEqual([{ ratio: { type: 'double' } }, 1]);
});
