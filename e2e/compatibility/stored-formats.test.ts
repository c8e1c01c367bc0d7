/**
 * What a release stored must open in every later one, so the files in fixtures/ never change.
 * The audit's formats have theirs beside their own tests.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { qualitySummary, isQuarantined, violationsJson } from '@kafka-gatekeeper/stored';
import { loadRules } from '@kafka-gatekeeper/rules';
import { readRecords, RecordBatch, RecordCursor } from '@kafka-gatekeeper/wire';
import { journalEntry } from '@kafka-gatekeeper/stored/console-journal';
import { openLetter } from '../../packages/jobs/src/replay/letters.ts';
import { asDelivered } from '../../packages/jobs/src/replay/triage.ts';

const fixture = (name) => join(import.meta.dirname, 'fixtures/v1', name);
const batchIn = (name) => Buffer.from(readFileSync(fixture(name), 'utf8'), 'base64');
const [RULE, POLICY] = parseAllDocuments(readFileSync(fixture('resources.yaml'), 'utf8')).map(
  (each) => each.toJS(),
);

test.each(['resources.yaml', 'rendered'])('%s opens whole', async (name) => {
  expect(await loadRules(fixture(name))).toMatchObject({
    rules: [RULE],
    policies: [POLICY],
    skipped: [],
  });
});

test('rendered addressing keeps its ports', async () => {
  const { gateway } = await loadRules(fixture('rendered'));
  expect(gateway).toMatchObject({
    advertise: 'gateway.example',
    brokerIds: [0, 1, 1001],
    advertisedPorts: 2,
  });
});

test('a quarantined record is still withheld', () => {
  const batch = new RecordBatch(batchIn('marked-batch.base64'));
  const cursor = new RecordCursor(batch, batch.payload);
  const withheld = [];
  while (cursor.next()) withheld.push(isQuarantined(cursor));
  expect(withheld).toEqual([false, true]);
});

test('a violations header opens whole', () => {
  const [, marked] = readRecords(batchIn('marked-batch.base64'));
  const stored = JSON.parse(marked.headers.at(-1).value);
  expect(violationsJson.parse(stored)).toEqual(stored);
});

test('a dead letter can still be replayed', async () => {
  const [letter] = readRecords(batchIn('dead-letter-batch.base64'));
  const rules = await loadRules(fixture('resources.yaml'));
  expect(
    await asDelivered(openLetter('billing.invalid', letter), rules.forTopic('billing.costs')),
  ).toMatchObject({
    key: Buffer.from('invoice-2'),
    value: Buffer.from('{"Cost":-1,"Tags":{"team":"search"}}'),
    headers: [{ key: 'trace', value: Buffer.from('t-2') }],
    source: { topic: 'billing.costs', partition: 0, offset: 1, fate: 'withheld', owner: 'search' },
  });
});

test.each([
  ['console-journal.jsonl', journalEntry],
  ['quality-summary.jsonl', qualitySummary],
])('%s opens whole', (name, schema) => {
  const lines = readFileSync(fixture(name), 'utf8').trim().split('\n');
  const stored = lines.map((line) => JSON.parse(line));
  expect(stored.map((each) => schema.parse(each))).toEqual(stored);
});
