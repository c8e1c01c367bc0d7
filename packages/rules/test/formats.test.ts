/** Rules on records with schemas. The bytes are written out, so that no encoder can hide a fault. */
import { OutsideSchema, parseSchema, Unchecked } from '@kafka-gatekeeper/serde';
import { describe, expect, test } from 'vitest';
import { parseRules, recordView } from '../src/index.ts';
import { reasons, resource } from './rules.ts';

const avro = (fields) =>
  JSON.stringify({
    type: 'record',
    name: 'Row',
    fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
  });
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const idOf = (id) => `00${id.toString(16).padStart(8, '0')}`;
const framed = (id, payload) => Buffer.concat([hex(idOf(id)), Buffer.from(payload)]);

const ROW = avro({ team: 'string', n: 'long' });
const PROTO = 'syntax = "proto3"; message Other {} message Row { string team = 1; int64 n = 2; }';
const JSON_SCHEMA = { properties: { n: { type: 'integer' } } };
const GUID = '00112233-4455-6677-8899-aabbccddeeff';
const SCHEMAS = new Map([
  [1, { format: 'Avro', text: ROW, subject: 'rows' }],
  [2, { format: 'Protobuf', text: PROTO, subject: 'rows' }],
  [3, { format: 'JSON Schema', text: JSON.stringify(JSON_SCHEMA), subject: 'rows' }],
  [4, { format: 'Avro', text: ROW, subject: 'other' }],
  [5, { format: 'Avro', text: '"string"' }],
  [GUID, { format: 'Protobuf', text: PROTO }],
]);
const UNKNOWN = 404;
const NOT_AT_HAND = 503;

/** The team "ads", and the number -1. */
const AVRO_ROW = hex('06 616473 01');
const PROTO_ROW = hex('0a03 616473 10 ffffffffffffffffff01');
const JSON_ROW = '{"team":"ads","n":-1}';
const SPEC = { owner: { key: 'team' }, fields: [{ name: 'n', type: 'int', rule: 'n >= 0' }] };

function registryOf(asked = []) {
  return {
    prepare: (queries) => void asked.push(...queries),
    schema(id) {
      if (id === NOT_AT_HAND) return new Unchecked('the registry is down');
      return SCHEMAS.has(id) ? parseSchema(SCHEMAS.get(id)) : new OutsideSchema('no such schema');
    },
    isVersionOf: (id, subject) => SCHEMAS.get(id).subject === subject,
  };
}

function load(specs, options = { decoding: { registry: registryOf() } }) {
  const items = [specs].flat().map((spec, index) => resource({ ...SPEC, ...spec }, `r${index}`));
  return parseRules(JSON.stringify({ kind: 'List', items }), 'r.json', options);
}

const judge = (specs, sample, options) =>
  load(specs, options).forTopic('t').validate(recordView(sample));
const outline = (verdict) => `${verdict.owner} ${reasons(verdict)}`;
const messageOf = (...args) => judge(...args).violations[0].message;
const inHeader = (header) => ({ __value_schema_id: hex(header) });

describe('one rule gives one verdict', () => {
  const guid = `01${GUID.replaceAll('-', '')}`;
  test.each([
    ['plain JSON', {}, { value: JSON_ROW }],
    ['Avro', {}, { value: framed(1, AVRO_ROW) }],
    ['Protobuf', {}, { value: framed(2, [0x02, 0x02, ...PROTO_ROW]) }],
    ['JSON with a schema', {}, { value: framed(3, JSON_ROW) }],
    ['an id in the header', {}, { value: AVRO_ROW, headers: inHeader(idOf(1)) }],
    ['a GUID in the header', {}, { value: PROTO_ROW, headers: inHeader(`${guid} 0202`) }],
    ['a GUID in the prefix', {}, { value: Buffer.concat([hex(`${guid} 0202`), PROTO_ROW]) }],
    ['unframed Avro', { schema: { avro: ROW } }, { value: AVRO_ROW }],
    [
      'unframed Protobuf',
      { schema: { protobuf: { source: PROTO, message: 'Row' } } },
      { value: PROTO_ROW },
    ],
    ["JSON under the rule's schema", { schema: { jsonSchema: JSON_SCHEMA } }, { value: JSON_ROW }],
  ])('on %s', (_name, spec, sample) => {
    const validator = load(spec).forTopic('t');
    expect(outline(validator.validate(recordView(sample)))).toBe('ads n:expression');
    expect(validator.readable(recordView(sample))).toBe(JSON_ROW);
  });
});

