import { expect, test } from 'vitest';
import { simulate } from '../../scripts/simulate.ts';
import { compare, Tally } from '../../scripts/simulator/compare.ts';
import { World } from '../../scripts/simulator/world.ts';

test(
  'in 150 histories no finding is false, no loss is hidden, and a healthy one is complete',
  { timeout: 300_000 },
  async () => {
    const tally = await simulate(150, 1);
    expect(tally.errors).toEqual([]);
    expect(tally.lossesFound).toBeGreaterThan(1000);
    expect(tally.judgedHealthy).toBeGreaterThan(10_000);
    expect(tally.unverifiableHealthy).toBe(0);
  },
);

test.for([
  5769, 500_073, 500_301, 501_046, 601_436, 602_839, 705_212, 705_236, 802_349, 1_000_596,
  1_008_076, 2_003_834, 7_006_781, 7_009_689, 8_008_816,
])('the rare history %i is judged rightly', async (seed) => {
  expect((await simulate(1, seed)).errors).toEqual([]);
});

test('the simulator notices a false finding, and a loss that is shown as complete', async () => {
  const world = await new World(5).run();
  const { log } = world;
  const offset = [...log.owed.keys()][0];
  const errors = () => {
    const tally = new Tally();
    compare(world, tally);
    return tally.errors;
  };
  expect(errors()).toEqual([]);
  const claim = {
    id: 'x',
    topicId: log.topicId,
    group: 'group-0',
    verdict: 'skipped',
    reason: 'seek',
  };
  world.auditor.raised.push({ ...claim, begin: offset, end: offset + 1 } as never);
  log.truncatedAcknowledged.set(log.end - 1, log.end - 1);
  expect(errors()).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^false finding/),
      expect.stringMatching(/shown as complete/),
    ]),
  );
});
