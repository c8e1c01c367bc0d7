import { expect, test } from 'vitest';
import { importFiles } from './importing.ts';

const record = (name, types, more = {}) => ({
  type: 'record',
  name,
  fields: Object.entries(types).map(([field, type]) => ({ name: field, type })),
  ...more,
});
const names = ({ fields }) => fields.map(({ name, type }) => `${name}:${type}`).join(' ');

const SCHEMAS = {
  avsc: JSON.stringify(record('Order', { id: 'string' }), null, 2),
  proto: '// Café\nsyntax = "proto3";\nmessage Order {\n  string id = 1;\n}\n',
  json: JSON.stringify({ type: 'object', properties: { id: { type: 'string' } } }, null, 2),
};

test('an Avro rule passes nulls at every level, and reads unframed records', async () => {
  const money = { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 };
  const line = record('Line', { price: money, unit: { type: 'enum', name: 'U', symbols: ['GB'] } });
  const order = record('Order', {
    first: ['null', line],
    lines: { type: 'array', items: ['null', 'Line'] },
  });
  const { fields, judge } = await importFiles({ 'orders.avsc': order }, { unframed: true });
  expect(fields).toEqual([
    { name: 'first', type: 'map', optional: true, nullable: true },
    { name: 'first.price', type: 'decimal' },
    { name: 'first.unit', type: 'string', rule: 'it == "GB"' },
    { name: 'lines', type: 'list' },
    { name: 'lines[]', type: 'map', optional: true, nullable: true },
    { name: 'lines[].price', type: 'decimal' },
    { name: 'lines[].unit', type: 'string', rule: 'it == "GB"' },
  ]);
  const records = ['00020000', '0202ff00020202ff0000', '04'].map((hex) => Buffer.from(hex, 'hex'));
  expect(records.map(judge)).toEqual(['valid', 'valid', 'value:malformed']);
});

test('a Protobuf rule passes an empty message and the largest uint64', async () => {
  const text =
    'syntax = "proto3"; package p; message A { int32 n = 1; } message B { uint64 id = 1; A a = 2; }';
  const imported = await importFiles({ 'b.proto': text }, { unframed: true, message: 'p.B' });
  expect(names(imported)).toBe('id:decimal a:map a.n:int');
  const records = ['', '08ffffffffffffffffff01', '1200'].map((hex) => Buffer.from(hex, 'hex'));
  expect(records.map(imported.judge)).toEqual(['valid', 'valid', 'valid']);
  expect((await importFiles({ 'b.proto': text })).yaml).toContain('Pick another with --message');
});

test('a JSON Schema in the rule checks what the fields cannot', async () => {
  const schema = { type: 'object', properties: { id: { type: 'string', not: { const: 'no' } } } };
  const { judge } = await importFiles({ 'a.json': schema }, { unframed: true });
  expect([{ id: 'yes' }, { id: 'no' }].map(judge)).toEqual(['valid', 'value:schema']);
});

test.each(Object.entries(SCHEMAS))('a .%s file may be saved in other ways', async (kind, text) => {
  const specOf = async (name, content) =>
    (await importFiles({ [name]: content }, { unframed: true })).rule.spec;
  const clean = await specOf(`a.${kind}`, text);
  const marked = `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  expect(await specOf('a.txt', marked)).toEqual(clean);
  expect(await specOf('a.json', Buffer.from(marked, 'utf16le'))).toEqual(clean);
  expect(await specOf('a.txt', text.replaceAll('\n', '\r'))).toEqual(clean);
  expect(await specOf('a.AVSC', text)).toEqual(clean);
});

const PROTO = 'syntax = "proto3"; package shop;';

test.each([
  {
    'order.avsc': record('Order', { total: 'Money' }, { namespace: 'shop' }),
    'm.avsc': record('shop.Money', { unit: 'iso.Unit' }),
    'u.avsc': record('Unit', { code: 'string' }, { namespace: 'iso' }),
    'broken.avsc': '{',
  },
  {
    'shop/v1/order.proto': `${PROTO} import "common/money.proto"; message Order { Money total = 1; }`,
    'common/money.proto': `${PROTO}\n// import "broken.proto";\nimport "unit.proto"; message Money { Unit unit = 1; }`,
    'common/unit.proto': `${PROTO} message Unit { string code = 1; }`,
    'broken.proto': '{',
  },
  {
    'shop/order.json': { type: 'object', properties: { total: { $ref: '../common/money.json' } } },
    'common/money.json': {
      type: 'object',
      properties: { unit: { $ref: 'unit.json#/definitions/u' } },
    },
    'common/unit.json': {
      definitions: {
        u: { type: 'object', properties: { code: { $ref: 'https://example.com/code.json' } } },
      },
    },
    'common/code.json': { type: 'string' },
  },
])('case %#: the files that a schema refers to are found', async (files) => {
  expect(names(await importFiles(files))).toBe('total:map total.unit:map total.unit.code:string');
  await expect(importFiles(files, { unframed: true })).rejects.toThrow('Move them into one file');
});

