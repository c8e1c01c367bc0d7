import type { QualitySummary } from '@kafka-gatekeeper/stored';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { recentViolations, reportQuality } from '../server/quality/report.ts';
import { RollingCount, stepsOfWindow } from '../server/quality/rolling-count.ts';
import { timeWindow, type QualityFilter } from '../server/quality/schemas.ts';
import { QualityStore } from '../server/quality/store.ts';

const NOW = Date.UTC(2025, 2, 1, 12, 0, 30);
const MINUTE = 60_000;
const failed = { rule: 'r', check: 'cost', reason: 'type' };

function summary(sequence: number, more: Partial<QualitySummary> = {}): QualitySummary {
  const counts = [
    { topic: 't', owner: 'o', valid: 9, invalid: 1, checks: [{ ...failed, count: 1 }] },
  ];
  const proxy = { incarnation: 'a', host: 'h', facility: '', revision: '', final: false };
  return {
    version: 1,
    ...proxy,
    sequence,
    time: NOW,
    counts,
    uninspected: [],
    samples: [],
    ...more,
  };
}

function report(
  store: QualityStore,
  filter: Partial<QualityFilter> = {},
  now = NOW,
  updatedAt = now,
) {
  return reportQuality(store, { window: '1h', ...filter }, { updatedAt, stale: false }, now);
}

test('a rolling count equals a plain sum over the window, in any order of arrival', async () => {
  const age = fc.oneof(fc.nat(90 * MINUTE), fc.nat(3000 * MINUTE));
  await fc.assert(
    fc.property(
      fc.array(fc.tuple(age, fc.nat(2 ** 40))),
      fc.constantFrom(...timeWindow.options),
      (additions, window) => {
        const count = new RollingCount();
        for (const [ago, amount] of additions) count.add(NOW - ago, amount);
        const span = stepsOfWindow(window, NOW);
        const within = additions.filter(([ago]) => NOW - ago >= span.from);
        expect(count.total(span)).toBe(within.reduce((sum, [, amount]) => sum + amount, 0));
      },
    ),
  );
});

test('a rolling count that absorbs another equals one that counted for both', async () => {
  const additions = fc.array(
    fc.tuple(fc.oneof(fc.nat(90 * MINUTE), fc.nat(3000 * MINUTE)), fc.nat(99)),
  );
  const countOf = (list: [number, number][]) => {
    const count = new RollingCount();
    for (const [ago, amount] of list) count.add(NOW - ago, amount);
    return count;
  };
  await fc.assert(
    fc.property(additions, additions, fc.constantFrom(...timeWindow.options), (a, b, window) => {
      const merged = countOf(a);
      merged.absorb(countOf(b));
      const span = stepsOfWindow(window, NOW);
      expect(merged.total(span)).toBe(countOf([...a, ...b]).total(span));
    }),
  );
});

test('skipped checks add up over proxies and topics, beside summaries that have none', () => {
  const store = new QualityStore();
  const skips = (topic: string, count: number) => ({ topic, rule: 'r', check: 'sum', count });
  store.add(summary(0), NOW);
  store.add(summary(1, { skipped: [skips('t', 4), skips('u', 1)] }), NOW);
  store.add(summary(0, { incarnation: 'b', skipped: [skips('t', 2)] }), NOW);
  expect(report(store).skippedChecks).toEqual([
    { rule: 'r', check: 'sum', skipped: 7, records: 30, topics: ['t', 'u'] },
  ]);
  expect(report(store, { topic: 't' }).skippedChecks).toMatchObject([{ skipped: 6 }]);
  expect(report(store, { window: '5m' }, NOW + 10 * MINUTE).skippedChecks).toEqual([]);
});

test('past the bound on owners, one with a violation takes the place of the idlest clean one', () => {
  const store = new QualityStore();
  const clean = (owner: string) => ({ topic: 't', owner, valid: 1, invalid: 0, checks: [] });
  const busy = Array.from({ length: 20_000 }, (_, index) => clean(`o${index}`));
  store.add(summary(0, { counts: [clean('idle')], time: NOW - 30 * MINUTE }), NOW);
  store.add(summary(1, { counts: busy }), NOW);
  store.add(summary(2), NOW);
  expect(report(store, { owner: 'o' }).totals).toMatchObject({ records: 10, violations: 1 });
  expect(report(store, { owner: 'idle' }).owners).toEqual([]);
  expect([report(store).totals!.records, report(store, { window: '5m' }).totals!.records]).toEqual([
    20_011, 20_010,
  ]);
});