describe('a header', () => {
  test('wins over a prefix, and over a value that looks like JSON', () => {
    const headers = inHeader(idOf(1));
    expect(reasons(judge({}, { value: framed(1, AVRO_ROW), headers }))).toBe('value:malformed');
    expect(reasons(judge({}, { value: '{"n":1}', headers }))).toBe('value:malformed');
  });

  test('counts only if it is the last of its name', () => {
    const headers = [UNKNOWN, 1].map((id) => ({ key: '__value_schema_id', value: hex(idOf(id)) }));
    const record = { ...recordView({ value: AVRO_ROW }), headers: () => headers };
    expect(outline(load({}).forTopic('t').validate(record))).toBe('ads n:expression');
  });

  test('that holds no id is malformed', () => {
    expect(messageOf({}, { value: AVRO_ROW, headers: inHeader('0001') })).toBe(
      'the header __value_schema_id does not hold a schema id',
    );
  });
});

describe('the reason is schema', () => {
  const subject = { schema: { subject: 'rows' } };
  test.each([
    ['an unknown id', {}, framed(UNKNOWN, AVRO_ROW), 'unknown', 'no such schema'],
    [
      'another subject',
      subject,
      framed(4, AVRO_ROW),
      'ads',
      'schema 4, which is not a version of rows',
    ],
    ['no schema where one is due', subject, JSON_ROW, 'ads', 'must name a version of rows'],
    [
      'a JSON Schema failure',
      {},
      framed(3, '{"team":"ads","n":"1"}'),
      'ads',
      'does not fit schema 3',
    ],
  ])('for %s', (_name, spec, value, owner, message) => {
    expect(judge(spec, { value }).violations).toMatchObject([
      { check: 'value', reason: 'schema', owner, message: expect.stringContaining(message) },
    ]);
  });

  test('and takes the action of the checks that it kept from running', () => {
    const fields = [{ ...SPEC.fields[0], action: 'Reject' }];
    expect(judge({ fields }, { value: framed(UNKNOWN, AVRO_ROW) }).action).toBe('Reject');
  });
});

describe('another framing is named', () => {
  const prefixed = (prefix) => ({ value: Buffer.concat([hex(prefix), Buffer.from(JSON_ROW)]) });
  const cases = [
    ['AWS Glue', prefixed(`0300${'ab'.repeat(16)}`)],
    ['Apicurio 2', prefixed('00 0000000000000007')],
    ['single-object', prefixed(`c301${'ab'.repeat(8)}`)],
    ["Apicurio's headers", { value: AVRO_ROW, headers: { 'apicurio.value.globalId': hex('07') } }],
  ];
  test.each(cases)('%s', (name, sample) => {
    for (const options of [undefined, {}]) {
      expect(judge({}, sample, options).violations).toMatchObject([
        { reason: 'malformed', message: expect.stringContaining(name) },
      ]);
    }
  });
});

describe('with no registry', () => {
  test('JSON behind the prefix is read as JSON', () => {
    expect(outline(judge({}, { value: framed(UNKNOWN, JSON_ROW) }, {}))).toBe('ads n:expression');
  });

  test('Avro is malformed, and the message names the flag', () => {
    expect(judge({}, { value: framed(1, AVRO_ROW) }, {}).violations).toMatchObject([
      {
        reason: 'malformed',
        message: expect.stringMatching(/Avro or Protobuf.*--schema-registry/),
      },
    ]);
  });

  test('no batch needs preparing', () => {
    expect(load({}, {}).forTopic('t').prepare).toBeUndefined();
  });
});

