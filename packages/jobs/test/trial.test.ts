import { parseRules, recordView } from '@kafka-gatekeeper/rules';
import { expect, test } from 'vitest';
import { Trial } from '../src/trial/index.ts';

function rulesOf(spec, topic = 'costs') {
  const rule = {
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'GatekeeperRule',
    metadata: { name: 'costs' },
    spec: { topics: [topic], owner: { key: 'team' }, ...spec },
  };
  return parseRules(JSON.stringify(rule), 'rule');
}

const costIs = (rule, action = 'Observe') =>
  rulesOf({ action, fields: [{ name: 'cost', type: 'int', rule }] });

async function tried(rules, inForce, values, headers = {}) {
  const trial = new Trial({ topic: 'costs', rules, inForce });
  for (const [offset, value] of values.entries()) {
    const view = recordView({ value: JSON.stringify(value), headers });
    await trial.add({ place: { partition: 0, offset }, view });
  }
  return trial;
}

test('a comparison tells newly failing from newly passing, and from a change of action', async () => {
  const values = [
    { team: 'a', cost: 5 },
    { team: 'b', cost: 0 },
    { team: 'c', cost: 500 },
    { team: 'c', cost: 600 },
    { team: 'd', cost: -1 },
  ];
  const trial = await tried(
    costIs('cost >= 0 && cost < 100', 'Quarantine'),
    costIs('cost > 0'),
    values,
  );
  const { records, failing, comparison } = trial.report();
  expect([records, failing.records]).toEqual([5, 3]);
  expect(comparison.newlyFailing.owners).toMatchObject([{ owner: 'c', records: 2 }]);
  expect(comparison.newlyFailing.checks[0].examples).toMatchObject([
    { place: { offset: 2 }, values: [{ field: 'cost', value: '500' }] },
    { place: { offset: 3 }, values: [{ field: 'cost', value: '600' }] },
  ]);
  expect(comparison.newlyPassing.owners).toMatchObject([{ owner: 'b', records: 1 }]);
  expect(comparison.outcomes).toMatchObject([
    { from: 'Pass', to: 'Quarantine', records: 2 },
    { from: 'Observe', to: 'Pass', records: 1 },
    { from: 'Observe', to: 'Quarantine', records: 1, examples: [{ owner: 'd' }] },
  ]);
  expect(comparison.checks).toMatchObject([{ check: 'cost', before: 2, after: 3 }]);
});

test('with no rule in force on the topic, every bad record newly fails', async () => {
  const elsewhere = rulesOf({ fields: [{ name: 'x', type: 'int' }] }, 'other');
  const report = (await tried(costIs('cost > 0'), elsewhere, [{ cost: 0 }, { cost: 1 }])).report();
  expect(report.comparison.newlyFailing.records).toBe(1);
  expect(report.notes).toEqual([expect.stringContaining('no rule is in force')]);
});

test("a rule does not see the gateway's mark, and replayed copies are counted", async () => {
  const rules = rulesOf({
    checks: [{ name: 'bare', rule: '!("kafka-gatekeeper-violations" in kafka.headers)' }],
  });
  const headers = { 'kafka-gatekeeper-violations': '{}', 'kafka-gatekeeper-replay': 'id' };
  const report = (await tried(rules, undefined, [{}], headers)).report();
  expect(report.failing.records).toBe(0);
  expect(report.notes).toEqual([expect.stringContaining('replay wrote 1 of')]);
});

test('endless owners are pooled, and no record goes uncounted', { timeout: 120_000 }, async () => {
  const values = Array.from({ length: 21_000 }, (_, id) => ({ team: `t${id}`, cost: 0 }));
  const trial = await tried(costIs('cost > 0'), undefined, values);
  const { failing, notes } = trial.report();
  expect(trial.counts.owners.size).toBe(20_001);
  expect(trial.counts.totals()).toMatchObject({ records: 21_000, invalid: 21_000 });
  expect(failing.owners[0]).toMatchObject({ owner: '_other', records: 11_000 });
  expect(failing.checks[0].examples).toHaveLength(3);
  expect(notes).toEqual([expect.stringContaining('more than 10,000 owners')]);
});
