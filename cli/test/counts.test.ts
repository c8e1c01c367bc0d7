/** The metrics, the console and `check` get the same records, and must give the same numbers. */
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { parseRules } from '@kafka-gatekeeper/rules';
import { expect, test } from 'vitest';
import { reportQuality } from '../../console/server/quality/report.ts';
import { QualityStore } from '../../console/server/quality/store.ts';
import { directoryOf, resource } from '../../packages/rules/test/rules.ts';
import { qualitySummary } from '../../packages/stored/src/quality.ts';
import { Metrics } from '../../proxy/src/metrics/metrics.ts';
import { SummaryBuilder } from '../../proxy/src/quality/summary-builder.ts';
import { checkedBatch } from '../../proxy/test/checked-batch.ts';

const COMMAND = join(import.meta.dirname, '../../dist/kafka-gatekeeper.js');
const NOW = Date.UTC(2025, 2, 1);

const repeat = (count, record) => Array(count).fill(JSON.stringify(record));
const positive = (name) => ({ name, type: 'int', rule: `${name} > 0` });

/** Sends one batch through the proxy's counting, to its metrics and on to the console. */
function run(specs, values, violationBytes?) {
  const items = Object.entries(specs).map(([name, spec]) => resource(spec, name));
  const rules = JSON.stringify({ kind: 'List', items });
  const batch = checkedBatch(parseRules(rules, 'rules.json'), values, violationBytes);
  const metrics = new Metrics(1000);
  const builder = new SummaryBuilder();
  metrics.recent.onFlush((counts) => builder.addCounts(counts));
  metrics.recent.add(batch);
  builder.addDetails(batch, { fate: 'stored', baseOffset: 0 }, null);
  metrics.recent.flush();
  const proxy = { incarnation: 'a', host: 'h', facility: '', revision: '', final: false };
  const summary = { version: 1, ...proxy, sequence: 0, time: NOW, ...builder.contents() };
  const store = new QualityStore();
  store.add(qualitySummary.parse(JSON.parse(JSON.stringify(summary))), NOW);

  return {
    summary,
    report: (filter = {}) =>
      reportQuality(store, { window: '1h', ...filter }, { updatedAt: NOW, stale: false }, NOW),
    metric: async (name, wanted = {}) => {
      const { values: series } = await metrics.registry
        .getSingleMetric(`kafka_gatekeeper_${name}`)
        .get();
      const chosen = series.filter(({ labels }) =>
        Object.entries(wanted).every(([label, value]) => labels[label] === value),
      );
      return chosen.reduce((sum, { value }) => sum + value, 0);
    },
    check: () => {
      const args = [COMMAND, 'check', '--rules', directoryOf({ 'rules.json': rules }), '-'];
      const options = { input: values.join('\n'), encoding: 'utf8', maxBuffer: 64 << 20 };
      return spawnSync(process.execPath, args, options).stdout;
    },
  };
}

