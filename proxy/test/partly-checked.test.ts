import { parseRules, recordView, VerdictCounts } from '@kafka-gatekeeper/rules';
import { expect, test } from 'vitest';
import { RecordSeries } from '../src/metrics/record-series.ts';
import { avro, FakeRegistry, NEW } from './fake-registry.ts';

const resource = (name, spec) => ({
  apiVersion: 'kafka-gatekeeper.io/v1alpha1',
  kind: 'GatekeeperRule',
  metadata: { name },
  spec: { topics: ['t'], owner: { default: 'ads' }, alert: { above: 0.5 }, ...spec },
});
const READS_VALUE = resource('value', { fields: [{ name: 'n', type: 'int' }] });
const READS_HEADERS = resource('headers', {
  schema: { ignore: true },
  checks: [{ name: 'traced', rule: '"trace" in kafka.headers' }],
});

/** Counts ten records whose schema is not at hand. One of them lacks its header. */
function countInOutage(...resources) {
  const text = resources.map((each) => JSON.stringify(each)).join('\n---\n');
  const decoding = { registry: new FakeRegistry() };
  const validator = parseRules(text, 'rules.yaml', { decoding }).forTopic('t');
  const counts = new VerdictCounts();
  for (let index = 0; index < 10; index++) {
    const headers = index === 0 ? {} : { trace: '1' };
    counts.add(validator.validate(recordView({ value: avro(NEW, 1), headers })));
  }
  const series = new RecordSeries(100);
  series.count({ topic: 't', validator, counts });
  return { counts, topic: series.topics.get('t') };
}

test('an outage does not inflate the failure rate of a rule that needs no schema', () => {
  const { counts, topic } = countInOutage(READS_VALUE, READS_HEADERS);
  const owner = topic.owners.get('ads');
  expect(owner.byThresholdRule.get('headers')).toEqual({ valid: 9, invalid: 1 });
  expect([owner.valid, owner.ownedRecords, counts.recordsUnder('value')]).toEqual([0, 10, 0]);
  expect(counts.checkResults()).toMatchObject([{ check: 'traced', passed: 9, failed: 1 }]);
  expect(owner.byThresholdRule.get('value')?.valid ?? 0).toBe(0);
  expect(topic.uncheckedRecords).toBe(10);
});

test('a record that no rule could check counts for no owner', () => {
  const { topic } = countInOutage(READS_VALUE);
  expect([topic.owners.size, topic.uncheckedRecords]).toEqual([0, 10]);
});
