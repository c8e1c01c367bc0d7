import { expect, test } from 'vitest';
import { Tapped } from './tapped.ts';

test('each run says where its records were quarantined, on either side of the grid', () => {
  const tap = new Tapped({ grid: 100 });
  const client = tap.connect();
  client.produce(80, 90, { origin: 'plain', quarantined: [2] });
  client.produce(90, 110, { origin: 'plain', quarantined: [9, 10] });
  client.produce(110, 120, { origin: 'transaction', quarantined: [] });
  const runs = tap.flush().produced.map((it) => [it.begin, it.origin, it.quarantined?.join(' ')]);
  expect(runs).toEqual([
    [80, 'plain', '82,83,1 99,100,1'],
    [100, 'plain', '100,101,1'],
    [110, 'transaction', undefined],
  ]);
});

test('a flood of quarantined records takes few ranges, and keeps its count', () => {
  const tap = new Tapped({ grid: 10_000 });
  const quarantined = Array.from({ length: 5000 }, (_, index) => index * 2);
  tap.connect().produce(0, 10_000, { origin: 'plain', quarantined });
  const ranges = tap.flush().produced[0].quarantined;
  expect(ranges.length).toBeLessThan(150);
  expect(ranges.reduce((sum, [, , count]) => sum + count, 0)).toBe(5000);
});
