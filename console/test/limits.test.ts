import { expect, test } from 'vitest';
import { EXAMPLE_RULE } from '../web/rules/playground-example.ts';
import { planMove } from '../server/cluster/moves/planner.ts';
import { trial } from '../server/rules/schemas.ts';
import { tryRules } from '../server/rules/try-rules.ts';
import { QualityStore } from '../server/quality/store.ts';

test.each([
  ['rules', 262_144],
  ['records', 262_144],
])('the playground takes %s of %i characters, and no more', (field, limit) => {
  const faults = (length: number) =>
    trial.safeParse({ rules: '', records: '', [field]: 'x'.repeat(length) }).error?.issues;
  expect(faults(limit)).toBeUndefined();
  expect(faults(limit + 1)).toMatchObject([{ path: [field] }]);
});

test('the playground takes 200 records, and no more', async () => {
  const trying = (count: number) =>
    tryRules({ rules: EXAMPLE_RULE, records: '{}\n'.repeat(count) });
  expect(await trying(200)).toHaveProperty('result.verdicts.length', 200);
  expect(await trying(201)).toMatchObject({ field: 'records' });
});

test('the console names 20,000 series, and counts the next owner as _other', () => {
  const counts = Array.from({ length: 20_001 }, (_, index) => ({
    topic: 't',
    owner: `o${index + 1}`,
    valid: 1,
    invalid: 0,
    checks: [],
  }));
  const time = Date.now();
  const proxy = { incarnation: 'a', host: 'h', facility: '', revision: '', final: false };
  const store = new QualityStore();
  store.add(
    { version: 1, ...proxy, sequence: 0, time, counts, uninspected: [], samples: [] },
    time,
  );
  const last = [...store.series.values()].slice(-2);
  expect(last.map(({ owner }) => owner)).toEqual(['o20000', '_other']);
});

test('a plan moves 10,000 partitions, and says so if there are more', () => {
  const drain = (length: number, leaderless = 0) => {
    const brokers = [1, 2].map((id) => ({ id, rack: null, online: true }));
    const on1 = { leader: 1, replicas: [1], inSync: [1], adding: [], removing: [], bytes: 1 };
    const partitions = Array.from({ length }, (_, partition) => [
      `t-${partition}`,
      {
        topic: 't',
        partition,
        health: 'healthy',
        ...on1,
        leader: partition < leaderless ? null : 1,
      },
    ]);
    const plan = planMove(
      { brokers, partitions: new Map(partitions) },
      { kind: 'drain', brokers: [1] },
    );
    return [plan.partitions.length, plan.warnings];
  };
  expect(drain(10_000)).toEqual([10_000, []]);
  expect(drain(10_001)).toEqual([10_000, [expect.stringContaining('10000 partitions at most')]]);
  expect(drain(10_002, 1)[1]).toEqual([
    expect.stringContaining('at most'),
    expect.stringContaining('Left behind'),
  ]);
});