describe('a record whose schema is not at hand', () => {
  const value = framed(NOT_AT_HAND, AVRO_ROW);
  const ofHeaders = {
    schema: { ignore: true },
    action: 'Reject',
    owner: undefined,
    fields: [],
    checks: [{ name: 'traced', rule: '"trace" in kafka.headers' }],
  };

  test('is not called bad, and carries the strictest action that it escaped', () => {
    const fields = [{ ...SPEC.fields[0], action: 'Quarantine' }];
    expect(judge([{}, { fields }], { value })).toMatchObject({
      violations: [],
      unchecked: { rules: ['r0', 'r1'], action: 'Quarantine', cause: 'the registry is down' },
    });
  });

  test('is still judged by a rule that ignores the value', () => {
    const verdict = judge([{}, ofHeaders], { value });
    expect(reasons(verdict)).toBe('traced:expression');
    expect(verdict.unchecked).toMatchObject({ rules: ['r0'], action: 'Observe' });
  });

  test.each([
    ['kafka.topic == "other"', undefined],
    ['kafka.topic == "t"', ['r0']],
    ['has(self.other)', ['r0']],
  ])('under when: %s leaves unchecked: %s', (when, rules) => {
    expect(judge({ when }, { value }).unchecked?.rules).toEqual(rules);
  });

  test.each(['has(kafka.key.team)', 'kafka.key == "ads"'])(
    'is unchecked if that is the schema of its key, under when: %s',
    (when) => {
      const spec = { key: { format: 'avro' }, when };
      expect(judge(spec, { key: value, value: JSON_ROW }).unchecked.rules).toEqual(['r0']);
    },
  );

  test('gives monitors no values', () => {
    const rules = load({});
    const reader = rules.fieldReader(rules.rules[0], ['n']);
    expect(reader.read(recordView({ value }), 't')).toBeInstanceOf(Unchecked);
    expect(reader.read(recordView({ value: framed(1, AVRO_ROW) }), 't').values).toEqual(['-1']);
  });
});

describe('a key', () => {
  const fields = [{ name: 'kafka.key.n', type: 'int', rule: 'it == self.n' }];
  const owner = { key: 'kafka.key.team' };
  test.each([
    [{ format: 'avro' }, { key: framed(1, AVRO_ROW) }, 'ads valid'],
    [{ format: 'json' }, { key: framed(1, AVRO_ROW) }, 'ads valid'],
    [
      { format: 'avro' },
      { key: AVRO_ROW, headers: { __key_schema_id: hex(idOf(1)) } },
      'ads valid',
    ],
    [{ avro: ROW }, { key: AVRO_ROW }, 'ads valid'],
    [{ format: 'avro' }, { key: JSON_ROW }, 'ads value:schema'],
    [{ subject: 'rows' }, { key: framed(4, AVRO_ROW) }, 'ads value:schema'],
    [{ format: 'avro' }, { key: framed(1, [0x06]) }, 'unknown value:malformed'],
  ])('under %j is read by its schema (%#)', (key, sample, expected) => {
    expect(outline(judge({ key, fields, owner }, { value: JSON_ROW, ...sample }))).toBe(expected);
  });

  test.each([
    [framed(5, hex('06 616473')), 'ads'],
    [framed(1, AVRO_ROW), JSON_ROW],
  ])('as a whole is its decoded text (%#)', (key, text) => {
    const checks = [{ name: 'c', rule: `kafka.key == '${text}'` }];
    const spec = { key: { format: 'avro' }, fields: [], checks };
    expect(reasons(judge(spec, { key, value: JSON_ROW }))).toBe('valid');
  });

  test('may be a plain string, which a value may not', () => {
    const spec = { key: {}, fields: [], owner: { key: 'kafka.key' } };
    const text = framed(5, hex('06 616473'));
    expect(outline(judge(spec, { key: text, value: JSON_ROW }))).toBe('ads valid');
    expect(messageOf({}, { value: text })).toBe('the value is a string, not a record');
  });
});