test.each(['../notes.txt', '../.docker/config.json', '../token'])(
  'a schema cannot have %s read',
  async (path) => {
    const withFile = (name, schema) => importFiles({ [name]: schema, [path.slice(3)]: 'hunter2' });
    const json = withFile('s/a.json', { type: 'object', properties: { a: { $ref: path } } });
    await expect(json).rejects.toThrow('nor among its references');
    const text = `${PROTO} import "${path.slice(3)}"; message A { B b = 1; }`;
    await expect(withFile('s/a.proto', text)).rejects.toThrow(/^(?!.*hunter2).*cannot be used/);
  },
);

test('JSON Schemas may refer to each other', async () => {
  const refer = ($ref) => ({ type: 'object', properties: { next: { $ref } } });
  const { yaml } = await importFiles({ 'a.json': refer('b.json'), 'b.json': refer('a.json') });
  expect(yaml).toContain('as its type is recursive');
});

test('the topic and the name come from the file, and a misspelt owner is pointed out', async () => {
  const { rule, summary } = await importFiles(
    { 'Shop_Orders-value.avsc': SCHEMAS.avsc },
    { owner: 'ID' },
  );
  expect(rule).toMatchObject({
    metadata: { name: 'shop-orders' },
    spec: { topics: ['Shop_Orders'], owner: { key: 'ID' } },
  });
  expect(rule.spec.schema).toBeUndefined();
  expect(summary.join('\n')).toMatch(/--topic[^]*--unframed[^]*Did you mean "id"/);
});

test.each([
  [{ 'a.avsc': '{"type":' }, {}, /a\.avsc, read as Avro, cannot be used/],
  [{ 'a.avsc': record('A', { b: 'Missing' }) }, {}, /cannot be used.*Missing/],
  [{ 'a.avsc': '"string"' }, { unframed: true }, /has no field that a rule can name/],
  [{ 'a.avsc': { type: 'enum', name: 'E', symbols: ['A'] } }, {}, /it is a plain string$/],
  [{ 'a.json': '{"a":\x1b[2J}' }, {}, /^\P{Cc}*\\u001b\P{Cc}*$/u],
  [{ 'a.json': { id: 1 } }, {}, /read as JSON Schema, has no field/],
  [{ 'a.json': '' }, {}, /it is not JSON/],
  [{ 'a.json': Buffer.from('{"title":"é"}', 'latin1') }, {}, /not UTF-8/],
  [{ 'a.json': JSON.stringify({ id: 1, schema: '"string"' }) }, {}, /a registry's answer/],
  [{ 'a.json': SCHEMAS.json }, { message: 'A' }, /--message is for Protobuf/],
  [{ 'a.proto': SCHEMAS.proto }, { message: 'order' }, /did you mean Order/],
  [{ 'a.proto': SCHEMAS.proto }, { topic: ['a b'] }, /would not load: spec\.topics\[0\]/],
])('bad input %# is refused with its cause', async (files, options, message) => {
  await expect(importFiles(files, options)).rejects.toThrow(message);
});
