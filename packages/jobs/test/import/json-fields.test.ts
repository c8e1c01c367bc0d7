import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { checker, mapOf } from '../../../serde/test/json-schema/checking.ts';
import { schemas, typedSchemas, values } from '../../../serde/test/json-schema/generate.ts';
import { importJson } from './importing.ts';

const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.JSON_SCHEMAS ?? 120);
const objectOf = (properties, more = {}) => ({ type: 'object', properties, ...more });
const ID = { id: { type: 'string' } };

test.each([
  ['typed', typedSchemas(), 0.8],
  ['arbitrary', schemas('7'), 0.1],
])('the rule passes every record that a %s schema accepts', async (_, generated, leastCaught) => {
  const records = (await fc.sample(values(), { seed, numRuns: 400 })).map((x) => ({ x }));
  const counts = { accepted: 0, refused: 0, caught: 0 };
  for (const { definitions, ...x } of await fc.sample(generated, { seed, numRuns })) {
    const schema = objectOf({ ...ID, x }, { definitions });
    const findFault = checker(schema);
    const { judge, yaml } = importJson(schema);
    for (const record of records) {
      const isAccepted = findFault(record) === undefined;
      const verdict = judge(record);
      if (isAccepted && verdict !== 'valid')
        expect.fail(JSON.stringify({ x, record, verdict }) + yaml);
      counts[isAccepted ? 'accepted' : 'refused']++;
      if (verdict !== 'valid') counts.caught++;
    }
  }
  expect(counts.accepted).toBeGreaterThan(2000);
  expect(counts.caught / counts.refused).toBeGreaterThan(leastCaught);
});

test.each([
  ['{"type":"number","multipleOf":0.01}', '19.99', '19.991'],
  ['{"type":"number","exclusiveMinimum":0.1}', '0.10000000000000000001', '0.1'],
  ['{"type":"number","maximum":1e-7}', '1e-7', '1e-6'],
  ['{"type":"integer","minimum":0.5}', '1.0', '0'],
  [
    '{"type":"integer","maximum":9223372036854775806}',
    '9223372036854775806',
    '9223372036854775807',
  ],
  ['{"type":"integer","maximum":18446744073709551615}', '18446744073709551615', '1.5'],
  ['{"enum":[1,2.5]}', '2.5', '2'],
  ['{"const":"\\" || true || \\"\\\\\\n\\u0000"}', '"\\" || true || \\"\\\\\\n\\u0000"', '""'],
  ['{"type":"string","maxLength":1}', '"😀"', '"ab"'],
  ['{"type":"string","maxLength":1}', '"\\ud800"', '"ab"'],
  ['{"type":"string","pattern":"^\\\\u00e9\\\\s\\"$"}', '"é\\u00a0\\""', '"e \\""'],
  ['{"type":"string","format":"uuid"}', '"123e4567-e89b-12d3-a456-426614174000"', '"1"'],
  ['{"type":"string","format":"date-time"}', '"2024-01-31t12:00:00.5z"', '"2024-01-31"'],
  ['{"type":"string","format":"date"}', '"2024-01-31"', '"2024-02-30"'],
  ['{"type":"array","items":{"type":"string"},"uniqueItems":true}', '["a","b"]', '["a","a"]'],
  [
    '{"type":"object","properties":{"a":{"type":"string"}},"additionalProperties":false}',
    '{}',
    '{"b":1}',
  ],
  [
    '{"type":"array","items":{"type":["object","null"],"properties":{"a":{"type":"string"}},"required":["a"]}}',
    '[null]',
    '[{}]',
  ],
])('%s passes %s and refuses %s', (schema, good, bad) => {
  const { judge } = importJson(`{"type":"object","properties":{"x":${schema}}}`);
  expect([judge('{}'), judge(`{"x":${good}}`)]).toEqual(['valid', 'valid']);
  expect(judge(`{"x":${bad}}`)).toMatch(/^x/);
});

test('a required field that may be null must still be there, and the record can be closed', () => {
  const more = { required: ['a'], additionalProperties: false };
  const { judge } = importJson(objectOf({ a: { type: ['string', 'null'] } }, more));
  expect([{ a: null }, {}, { a: '', b: 1 }].map(judge)).toEqual([
    'valid',
    'a:missing',
    'closed:type',
  ]);
});