/** Each expected value is `[records, invalid, violations]`. */
async function expectEverywhere({ metric, report, check }, totals, owners) {
  const numbersOf = ({ records, invalid, violations }) => [records, invalid, violations];
  const output = check();
  const numbersIn = (pattern) =>
    pattern
      .exec(output)
      .slice(1)
      .map((text) => Number(text.replaceAll(',', '')));

  expect([
    await metric('records_total'),
    await metric('records_total', { result: 'invalid' }),
    await metric('violations_total'),
  ]).toEqual(totals);
  expect(numbersOf(report().totals)).toEqual(totals);
  expect(report().topics.map(numbersOf)).toEqual([totals]);
  expect(numbersIn(/^(\S+) records checked, (\S+) invalid \((\S+) violation/m)).toEqual(totals);

  const listed = report().owners.map((row) => [row.owner, numbersOf(row)]);
  expect(Object.fromEntries(listed)).toEqual(owners);
  for (const [owner, expected] of Object.entries(owners)) {
    const owned = async (labels) =>
      (await metric('records_total', labels)) + (await metric('secondary_records_total', labels));
    expect([
      await owned({ owner }),
      await owned({ owner, result: 'invalid' }),
      await metric('violations_total', { owner }),
    ]).toEqual(expected);
    const page = report({ owner });
    expect(numbersOf(page.totals)).toEqual(expected);
    expect(page.timeline.at(-1)).toMatchObject({ records: expected[0], invalid: expected[1] });
    expect(numbersIn(new RegExp(`^${owner} +(\\d+) +(\\d+) +(\\d+)$`, 'm'))).toEqual(expected);
  }
}

const TWO_OWNER_KEYS = {
  first: { owner: { key: 'team' }, fields: [positive('a')] },
  second: { owner: { key: 'steward' }, fields: [positive('b')] },
};

test('under two owner keys, each owner has all ten records and only its own failures', async () => {
  const owners = { team: 'web', steward: 'legal' };
  const counted = run(TWO_OWNER_KEYS, [
    ...repeat(3, { ...owners, a: 1, b: 0 }),
    ...repeat(1, { ...owners, a: 0, b: 1 }),
    ...repeat(2, { ...owners, a: 0, b: 0 }),
    ...repeat(4, { ...owners, a: 1, b: 1 }),
  ]);
  await expectEverywhere(counted, [10, 6, 8], { legal: [10, 5, 5], web: [10, 3, 3] });
  expect(counted.report({ owner: 'legal' }).checks).toMatchObject([{ violations: 5, records: 10 }]);
  expect(counted.report({ owner: 'web' }).checks).toMatchObject([{ violations: 3, records: 10 }]);
});

test("a check's rate is over the records that its own rule gives to the owner", async () => {
  const counted = run(TWO_OWNER_KEYS, [
    ...repeat(6, { team: 'web', steward: 'legal', a: 1, b: 1 }),
    ...repeat(1, { team: 'web', steward: 'web', a: 0, b: 0 }),
    ...repeat(1, { team: 'legal', steward: 'web', a: 0, b: 1 }),
  ]);
  await expectEverywhere(counted, [8, 2, 3], { web: [8, 1, 2], legal: [7, 1, 1] });
  expect(counted.report({ owner: 'web' }).checks).toMatchObject([
    { rule: 'first', violations: 1, records: 7 },
    { rule: 'second', violations: 1, records: 2 },
  ]);
});

test('rules with one owner key differ only where they use their defaults', async () => {
  const specs = {
    first: { owner: { key: 'team', default: 'ops' }, fields: [positive('a')] },
    second: { owner: { key: 'team', default: 'legal' }, fields: [positive('b')] },
  };
  const named = repeat(2, { team: 'web', a: 0, b: 0 });
  expect(JSON.stringify(run(specs, named).summary)).not.toMatch(/secondary|assignedElsewhere/);
  const counted = run(specs, [...named, ...repeat(2, { a: 1, b: 1 }), '{"a":1}', 'no JSON']);
  await expectEverywhere(counted, [6, 4, 7], { web: [2, 2, 4], ops: [4, 1, 1], legal: [4, 2, 2] });
});

const SKIPPING = {
  fields: [{ name: 'tax', type: 'int', optional: true }],
  checks: [{ name: 'taxed', rule: 'tax > 0' }],
};

test('a check is passed, failed or skipped by each record that can be read', async () => {
  const values = [...repeat(4, { tax: 1 }), ...repeat(2, { tax: 0 }), ...repeat(3, {}), 'no JSON'];
  const counted = run({ r: SKIPPING }, values);
  await expectEverywhere(counted, [10, 3, 3], { unknown: [10, 3, 3] });
  expect(counted.report().checkResults).toEqual([
    { topic: 't', rule: 'r', check: 'taxed', passed: 4, failed: 2, skipped: 3 },
    { topic: 't', rule: 'r', check: 'value', passed: 9, failed: 1, skipped: 0 },
  ]);
  expect(await counted.metric('skipped_checks_total', { check: 'taxed' })).toBe(3);
  expect(counted.check()).toContain('r taxed: 3 records');
});

const TWENTY_MISSING = {
  owner: { key: 'team' },
  fields: Array.from({ length: 20 }, (_, index) => positive(`f${index}`)),
};

test('100,000 violations in one batch are all counted, under their owner', async () => {
  const counted = run({ r: TWENTY_MISSING }, repeat(5000, { team: 'web' }));
  await expectEverywhere(counted, [5000, 5000, 100_000], { web: [5000, 5000, 100_000] });
});

test('violations for whose owners a request has no memory left are counted as _other', async () => {
  const values = Array.from({ length: 200 }, (_, index) => `{"team":"o${index}"}`);
  const { metric, report } = run({ r: TWENTY_MISSING }, values, 320_000);
  expect(report().totals).toMatchObject({ records: 200, violations: 4000, uninspectedBatches: 0 });
  expect(await metric('violations_total')).toBe(4000);
  // A quarter of the memory holds the violations of 20 records. The other 180 keep their first.
  expect(await metric('violations_total', { owner: '_other' })).toBe(180 * 19);
  expect(report({ owner: '_other' }).totals.violations).toBe(180 * 19);
});

test('violations that are only counted bring a batch no closer to its limit', () => {
  // The first record keeps 20 violations, and the others one each: 153 of the 155 that fit.
  const values = Array.from({ length: 134 }, (_, index) => `{"team":"o${index}"}`);
  const { report } = run({ r: TWENTY_MISSING }, values, 31_000);
  expect(report().totals).toMatchObject({ records: 134, violations: 2680, uninspectedBatches: 0 });
});

test('a request keeps counts for 50,000 owners of valid records, and the totals stay exact', () => {
  const rules = parseRules(
    JSON.stringify(resource({ owner: { key: 'team' }, fields: [positive('n')] })),
    'r.json',
  );
  const owners = [...Array(50_010).keys(), 7];
  const { counts } = checkedBatch(
    rules,
    owners.map((owner) => `{"team":"o${owner}","n":1}`),
  );
  expect(counts.totals().records).toBe(50_011);
  expect([counts.owners.get('o7').valid, counts.owners.get('_other').valid]).toEqual([2, 10]);
});

test('the skips of a batch that cannot be checked to its end are dropped with its verdicts', async () => {
  const { summary, metric } = run({ r: SKIPPING }, ['{}', ...repeat(10, { tax: 0 })], 1000);
  expect(summary).toMatchObject({ counts: [], skipped: [], uninspected: [{ batches: 1 }] });
  expect([await metric('records_total'), await metric('skipped_checks_total')]).toEqual([0, 0]);
});
