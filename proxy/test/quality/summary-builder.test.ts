import { qualitySummary } from '@kafka-gatekeeper/stored';
import { parseRules, recordView, VerdictCounts } from '@kafka-gatekeeper/rules';
import { Writer } from '@kafka-gatekeeper/wire';
import { describe, expect, test } from 'vitest';
import type { BatchResult } from '../../src/produce/batch-result.ts';
import { splitResult } from '../../src/produce/cut.ts';
import { SummaryBuilder } from '../../src/quality/summary-builder.ts';

const STORED = { fate: 'stored', baseOffset: 100 } as const;

function validatorOf(...specs: object[]) {
  const documents = specs.map((spec, index) => ({
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'GatekeeperRule',
    metadata: { name: `rule-${index}` },
    spec: {
      topics: ['t'],
      owner: { key: 'team' },
      fields: [{ name: 'cost', type: 'int' }],
      ...spec,
    },
  }));
  return parseRules(
    documents.map((each) => JSON.stringify(each)).join('\n---\n'),
    'rules.yaml',
  ).forTopic('t')!;
}

function badBatch(validator: BatchResult['validator'], values: string[], topic = 't'): BatchResult {
  const bad = values.map((value, index) => {
    const copy = { timestamp: 0, key: null, value: Buffer.from(value), headers: [] };
    return { index, verdict: validator.validate(recordView({ value })), copy };
  });
  const counts = new VerdictCounts();
  for (const { verdict } of bad) counts.add(verdict);
  return { topic, partition: 0, validator, counts, bad, bytes: 0 };
}

function add(builder: SummaryBuilder, batch: BatchResult, outcome, clientId: string | null) {
  builder.addDetails(batch, outcome, clientId);
  builder.addCounts(batch);
}

const validVerdict = (owner: string) => ({ owner, violations: [], action: 'Observe' as const });

function samplesOf(
  specs: object[],
  values: string[],
  outcome: Parameters<SummaryBuilder['addDetails']>[1] = STORED,
) {
  const builder = new SummaryBuilder();
  add(builder, badBatch(validatorOf(...specs), values), outcome, 'client');
  return builder.contents().samples;
}

test('contents appear only where a violated rule asks for them', () => {
  const [sample] = samplesOf([{}, { samples: {}, fields: [] }], ['{"secret":1}']);
  expect(sample).toMatchObject({ offset: 100, clientId: 'client' });
  expect(sample!.contents).toBeUndefined();
});

test('contents are cut at the lowest bound, between characters', () => {
  const [sample] = samplesOf(
    [{ samples: {} }, { samples: { maxBytes: 16 } }],
    ['{"a":"東京東京東京"}'],
  );
  expect(sample!.contents).toEqual({ rule: 'rule-1', text: '{"a":"東京東', bytes: 26, cut: true });
});

describe('the contents of a binary record', () => {
  const ROW = { type: 'record', name: 'Row', fields: [{ name: 'team', type: 'string' }] };
  const ruleFor = (schema, maxBytes = 1024) => ({
    schema: { avro: JSON.stringify(schema) },
    samples: { maxBytes },
  });
  const contentsOf = (rule, value) => samplesOf([rule], [value])[0]!.contents;

  test('are its JSON, which is cut at the bound though the record is smaller', () => {
    const whole = { text: '{"team":"payments"}', bytes: 19, cut: false };
    expect(contentsOf(ruleFor(ROW), '\x10payments')).toMatchObject(whole);
    const cut = { text: '{"team":"payment', bytes: 19, cut: true };
    expect(contentsOf(ruleFor(ROW, 16), '\x10payments')).toMatchObject(cut);
  });

  test('are hex if it does not decode, while broken JSON stays text', () => {
    const framed = Buffer.from('0000000007ff01', 'hex');
    const whole = { text: '00 00 00 00 07 ff 01', bytes: 7, cut: false };
    expect(contentsOf({ samples: {} }, framed)).toMatchObject(whole);
    const cut = { text: '00 00 00 00 07', bytes: 7, cut: true };
    expect(contentsOf({ samples: { maxBytes: 16 } }, framed)).toMatchObject(cut);
    expect(contentsOf({ samples: {} }, '{\n\t"team": "Zürich')!.text).toBe('{\n\t"team": "Zürich');
  });

  test('are written for only a few of a flood of records that stand for huge JSON', () => {
    const item = { type: 'enum', name: 'Long', symbols: ['x'.repeat(250)] };
    const fields = [...ROW.fields, { name: 'items', type: { type: 'array', items: item } }];
    const values = Array.from({ length: 100 }, (_, owner) => {
      const record = new Writer(64).varbytes(Buffer.from(`team-${owner}`));
      return record.varint(8000).raw(Buffer.alloc(8001)).finish();
    });
    const samples = samplesOf([ruleFor({ ...ROW, fields }, 16)], values);
    expect([samples.length, samples.filter(({ contents }) => contents).length]).toEqual([100, 5]);
  });
});

test('a refused record has no offset', () => {
  expect(samplesOf([{}], ['{}'], { fate: 'refused', baseOffset: -1 })).toMatchObject([
    { offset: null, refused: true },
  ]);
});