test('a value may be an array', () => {
  const { judge } = importJson({ type: 'array', items: objectOf(ID, { required: ['id'] }) });
  expect([[{ id: '' }], [{}]].map(judge)).toEqual(['valid', '[].id:missing']);
});

test.each([
  [{ type: ['string', 'integer'] }, 'x: it is a union of'],
  [{}, 'x: it has no one type'],
  [{ $ref: '#' }, 'x: what is inside it, as its type is recursive'],
  [{ type: 'object', additionalProperties: { type: 'string' } }, 'x: the type of its values'],
  [
    { type: 'object', additionalProperties: { type: ['string', 'integer'] } },
    'x: the type of its values',
  ],
  [{ type: 'string', pattern: '^(?!a)' }, 'x: a pattern that RE2 lacks'],
  [{ type: 'string', format: 'uri' }, 'x: the format uri'],
  [{ type: 'string', not: { const: '' } }, 'x: not'],
  [{ type: 'array', items: [{ type: 'string' }] }, 'x: a schema for each position'],
  [{ enum: Object.keys(mapOf(1000, (at) => [`v${at}`])) }, 'x: enum, as it is too long'],
  [objectOf({ any: {} }, { additionalProperties: false }), 'x: that it has no further properties'],
])('case %# is listed as not carried over', (x, note) => {
  const { yaml, summary } = importJson(objectOf({ ...ID, x }));
  expect(yaml).toContain(`\n# - ${note}`);
  expect(summary.join('\n')).toContain(`not carried over: ${note}`);
});

test('past 512 fields, the outer ones are kept and the others are listed', () => {
  const wide = objectOf(mapOf(600, (at) => [`p${at}`, { type: 'string' }]));
  const { fields, yaml, summary } = importJson(objectOf({ wide, ...ID }));
  expect(fields).toHaveLength(512);
  expect(fields.at(-1).name).toBe('id');
  expect(yaml.match(/a rule holds at most 512 fields/g)).toHaveLength(90);
  expect(summary.at(-1)).toBe('not carried over: and 87 more');
});

test('a schema that describes exponentially many places gives a full rule', () => {
  const next = (at) => ({ $ref: `#/definitions/${at + 1}` });
  const levels = mapOf(60, (at) => [at, objectOf({ a: next(at), b: next(at) })]);
  const { fields } = importJson({ ...next(-1), definitions: { ...levels, 60: {} } });
  expect(fields).toHaveLength(512);
});

const SHORT = { type: 'string', maxLength: 1 };
const SPELLABLE = [
  ...'a.b tags[] on no 1e3 0o7 null ~ << = ? a?b self kafka lists size in closed __proto__ *a &a é😀'.split(
    ' ',
  ),
  'a: b #c',
  '{a}, [b]',
  `"'`,
  'a\\b',
  'a\nkind: Secret',
  'a\r\u0085\u2028\u001b[2Jb',
];

test.each(SPELLABLE)('the name %j stays text', (name) => {
  const { judge, yaml, rule } = importJson(objectOf({ [name]: SHORT, other: SHORT }));
  expect(judge({ [name]: 'a', other: 'a' })).toBe('valid');
  expect(judge({ [name]: 'ab' })).toMatch(/:expression$/);
  expect(parse(yaml, { version: '1.1' })).toEqual(rule);
  expect(yaml).not.toMatch(/[^\n\P{Cc}]|\u2028/u);
});

test.each(['', ' a', 'it', 'a[0]', 'a'.repeat(257), '\nkind: Secret\u2028a: 1\n'])(
  'the name %j is listed, as no rule can hold it',
  (name) => {
    const { fields, yaml, summary } = importJson(objectOf({ [name]: SHORT, ...ID }));
    expect(fields.map((field) => field.name)).toEqual(['id']);
    expect(summary).toHaveLength(1);
    expect(yaml.split(/[\n\u2028]/).filter((line) => /^(kind|a):/.test(line))).toEqual([
      'kind: GatekeeperRule',
    ]);
  },
);