test('summaries with and without secondary owners add up, and an evicted owner loses no count', () => {
  const store = new QualityStore();
  const row = { topic: 't', owner: 'o', valid: 0, invalid: 0, checks: [] };
  const secondary = { valid: 5, invalid: 0 };
  const assignedElsewhere = [{ rule: 'r', records: 5 }];
  store.add(summary(0), NOW);
  store.add(summary(1, { counts: [{ ...row, secondary, assignedElsewhere }] }), NOW);
  expect(report(store).totals).toMatchObject({ records: 10, invalid: 1 });
  expect(report(store, { owner: 'o' })).toMatchObject({
    totals: { records: 15, invalid: 1 },
    checks: [{ violations: 1, records: 10 }],
  });

  const many = Array.from({ length: 20_000 }, (_, index) => {
    return { ...row, owner: `o${index}`, secondary, assignedElsewhere };
  });
  const late = { ...summary(0).counts[0]!, owner: 'late' };
  store.add(summary(2, { counts: [...many, late] }), NOW);
  const { owners } = report(store);
  expect(owners.map(({ owner }) => owner)).toContain('late');
  expect(owners.reduce((sum, { records }) => sum + records, 0)).toBe(15 + 100_000 + 10);
});

test('a summary that is written twice counts once, and a new incarnation starts over', () => {
  const store = new QualityStore();
  for (const each of [summary(0), summary(1), summary(1), summary(0, { incarnation: 'b' })])
    store.add(each, NOW);
  expect(report(store).totals).toMatchObject({ records: 30, invalid: 3, violations: 3 });
});

test('a summary that was held up counts when it was made, and one from a fast clock counts now', () => {
  const store = new QualityStore();
  store.add(summary(0, { time: NOW - 30 * MINUTE }), NOW);
  store.add(summary(1, { time: NOW + 3000 * MINUTE }), NOW);
  expect([report(store, { window: '5m' }).totals!.records, report(store).totals!.records]).toEqual([
    10, 20,
  ]);
});

test('with no report in the window, the totals are unknown and not zero', () => {
  const store = new QualityStore();
  store.add(summary(0), NOW);
  expect(report(store, { window: '5m' }, NOW + 10 * MINUTE).totals).toBeNull();
});

test('a proxy is silent only if the topic has been read for long enough without it', () => {
  const store = new QualityStore();
  store.add(summary(0), NOW);
  expect(report(store, {}, NOW + MINUTE).proxies).toMatchObject([{ state: 'silent' }]);
  expect(report(store, {}, NOW + MINUTE, NOW).proxies).toMatchObject([{ state: 'reporting' }]);
});

test('unchecked batches belong to their topic, and to no owner', () => {
  const store = new QualityStore();
  store.add(summary(0, { counts: [], uninspected: [{ topic: 't', batches: 2 }] }), NOW);
  expect(report(store)).toMatchObject({
    owners: [],
    topics: [{ topic: 't', records: 0, uninspectedBatches: 2 }],
  });
});

test('past the bound on owners the totals stay exact, and the room returns after a day', () => {
  const store = new QualityStore();
  const counts = Array.from({ length: 30_000 }, (_, index) => ({
    ...summary(0).counts[0]!,
    owner: `o${index}`,
  }));
  store.add(summary(0, { counts }), NOW);
  expect(store.series.size).toBeLessThan(10_010);
  expect(report(store).totals).toMatchObject({ records: 300_000, violations: 30_000 });
  expect(report(store).owners[0]!.owner).toBe('_other');
  const later = NOW + 25 * 60 * MINUTE;
  store.add(summary(1, { time: later }), later);
  expect([...store.series.values()].map(({ owner }) => owner)).toEqual(['o']);
});

test('a flood of one failure does not push out the sample of another', () => {
  const store = new QualityStore();
  const sample = (check: string, offset: number) => {
    const violations = [{ ...failed, check, owner: 'o', message: '' }];
    return {
      time: NOW,
      topic: 't',
      partition: 0,
      offset,
      refused: false,
      clientId: null,
      action: 'Observe',
      violations,
    };
  };
  const checks = [
    { ...failed, count: 500 },
    { ...failed, check: 'rare', count: 1 },
  ];
  const samples = [
    sample('rare', 0),
    ...Array.from({ length: 500 }, (_, index) => sample('cost', index + 1)),
  ];
  store.add(
    summary(0, { counts: [{ topic: 't', owner: 'o', valid: 0, invalid: 501, checks }], samples }),
    NOW,
  );
  const offsets = recentViolations(store, { window: '1h', owner: 'o' }, NOW).map(
    ({ offset }) => offset,
  );
  expect([offsets.length, offsets[0], offsets.at(-1)]).toEqual([21, 500, 0]);
});

test("every failing client has its count, and an older proxy's violations are said to be left out", () => {
  const store = new QualityStore();
  const name = { topic: 't', owner: 'o', rule: 'r', check: 'cost' };
  const sent = (clientId: string, count: number) => ({
    counts: [{ topic: 't', owner: 'o', valid: 0, invalid: count, checks: [{ ...failed, count }] }],
    clients: [{ ...name, clientId, count }],
  });
  store.add(summary(0, sent('rare', 1)), NOW);
  store.add(summary(1, sent('busy', 30)), NOW);
  store.add(summary(0, { incarnation: 'older' }), NOW);
  expect(report(store, { owner: 'o' })).toMatchObject({
    clients: [
      { clientId: 'busy', violations: 30 },
      { clientId: 'rare', violations: 1 },
    ],
    unlistedClientViolations: 1,
  });
  expect(report(store, { owner: 'another' }).clients).toEqual([]);
});
