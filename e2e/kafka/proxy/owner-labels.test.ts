import { expect, test } from 'vitest';
import { batchOf } from './raw-client.ts';
import { scene } from './setup.ts';

const ofOwner = (team: string, cost = 1): string => JSON.stringify({ team, cost });

test('an owner that violates after 1,000 clean ones gets a label for its alert', async () => {
  const { topic, proxy, client } = await scene();
  const owners = Array.from({ length: 1000 }, (_, index) => `team-${index}`);
  const send = (values: string[]) => client.produce(topic, batchOf(values));
  await send(owners.map((team) => ofOwner(team)));
  const before = await proxy.metrics();
  await send([...owners.filter((team) => team !== 'team-7'), 'late'].map((team) => ofOwner(team)));
  // Batches are added up for a moment. A scrape has that one counted while `late` has no label.
  await proxy.metrics();
  await send([ofOwner('late'), ofOwner('late', -1)]);

  const after = await proxy.metrics();
  expect(Object.keys(after.sumBy('owner', 'last_violation_timestamp_seconds'))).toEqual(['late']);
  expect(after.sumBy('owner', 'violations_total')).toEqual({ late: 1 });
  expect(after.sumBy('result', 'records_total', { owner: 'late' })).toEqual({
    valid: 1,
    invalid: 1,
  });
  expect(after.sum('records_total')).toBe(2002);

  // Prometheus would take a counter that drops for a restart, and count all of it again.
  const [earlier, later] = [before, after].map((metrics) =>
    metrics.sumBy('owner', 'records_total'),
  );
  expect(later).toMatchObject({ _expired: 1, _other: 1 });
  expect(owners.filter((team) => later![team] !== earlier![team]! + 1)).toEqual(['team-7']);
  expect(later).not.toHaveProperty('team-7');
});
