/** What the command, the API and the metrics make of a real audit. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { DayList } from '../../../packages/ledger/src/view/days.ts';
import { REMEDIES } from '../../../packages/ledger/src/view/remedies.ts';
import { freshTopic, openConsumer, scrape, sharedBootstrap, uniqueName } from '../../src/index.ts';
import { AuditStack, quickPolicy, type Auditor } from './stack.ts';
import { consume, produce } from './traffic.ts';

const upstream = sharedBootstrap();
const [direct, idle, shared, mirrored] = (await Promise.all(
  ['direct', 'idle', 'shared', 'mirrored'].map((name) => freshTopic(upstream, name)),
)) as [string, string, string, string];
const group = uniqueName('warehouse');
const stack = new AuditStack(upstream, [
  quickPolicy('direct', { topics: [direct], consumerGroups: [group], maxUnverifiablePercent: 20 }),
  quickPolicy('idle', { topics: [idle], consumerGroups: ['absent'], deadline: '1s' }),
  quickPolicy('others', { topics: [shared, mirrored], ignoreGroups: ['mirror-*'] }),
]);
let auditor: Auditor;
let gateway: string;

beforeAll(async () => {
  const [proxy, started] = await Promise.all([stack.proxy(), stack.auditor()]);
  [gateway, auditor] = [proxy.bootstrap, started];
});
afterAll(() => stack[Symbol.asyncDispose]());

test.concurrent('a required group in doubt fails the command until its ranges are acknowledged', async ({
  expect,
}) => {
  const names = ['--topic', direct, '--group', group];
  const ratios = async () =>
    (await scrape(auditor.url)).sumBy('reason', 'audit_unverifiable_ratio', {
      topic: direct,
      owner: 'finops',
    });
  await produce(gateway, direct, 10);
  await consume(upstream, { topic: direct, group, until: 10 });
  await expect.poll(() => auditor.verdicts(direct, group)).toBe('0-10 unverifiable bypass');
  expect(await auditor.command(...names)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`bypass: ${REMEDIES.bypass}`),
  });
  await expect.poll(ratios).toEqual({ bypass: 1 });
  expect((await scrape(auditor.url)).sum('audit_max_unverifiable_ratio', { topic: direct })).toBe(
    0.2,
  );

  expect(
    await auditor.command('acknowledge', ...names, '--token-file', stack.tokenFile),
  ).toMatchObject({
    code: 0,
    stdout: `acknowledged: ${direct}-0 [0, 10) for group ${group}\n`,
  });
  expect(await auditor.command(...names)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('unverifiable (bypass, acknowledged)'),
  });
  expect(await ratios()).toEqual({});

  await produce(gateway, direct, 10);
  await consume(upstream, { topic: direct, group, until: 20 });
  await expect.poll(ratios).toEqual({ bypass: 0.5 });
  expect((await auditor.command(...names)).code).toBe(1);

  // The test can run across midnight.
  const unverifiable = async () => {
    const { days } = await auditor.get<DayList>(`/api/v1/audit/days?topic=${direct}`);
    return days.reduce((sum, { groups }) => sum + (groups[0]?.offsets.unverifiable ?? 0), 0);
  };
  await expect.poll(unverifiable, { interval: 500 }).toBe(20);
});

test.concurrent('a required group that is stalled fails the command', async ({ expect }) => {
  await produce(gateway, idle, 10);
  await expect.poll(() => auditor.findings(idle)).toMatchObject([{ verdict: 'stalled' }]);
  expect(await auditor.command('--topic', idle)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('pending (stalled)'),
  });
});

test.concurrent('a share group is listed as not audited, also once its members have left', async ({
  expect,
}) => {
  const workers = uniqueName('workers');
  const unaudited = await freshTopic(upstream, 'unaudited');
  await produce(gateway, shared, 10);
  {
    const settings = { bootstrap: gateway, topics: [shared, unaudited], group: workers };
    await using consumer = await openConsumer('java', { ...settings, protocol: 'share' });
    await consumer.read(10);
    await consumer.commit();
  }
  const listed = [{ topic: shared, group: workers, reason: 'share-group' }];
  await expect
    .poll(() => auditor.get('/api/v1/audit'), { interval: 500 })
    .toMatchObject({ notAudited: listed });
  const { code, stdout } = await auditor.command('--topic', shared, '--output', 'json');
  expect([code, JSON.parse(stdout)]).toEqual([
    0,
    { topic: shared, partition: 0, group: workers, ranges: [], notAudited: 'share-group' },
  ]);
});

test.concurrent('a group that the policy ignores is not shown', async ({ expect }) => {
  const [mirror, reader] = [uniqueName('mirror'), uniqueName('reader')];
  await produce(gateway, mirrored, 10);
  await consume(gateway, { topic: mirrored, group: mirror, until: 10 });
  await consume(gateway, { topic: mirrored, group: reader, until: 10 });
  await expect.poll(() => auditor.verdicts(mirrored, reader)).toBe('0-10 complete');
  expect(await auditor.partitions(mirrored)).toMatchObject([{ groups: [{ group: reader }] }]);
  expect(await auditor.command('--group', mirror)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('or its policy ignores it'),
  });
});

test.for([
  ['from=2026-02-30', 'from: must be a date such as 2026-03-01'],
  ['to=yesterday', 'to: must be a date such as 2026-03-01'],
  ['from=2026-03-02&to=2026-03-01', 'from: 2026-03-02 is after 2026-03-01'],
])('the days refuse %s', async ([query, error]) => {
  const response = await fetch(`${auditor.url}/api/v1/audit/days?${query}`);
  expect([response.status, await response.json()]).toMatchObject([400, { error }]);
});
