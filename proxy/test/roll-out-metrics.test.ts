import { parseRules, recordView } from '@kafka-gatekeeper/rules';
import { violationsHeader } from '@kafka-gatekeeper/stored';
import { expect, test } from 'vitest';
import { resource, ruleSetOf } from '../../packages/rules/test/rules.ts';
import { deadLettersOf } from '../src/dead-letters/format.ts';
import { Metrics } from '../src/metrics/metrics.ts';
import { registerRuleMetrics } from '../src/metrics/rule-metrics.ts';
import { sampleOf } from '../src/quality/sample.ts';
import { checkedBatch } from './checked-batch.ts';

const positive = (name) => ({ name, type: 'int', rule: `${name} > 0` });
const repeat = (count, fields) => Array(count).fill(JSON.stringify({ a: 1, b: 1, ...fields }));

/** Counts the batches, and returns a function that gives a metric's values by some of its labels. */
function counted(specs, batches, maxOwners = 100) {
  const items = Object.entries(specs).map(([name, spec]) =>
    resource({ owner: { key: 'team' }, ...spec }, name),
  );
  const rules = parseRules(JSON.stringify({ kind: 'List', items }), 'rules.json');
  const metrics = new Metrics(maxOwners);
  registerRuleMetrics(metrics.registry, () => rules.rules);
  for (const values of batches) {
    metrics.recent.add(checkedBatch(rules, values));
    metrics.recent.flush();
  }
  return async (name, ...by) => {
    const { values } = await metrics.registry.getSingleMetric(`kafka_gatekeeper_${name}`).get();
    return Object.fromEntries(
      values.map(({ labels, value }) => [by.map((label) => labels[label]).join(), value]),
    );
  };
}

test('a rule with a threshold counts records, and leaves the alerts of other rules alone', async () => {
  const metric = counted(
    {
      gentle: { alert: { above: 0.01, for: '10m' }, fields: [positive('a'), positive('b')] },
      plain: { checks: [{ name: 'c', rule: '!has(self.c)' }] },
    },
    [
      [...repeat(5, { team: 'web' }), ...repeat(3, { team: 'web', a: 0, b: 0 })],
      [...repeat(2, { team: 'pay', a: 0, c: 1 }), ...repeat(1, { team: 'pay', c: 1 })],
    ],
  );
  expect(await metric('rule_records_total', 'rule', 'owner', 'result')).toEqual({
    'gentle,web,valid': 5,
    'gentle,web,invalid': 3,
    'gentle,pay,valid': 1,
    'gentle,pay,invalid': 2,
  });
  expect(await metric('threshold_only_records_total', 'owner')).toEqual({ web: 3, pay: 0 });
  expect(Object.keys(await metric('last_violation_timestamp_seconds', 'owner'))).toEqual(['pay']);
  expect(await metric('rule_alert_above_ratio', 'rule')).toEqual({ gentle: 0.01 });
  expect(await metric('rule_alert_for_seconds', 'rule')).toEqual({ gentle: 600 });
});

test("a threshold's share is of the records that its own rule gives to the owner", async () => {
  const metric = counted(
    { first: {}, second: { alert: {}, owner: { key: 'steward' }, fields: [positive('a')] } },
    [
      [
        ...repeat(7, { team: 'web', steward: 'legal' }),
        ...repeat(1, { team: 'legal', steward: 'web', a: 0 }),
      ],
    ],
  );
  expect(await metric('rule_records_total', 'owner', 'result')).toEqual({
    'legal,valid': 7,
    'legal,invalid': 0,
    'web,valid': 0,
    'web,invalid': 1,
  });
});

test.each([{ key: 'team' }, { default: 'web' }])(
  "a threshold's share leaves out what `when` does, beside a rule with the owner %j",
  async (owner) => {
    const orders = { alert: {}, when: 'self.b == 1', fields: [positive('a')] };
    const metric = counted({ all: { owner }, orders }, [
      [
        ...repeat(90, { team: 'web', a: 0, b: 2 }),
        ...repeat(8, { team: 'web' }),
        ...repeat(2, { team: 'web', a: 0 }),
      ],
    ]);
    expect(await metric('rule_records_total', 'result')).toEqual({ valid: 8, invalid: 2 });
  },
);

