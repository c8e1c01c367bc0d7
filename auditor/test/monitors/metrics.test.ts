import { Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { registerMonitorMetrics } from '../../src/monitors/metrics.ts';
import { OPTIONS, RULES, seriesOf } from './series.ts';

async function linesOf(name, ...series) {
  const registry = new Registry();
  const report = { series, usedBytes: 0, topics: 1, unsavedTopics: 0, records: 0 };
  const service = { report, failures: 0, options: OPTIONS, unhealthy: () => undefined };
  registerMonitorMetrics(registry, service, { current: RULES });
  const text = await registry.metrics();
  const lines = text.matchAll(new RegExp(`^kafka_gatekeeper_monitor_((?:${name})\\{.*)`, 'gm'));
  return [...lines].map(([, line]) => line!.replace(/rule="costs",.*topic="costs",/, ''));
}

const figures = (min, max, value) => ({
  expected: { min, max, text: '' },
  seen: { value, text: '' },
});

test("a whole topic's series goes under the default owner, and its silence is in seconds", async () => {
  expect(await linesOf('failing|seen|expected', seriesOf(figures(null, 900_000, 960_000)))).toEqual(
    [
      'failing{owner="finops"} 1',
      'seen{owner="finops"} 960',
      'expected{owner="finops",bound="max"} 900',
    ],
  );
});

test("the default owner's own failure does not hide behind the topic's series", async () => {
  const both = [seriesOf({ state: 'waiting' }), seriesOf({ owner: 'finops' })];
  expect(await linesOf('failing', ...both)).toEqual(['failing{owner="finops"} 1']);
  expect(await linesOf('failing', ...both.toReversed())).toEqual(['failing{owner="finops"} 1']);
});

test('a total and an outlier appear only as ratios', async () => {
  const sum = seriesOf({ monitor: 'spend', kind: 'sum', ...figures(7000, 21_000, 3500) });
  expect(await linesOf('seen|expected', sum)).toEqual([
    'seen{owner="finops"} 0.5',
    'expected{owner="finops",bound="min"} 1',
    'expected{owner="finops",bound="max"} 3',
  ]);
  const outlier = seriesOf({ monitor: 'usual', kind: 'outlier', ...figures(null, 700, 7000) });
  expect(await linesOf('seen|expected', outlier)).toEqual([
    'seen{owner="finops"} 1000',
    'expected{owner="finops",bound="max"} 100',
  ]);
});

test.each([
  ['a stated minimum', 'capped', figures(1, 9000, 0.25), 'min'],
  ['a stated maximum', 'capped', figures(1, 9000, 84_300), 'max'],
  ['a bound of zero', 'spend', figures(0, 10, -3500), 'min'],
  ['a bound that the rule stated until just now', 'spend', figures(null, 1, 84_300), 'max'],
])('a total beyond %s shows only the side', async (_, monitor, values, side) => {
  expect(await linesOf('seen|expected', seriesOf({ monitor, kind: 'sum', ...values }))).toEqual([
    `expected{owner="finops",bound="${side}"} 1`,
  ]);
});

test('a stated bound is left out beside a ratio, whose unit it would give away', async () => {
  const sum = seriesOf({ monitor: 'capped', kind: 'sum', ...figures(1, 2000, 5000) });
  expect(await linesOf('seen|expected', sum)).toEqual([
    'seen{owner="finops"} 2.5',
    'expected{owner="finops",bound="max"} 1',
  ]);
});

test('a healthy series is one sample, with no figures', async () => {
  const sum = seriesOf({ monitor: 'capped', kind: 'sum', state: 'ok', ...figures(1, 9000, 843) });
  expect(await linesOf('\\w+', sum)).toEqual(['failing{owner="finops"} 0']);
});

test('names that differ only beyond the length of a label are one series', async () => {
  const label = 'a'.repeat(128);
  const both = [seriesOf({ owner: `${label}1` }), seriesOf({ owner: `${label}2`, state: 'ok' })];
  expect(await linesOf('failing', ...both)).toEqual([`failing{owner="${label}"} 1`]);
});