describe("a format's own types", () => {
  const schema = {
    avro: avro({
      at: { type: 'long', logicalType: 'timestamp-millis' },
      day: { type: 'int', logicalType: 'date' },
      total: { type: 'bytes', logicalType: 'decimal', precision: 4, scale: 2 },
      ratio: 'double',
    }),
  };
  /** A second past 1970, the day after, 0.10, and NaN. */
  const value = hex('d00f 02 020a 000000000000f87f');
  const verdictOn = (fields, rule = 'true') =>
    judge({ schema, fields, checks: [{ name: 'c', rule }] }, { value });

  test('need no format, and are not harmed by one', () => {
    const fields = [
      {
        name: 'at',
        type: 'timestamp',
        formats: ['sql'],
        rule: 'it == timestamp("1970-01-01T00:00:01Z")',
      },
      { name: 'day', type: 'date', rule: 'it == date("1970-01-02")' },
      { name: 'total', type: 'decimal', formats: ['base64'], scale: 5, rule: 'it + 0.2 == 0.3' },
    ];
    expect(reasons(verdictOn(fields))).toBe('valid');
  });

  test.each([
    'self.at < self.day && self.at.getSeconds() == 1',
    'timestamp(self.at) == timestamp("1970-01-01T00:00:01Z")',
    'date(self.day) == date("1970-01-02") && string(self.day) == "1970-01-02"',
    'self.total > 0 && decimal(self.total) + 0.2 == 0.3',
    'self.exists(name, self[name] == self.day)',
  ])('need no declaration: %s', (rule) => {
    expect(verdictOn([], rule).violations).toEqual([]);
  });

  test('are told apart from others, and NaN is no number', () => {
    const fields = [
      { name: 'at', type: 'int' },
      { name: 'ratio', type: 'double' },
    ];
    expect(verdictOn(fields).violations.map(({ message }) => message)).toEqual([
      'at must be an int, but is a time',
      'ratio must be a double, but is NaN or infinite',
    ]);
  });
});

test('rules of one topic each read the value by their own schema', () => {
  const swapped = { schema: { avro: avro({ other: 'string', team: 'long' }) }, fields: [] };
  const { ruleOwners } = judge([{ schema: { avro: ROW } }, swapped], { value: AVRO_ROW });
  expect(ruleOwners.map(({ owner }) => owner)).toEqual(['ads', '-1']);
});

describe('a long list of a wide message', () => {
  const wide = Array.from({ length: 1000 }, (_, index) => `int32 f${index} = ${index + 1};`);
  const source = `syntax = "proto3"; message Rows { repeated Row rows = 1; } message Row { ${wide.join(' ')} }`;
  const schema = { protobuf: { source } };
  const value = hex('0a020801'.repeat(5000));
  const verdictOf = (rule) =>
    judge({ schema, fields: [], checks: [{ name: 'c', rule }] }, { value });

  test.each([
    'self.rows.all(row, row.f0 == 1 && row.f999 == 0 && size(row) == 1000)',
    'size(self.rows.filter(row, row.f0 == 1)) == 5000',
  ])('is within the budget: %s', (rule) => {
    expect(reasons(verdictOf(rule))).toBe('valid');
  });

  test('pays for the defaults that an expression walks', () => {
    const { violations } = verdictOf('self.rows.all(row, row.all(name, name != ""))');
    expect(violations[0].message).toContain('over the cost budget');
  });

  test('counts the fields that a closed rule lacks', () => {
    const fields = [
      { name: 'rows[]', type: 'map', closed: true },
      { name: 'rows[].f0', type: 'int' },
      { name: 'rows[].other', type: 'int', optional: true },
    ];
    expect(messageOf({ schema, fields }, { value })).toContain('rows[0] has 999 fields');
  });

  test('has a readable JSON of bounded length', () => {
    const validator = load({ schema }).forTopic('t');
    expect(validator.readable(recordView({ value })).length).toBe((1 << 20) + 1);
  });
});

test('records that take no bytes cannot fill the memory', () => {
  const items = { type: 'record', name: 'Empty', fields: [] };
  const schema = {
    avro: avro({
      padding: { type: 'fixed', name: 'Pad', size: 40_000 },
      rows: { type: 'array', items },
    }),
  };
  const spec = { schema, fields: [], checks: [{ name: 'c', rule: 'size(self.rows) > 0' }] };
  // The list has 300,000 items.
  const value = Buffer.concat([Buffer.alloc(40_000), hex('c0cf24 00')]);
  expect(messageOf(spec, { value })).toContain('over the cost budget');
});

test.each([
  ['a registry', { format: 'json' }, framed(5, hex('06 616473 00'))],
  ['the rule', { avro: '"string"' }, hex('06 616473 00')],
])('a spare byte in a key with a schema from %s does not get past when', (_name, key, bytes) => {
  const verdict = judge({ key, when: 'kafka.key == "ads"' }, { key: bytes, value: JSON_ROW });
  expect(reasons(verdict)).toBe('value:malformed');
});

