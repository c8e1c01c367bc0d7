/** Rules on Avro records that name their schemas. The reader's own tests are in serde. */
import { readFileSync } from 'node:fs';
import { parseSchema } from '@kafka-gatekeeper/serde';
import avsc from 'avsc';
import { expect, test } from 'vitest';
import { parseRules, recordView } from '../src/index.ts';
import { reasons, resource } from './rules.ts';

const example = (name) =>
  readFileSync(new URL(`../../../examples/debezium/${name}`, import.meta.url), 'utf8');

function record(name, fields) {
  const listed = Object.entries(fields).map(([field, type]) => ({ name: field, type }));
  return { type: 'record', name, fields: listed };
}

const decimal = (scale) => ({ type: 'bytes', logicalType: 'decimal', precision: 12, scale });
const framed = (id, payload) =>
  Buffer.concat([Buffer.from([0, 0, 0, 0, id]), Buffer.from(payload)]);

/** A schema's id is its place in the list, from 1. */
function validatorOf(rules, topic, schemas) {
  const parsed = schemas.map((json) => parseSchema({ format: 'Avro', text: JSON.stringify(json) }));
  const registry = { prepare: () => undefined, schema: (id) => parsed[id - 1] };
  const validator = parseRules(rules, 'test.yaml', { decoding: { registry } }).forTopic(topic);
  return (sample) => validator.validate(recordView(sample));
}

const validatorOfSpec = (spec, schemas) =>
  validatorOf(JSON.stringify(resource(spec)), 't', schemas);

test('each record is read by the scale of its own schema', () => {
  const fields = [{ name: 'cost', type: 'decimal', rule: 'it < 10' }];
  const versions = [0, 2].map((scale) => record('Cost', { cost: decimal(scale) }));
  const validate = validatorOfSpec({ fields }, versions);
  const verdicts = [1, 2, 1].map((id) => reasons(validate({ value: framed(id, [2, 99]) })));
  expect(verdicts).toEqual(['cost:expression', 'valid', 'cost:expression']);
});

test('a union of a string and an enum is its plain value, and its bytes stay as they are', () => {
  const fields = [{ name: 'unit', type: 'string', rule: 'it == "GB"' }];
  const unit = ['string', { type: 'enum', name: 'Unit', symbols: ['GB', 'TB'] }];
  const validate = validatorOfSpec({ fields }, [record('Usage', { unit })]);
  const written = () =>
    ['00044742', '0200', '0202'].map((hex) => framed(1, Buffer.from(hex, 'hex')));
  const values = written();
  const verdicts = values.map((value) => reasons(validate({ value })));
  expect(verdicts).toEqual(['valid', 'valid', 'unit:expression']);
  expect(values).toEqual(written());
});

test("a key whose schema is bytes has no length, as Confluent's serializers write it", () => {
  const spec = {
    key: { format: 'avro' },
    fields: [{ name: 'kafka.key', type: 'string', rule: 'it == "BNI="' }],
  };
  const validate = validatorOfSpec(spec, ['bytes']);
  expect(reasons(validate({ key: framed(1, [0x04, 0xd2]), value: '{}' }))).toBe('valid');
  expect(reasons(validate({ key: framed(1, [0x04, 0xd3]), value: '{}' }))).toBe(
    'kafka.key:expression',
  );
});

test("the example's rule judges Debezium's Avro as it does Debezium's JSON", () => {
  const named = (type, name) => ({ type, 'connect.name': `io.debezium.${name}` });
  const row = record('Value', {
    id: 'int',
    team: 'string',
    total: decimal(2),
    currency: 'string',
    due_on: named('int', 'time.Date'),
    created_at: named('long', 'time.MicroTimestamp'),
    paid_at: ['null', named('string', 'time.ZonedTimestamp')],
    labels: ['null', named('string', 'data.Json')],
  });
  const source = record('Source', { ts_ms: 'long' });
  const envelope = record('Envelope', {
    before: ['null', row],
    after: ['null', 'Value'],
    source,
    op: 'string',
  });
  const writer = avsc.Type.forSchema(envelope);
  const withBytes = (key, value) => (key === 'total' ? Buffer.from(value, 'base64') : value);
  const validate = validatorOf(example('without-schemas.yaml'), 'billing.public.invoices', [
    envelope,
  ]);
  const summarize = (value) => {
    const verdict = validate({ value });
    return `${verdict.owner} ${reasons(verdict)}`;
  };

  const lines = example('without-schemas.jsonl').trim().split('\n');
  const asAvro = lines.map((line) => framed(1, writer.toBuffer(JSON.parse(line, withBytes))));
  expect(asAvro.map(summarize)).toEqual(lines.map(summarize));
  expect(asAvro.map(summarize)).toContain('ads after.total:expression');
});
