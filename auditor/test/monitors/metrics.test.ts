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

test('a total whose bound is zero has no ratio, and is left out', async () => {
  const sum = seriesOf({ monitor: 'spend', kind: 'sum', ...figures(0, null, -3500) });
  expect(await linesOf('failing|seen|expected', sum)).toEqual(['failing{owner="finops"} 1']);
});