test('an exempt violation moves nothing that an alert reads', async () => {
  const exemptions = [
    { owner: 'old', checks: ['a'], until: '2999-01-01' },
    { owner: 'old', checks: ['a'], until: '2020-01-01' },
    { owner: 'web', until: '2020-01-01' },
  ];
  const metric = counted({ r: { fields: [positive('a')], exemptions } }, [
    repeat(3, { team: 'old', a: 0 }),
  ]);
  expect(await metric('exempt_violations_total', 'owner', 'check')).toEqual({ 'old,a': 3 });
  expect(await metric('records_total', 'result')).toEqual({ valid: 3, invalid: 0 });
  expect(await metric('violations_total')).toEqual({});
  expect(await metric('last_violation_timestamp_seconds')).toEqual({});
  expect(await metric('exemption_end_timestamp_seconds', 'owner', 'check')).toEqual({
    'old,a': Date.UTC(2999, 0) / 1000,
    'web,': Date.UTC(2020, 0) / 1000,
  });
});

test("an owner that a rule maps or exempts has a label, and takes no other owner's", async () => {
  const rule = {
    owner: { key: 'team', map: { 1001: 'pay' } },
    fields: [positive('a')],
    exemptions: [{ owner: 'old', until: '2999-01-01' }],
  };
  const teams = [
    { team: 'pay' },
    { team: 'x' },
    { team: 'y' },
    { team: 'old' },
    { team: 'z', a: 0 },
  ];
  const metric = counted(
    { r: rule },
    teams.map((fields) => repeat(1, fields)),
    1,
  );
  expect(Object.keys(await metric('records_total', 'owner')).sort()).toEqual([
    '_expired',
    '_other',
    'old',
    'pay',
    'z',
  ]);
});

test('a header that cannot list every violation keeps the one that marked the record', () => {
  const failed = (check, action) => ({ rule: 'r', check, reason: 'type', action });
  const observed = Array.from({ length: 20 }, (_, index) => failed(`c${index}`, 'Observe'));
  const violations = [...observed, failed('strict', 'Quarantine')];
  const header = JSON.parse(violationsHeader({ action: 'Quarantine', owner: 'o', violations }));
  expect(header.violations.map(({ check }) => check).slice(-2)).toEqual(['c14', 'strict']);
  expect(header.omitted).toBe(5);
});

test("records with exempt violations keep to a request's limit on owners, and all count", () => {
  const exemptions = [{ owner: 'old', until: '2999-01-01' }];
  const rules = ruleSetOf(
    { owner: { default: 'old' }, fields: [positive('a')], exemptions },
    { owner: { key: 'team' } },
  );
  const values = Array.from({ length: 50_100 }, (_, index) => `{"a":0,"team":"t${index}"}`);
  const { counts } = checkedBatch(rules, values);
  expect(counts.owners.size).toBe(50_001);
  expect([counts.totals().records, counts.exempt.total]).toEqual([50_100, 50_100]);
});

test('a dead letter and a sample that cannot list every violation keep the strictest', () => {
  const fields = Array.from({ length: 40 }, (_, index) => positive(`c${index}`));
  const rules = ruleSetOf({
    deadLetter: { topic: 'letters' },
    fields: [...fields, { ...positive('strict'), action: 'Quarantine' }],
  });
  const verdict = rules.forTopic('t').validate(recordView({ value: '{}' }));
  const copy = { key: null, value: Buffer.from('{}'), timestamp: 0, headers: [] };
  const bad = { index: 0, verdict, copy };
  const result = { topic: 't', partition: 0, bad: [bad] };
  const outcome = { fate: 'stored', baseOffset: 0 };
  const [letter] = deadLettersOf(result, outcome, { clientId: null });
  const lastTwo = ({ violations }) => violations.slice(-2).map(({ check }) => check);
  expect(lastTwo(JSON.parse(letter.record.headers.at(-1).value))).toEqual(['c30', 'strict']);
  expect(lastTwo(sampleOf(result, bad, outcome, null))).toEqual(['c14', 'strict']);
});