test('a flood leaves a few samples, and room for a rare failure', () => {
  const samples = samplesOf([{}], [...Array.from({ length: 5000 }, () => '{}'), '{"cost":"x"}']);
  expect(samples.map(({ offset }) => offset)).toEqual([100, 101, 102, 103, 104, 5100]);
});

test('with endless owners and topics a summary stays valid and within a Kafka message, and exact', () => {
  const validator = validatorOf({ samples: { maxBytes: 4096 } });
  const builder = new SummaryBuilder();
  for (let index = 0; index < 20_000; index++) {
    const value = JSON.stringify({ team: `${index}${'\u0001'.repeat(200)}` });
    const batch = badBatch(validator, [value], `topic-${index}`);
    batch.counts.add(validVerdict(`owner-${index}`));
    batch.counts.add(validVerdict(`owner-${index}`));
    batch.counts.skipped.set({ rule: 'r', check: `check-${index}` }, 3);
    add(builder, batch, STORED, 'c'.repeat(9999));
  }
  const contents = qualitySummary
    .pick({ counts: true, skipped: true, samples: true })
    .parse(builder.contents());
  expect(Buffer.byteLength(JSON.stringify(contents))).toBeLessThan(1_000_000);
  expect(contents.skipped!.reduce((sum, { count }) => sum + count, 0)).toBe(60_000);
  const total = (count: (row: (typeof contents.counts)[number]) => number) =>
    contents.counts.reduce((sum, row) => sum + count(row), 0);
  expect([
    total((row) => row.valid),
    total((row) => row.invalid),
    total((row) => row.checks[0]?.count ?? 0),
  ]).toEqual([40_000, 20_000, 20_000]);
});

test('a violating owner is named, however many clean ones came first', () => {
  const validator = validatorOf({});
  const builder = new SummaryBuilder();
  const clean = badBatch(validator, []);
  for (let index = 0; index < 10_000; index++) clean.counts.add(validVerdict(`clean-${index}`));
  add(builder, clean, STORED, null);
  add(builder, badBatch(validator, ['{"team":"late"}']), STORED, null);
  const { counts } = builder.contents();
  expect(counts.filter(({ invalid }) => invalid > 0)).toMatchObject([
    { owner: 'late', checks: [{ count: 1 }] },
  ]);
  expect(counts.reduce((sum, row) => sum + row.valid, 0)).toBe(10_000);
});

test('with endless pairs of owners a summary stays within a Kafka message, and exact', () => {
  const validator = validatorOf({}, { owner: { key: 'steward' } });
  const builder = new SummaryBuilder();
  for (let index = 0; index < 20_000; index++) {
    const value = JSON.stringify({
      team: `t${index}`,
      steward: `s${index}`,
      cost: index % 2 ? 1 : 'x',
    });
    const batch = badBatch(validator, []);
    batch.counts.add(validator.validate(recordView({ value })));
    add(builder, batch, STORED, null);
  }
  const { counts } = builder.contents();
  expect(Buffer.byteLength(JSON.stringify(counts))).toBeLessThan(600_000);
  const total = (count) => counts.reduce((sum, row) => sum + (count(row) ?? 0), 0);
  expect([
    total((row) => row.valid),
    total((row) => row.invalid),
    total((row) => row.secondary?.valid),
    total((row) => row.secondary?.invalid),
  ]).toEqual([10_000, 10_000, 10_000, 10_000]);
});

test('a record that was cut from its batch is sampled, though its counts stay with the batch', () => {
  const builder = new SummaryBuilder();
  const batch = badBatch(validatorOf({}), ['{"team":"ads"}']);
  const cut = splitResult(batch, [...batch.bad]);
  add(builder, batch, STORED, null);
  add(builder, cut, { fate: 'refused', baseOffset: -1 }, null);
  expect(builder.contents()).toMatchObject({
    counts: [{ owner: 'ads', invalid: 1, checks: [{ count: 1 }] }],
    samples: [{ violations: [{ owner: 'ads' }] }],
  });
});

test('a client with one bad record is counted beside one with thirty', () => {
  const validator = validatorOf({});
  const builder = new SummaryBuilder();
  add(builder, badBatch(validator, Array<string>(30).fill('{"team":"web"}')), STORED, 'busy');
  add(builder, badBatch(validator, ['{"team":"web"}']), STORED, 'rare');
  expect(builder.contents().clients).toMatchObject([
    { owner: 'web', clientId: 'busy', count: 30 },
    { owner: 'web', clientId: 'rare', count: 1 },
  ]);
});

test('invented client ids fill only their own part of a summary', () => {
  const batch = badBatch(validatorOf({}), ['{"team":"web"}']);
  const builder = new SummaryBuilder();
  for (let index = 0; index < 5000; index++) add(builder, batch, STORED, `client-${index}`);
  const { clients, counts } = builder.contents();
  expect(JSON.stringify(clients).length).toBeLessThan(52_000);
  expect(counts).toMatchObject([{ checks: [{ count: 5000 }] }]);
});
