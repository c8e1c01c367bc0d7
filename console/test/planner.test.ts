import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { PartitionInfo } from '../server/cluster/schemas.ts';
import { planMove } from '../server/cluster/moves/planner.ts';

function estate(
  racks: (string | null)[],
  layout: (number[] | Partial<PartitionInfo>)[],
  down: number[] = [],
) {
  const brokers = racks.map((rack, index) => ({
    id: index + 1,
    rack,
    online: !down.includes(index + 1),
  }));
  const partitions = layout.map((given, partition): [string, PartitionInfo] => {
    const { replicas = [], ...rest } = Array.isArray(given) ? { replicas: given } : given;
    const usual = {
      topic: 't',
      partition,
      leader: replicas[0]!,
      inSync: replicas,
      adding: [],
      removing: [],
      bytes: 100,
    };
    return [`t-${partition}`, { ...usual, replicas, health: 'healthy', ...rest }];
  });
  return { brokers, partitions: new Map(partitions) };
}

const estates = fc
  .array(fc.constantFrom('a', 'b', 'c', null), { minLength: 4, maxLength: 8 })
  .chain((racks) => {
    const replicas = fc.shuffledSubarray(
      racks.map((_, index) => index + 1),
      { minLength: 1, maxLength: 3 },
    );
    return fc
      .array(fc.record({ replicas, bytes: fc.nat(10_000) }), { maxLength: 60 })
      .map((layout) => estate(racks, layout));
  });

const racksOf = ({ brokers }: ReturnType<typeof estate>, ids: number[]) =>
  new Set(ids.map((id) => brokers[id - 1]!.rack ?? id)).size;
const targets = (plan: ReturnType<typeof planMove>) => plan.partitions.map(({ to }) => to);

describe('a drain', () => {
  test('empties the broker, moves nothing else, and spreads over as many racks as it can', async () => {
    await fc.assert(
      fc.property(estates, (given) => {
        const plan = planMove(given, { kind: 'drain', brokers: [1] });
        expect(plan.brokers[0]!.after).toEqual({ replicas: 0, leaders: 0, bytes: 0 });
        expect(plan.bytesToCopy).toBe(plan.brokers[0]!.before.bytes);
        for (const { from, to } of plan.partitions) {
          const kept = from.filter((id) => id !== 1);
          expect(to.filter((id) => from.includes(id))).toEqual(kept);
          expect(new Set(to).size).toBe(from.length);
          const others = given.brokers.filter(({ id }) => !from.includes(id));
          expect(racksOf(given, to)).toBe(
            Math.max(...others.map(({ id }) => racksOf(given, [...kept, id]))),
          );
        }
      }),
    );
  });

  test('prefers a busy broker in a free rack to an idle one in a used rack, and never one that is down', () => {
    const given = estate(['a', 'b', 'b', 'a', 'c'], [[1, 2], [4], [4]], [5]);
    expect(targets(planMove(given, { kind: 'drain', brokers: [1] }))).toEqual([[4, 2]]);
  });

  test('warns of lost racks and of partitions that it cannot move', () => {
    const given = estate(
      ['a', 'b', 'b'],
      [[1, 2], { replicas: [1], leader: null, health: 'offline' }],
      [1],
    );
    expect(planMove(given, { kind: 'drain', brokers: [1] }).warnings).toEqual([
      'Left behind, because they have no leader to copy from: t-1.',
      'These will be in fewer racks than now: t-0.',
    ]);
  });

  test('is refused when too few brokers remain', () => {
    expect(() => planMove(estate(['a', 'b'], [[1, 2]]), { kind: 'drain', brokers: [1] })).toThrow(
      /t-0 has 2 replicas/,
    );
  });
});

describe('evening out', () => {
  test.each(['replicas', 'bytes'] as const)('by %s never costs a rack or a replica', async (by) => {
    await fc.assert(
      fc.property(estates, (given) => {
        for (const { from, to } of planMove(given, { kind: 'balance', by }).partitions) {
          expect(new Set(to).size).toBe(from.length);
          expect(racksOf(given, to)).toBeGreaterThanOrEqual(racksOf(given, from));
        }
      }),
    );
  });

  test('leaves brokers without racks within one replica of each other', async () => {
    await fc.assert(
      fc.property(estates, ({ brokers, partitions }) => {
        const given = { brokers: brokers.map((each) => ({ ...each, rack: null })), partitions };
        const counts = planMove(given, { kind: 'balance', by: 'replicas' }).brokers.map(
          ({ after }) => after.replicas,
        );
        expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);
      }),
    );
  });

  test('fills a new broker with the fewest copies, and shares out the leaders', () => {
    const given = estate(
      [null, null, null, null],
      Array.from({ length: 12 }, () => [1, 2, 3]),
    );
    const plan = planMove(given, { kind: 'balance', by: 'replicas' });
    expect(plan.bytesToCopy).toBe(900);
    expect(plan.brokers.map(({ after }) => [after.replicas, after.leaders])).toEqual(
      Array.from({ length: 4 }, () => [9, 3]),
    );
  });

  test('by bytes weighs one large partition against several small ones', () => {
    const given = estate([null, null], [{ replicas: [1], bytes: 300 }, [1], [1], [1]]);
    expect(
      planMove(given, { kind: 'balance', by: 'bytes' }).brokers.map(({ after }) => after.bytes),
    ).toEqual([300, 300]);
  });

  test('leaves an even cluster alone', () => {
    expect(
      planMove(
        estate(
          ['a', 'b'],
          [
            [1, 2],
            [2, 1],
          ],
        ),
        { kind: 'balance', by: 'replicas' },
      ).partitions,
    ).toEqual([]);
  });
});

test.each([
  [0, [1, 1], 't-0: a broker can hold only one of its replicas'],
  [0, [7], 't-0: there is no broker 7'],
  [0, [3], 't-0: broker 3 is down'],
  [1, [2], 't-1: it is already moving'],
  [2, [2], 't-2: there is no such partition'],
])('by hand, partition %i to %j is refused', (partition, to, message) => {
  const given = estate(
    ['a', 'b', 'c'],
    [[1], { replicas: [2, 1], adding: [2], removing: [1] }],
    [3],
  );
  expect(() =>
    planMove(given, { kind: 'manual', partitions: [{ topic: 't', partition, to }] }),
  ).toThrow(message);
});

test('an unknown size makes the bytes to copy unknown, not zero', () => {
  const given = estate(['a', 'b'], [{ replicas: [1], bytes: null }, [1]]);
  expect(planMove(given, { kind: 'drain', brokers: [1] }).bytesToCopy).toBeNull();
});