test("JSON behind a GUID is read under the rule's JSON Schema", () => {
  const value = Buffer.concat([hex(`01${GUID.replaceAll('-', '')}`), Buffer.from(JSON_ROW)]);
  const verdict = judge({ schema: { jsonSchema: JSON_SCHEMA } }, { value });
  expect(outline(verdict)).toBe('ads n:expression');
});

test('a time or a date past the year 9999 fails only the expressions that use it', () => {
  const until = { type: 'long', logicalType: 'timestamp-millis' };
  const day = { type: 'int', logicalType: 'date' };
  const checks = [
    { name: 'other', rule: 'self.n == 1 && size(self) == 3' },
    { name: 'until', rule: 'self.until > timestamp("2024-01-01T00:00:00Z")' },
  ];
  const spec = { schema: { avro: avro({ n: 'int', until, day }) }, fields: [], checks };
  const value = hex('02 feffffffffffffffff01 feffffff0f');
  expect(reasons(judge(spec, { value }))).toBe('until:error');
});

test('a batch asks for the schemas of its values and keys, without repeats', () => {
  const asked = [];
  const spec = { schema: { subject: 'rows' }, key: { format: 'avro' } };
  const first = load(spec, { decoding: { registry: registryOf(asked) } });
  const reloaded = load({ ...spec, fields: [] }, { previous: first }).forTopic('t');
  const samples = [
    { value: framed(1, []) },
    { value: framed(1, []) },
    { value: JSON_ROW },
    { value: null, key: framed(5, []) },
    { value: framed(2, []) },
  ];
  reloaded.prepare(samples.map(recordView), 'asker');
  expect(asked).toEqual([{ id: 1, subject: 'rows' }, { id: 5 }, { id: 2, subject: 'rows' }]);
});

test.each([
  ['ads', 'kafka.key == "ads"'],
  ['"ads"', 'kafka.key == "ads"'],
  ['7', 'kafka.key == "7"'],
  [JSON_ROW, 'kafka.key.team == "ads"'],
])('a binary key can be typed as %s', (key, rule) => {
  const spec = { key: { format: 'avro' }, fields: [], checks: [{ name: 'c', rule }] };
  const options = { decoding: { recordsAsJson: true } };
  expect(reasons(judge(spec, { key, value: JSON_ROW }, options))).toBe('valid');
});

test.each([
  [{}, { value: AVRO_ROW }, /^malformed .*; it names no schema, so it is read as JSON$/],
  [{ schema: { subject: 'rows' } }, { value: AVRO_ROW }, /^schema the value names no schema/],
  [{ key: { format: 'avro' } }, { key: 'k1', value: JSON_ROW }, /^schema the key names no schema/],
])('under %j, bytes with no framing are told so', (spec, sample, expected) => {
  const [{ reason, message }] = judge(spec, sample).violations;
  expect(`${reason} ${message}`).toMatch(expected);
});

test('typed as JSON, a record is judged under any schema but a JSON Schema', () => {
  const options = { decoding: { recordsAsJson: true } };
  const verdictOn = (schema, value) => reasons(judge({ schema }, { value }, options));
  expect(verdictOn({ avro: ROW }, JSON_ROW)).toBe('n:expression');
  expect(verdictOn({ subject: 'rows' }, JSON_ROW)).toBe('n:expression');
  expect(verdictOn({ jsonSchema: JSON_SCHEMA }, '{"n":"1"}')).toBe('value:schema');
});

test.each([
  [
    { schema: { avro: ROW, subject: 'rows' } },
    'spec.schema: has subject and avro, and may have only one',
  ],
  [{ schema: { avro: '{"type":"nope"}' } }, 'spec.schema.avro: cannot be used: '],
  [
    { schema: { protobuf: { source: 'message {' } } },
    'spec.schema.protobuf.source: cannot be used: ',
  ],
  [{ schema: { protobuf: { source: PROTO, message: 'Rows' } } }, 'spec.schema.protobuf.message: '],
  [{ key: { format: 'json', avro: ROW } }, 'spec.key.format: is json, but the schema is Avro'],
])('the mistake in %j is named', (spec, message) => {
  expect(() => load(spec)).toThrow(message);
});
