/** The command against the audit's real routes, over a view that each test writes out. */
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '@kafka-gatekeeper/service';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { addAuditHandlers } from '../../console/server/audit/handlers.ts';
import { Router } from '../../console/server/http/router.ts';
import { sendAcknowledgement, showFindings, showVerdicts } from '../src/audit/show.ts';
import { REMEDIES } from '../../packages/ledger/src/view/remedies.ts';
import type {
  GroupView,
  PartitionView,
  UnauditedGroup,
} from '../../packages/ledger/src/view/schemas.ts';
import { groupView, partitionView } from '../../auditor/test/views.ts';

const flags = { url: 'http://auditor', output: 'json' } as const;
const required = { required: true };

let partitions: PartitionView[];
let unaudited: UnauditedGroup[];
let printed: string[];
const acknowledgeUnverifiable = vi.fn(async () => {});

beforeEach(() => {
  [partitions, unaudited, printed] = [[], [], []];
  const router = new Router(() => [], createLogger('silent'));
  const view = {
    freshness: () => ({ policies: 1, loaded: true, updatedAt: 1, stale: false }),
    partitions: () => partitions,
    findings: () => [],
    acknowledge: async () => undefined,
    acknowledgeUnverifiable,
  };
  const history = { list: async () => ({ days: [], damaged: [] }) };
  addAuditHandlers(router, { audit: view, history, unauditedGroups: () => unaudited });
  vi.stubGlobal('fetch', async (url: string, init: RequestInit) =>
    router.fetch(new Request(url, init)),
  );
  vi.spyOn(console, 'log').mockImplementation((line: string) => printed.push(line));
});

afterEach(() => {
  acknowledgeUnverifiable.mockClear();
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

function given(...groups: GroupView[]): void {
  partitions = [partitionView(groups)];
}

async function text(): Promise<string[]> {
  await showVerdicts({ ...flags, output: 'text' });
  const lines = printed.splice(0).join('\n').split('\n').slice(1);
  return lines.map((line) => line.replace(/^billing +0 +/, '').replace(/ +/g, ' '));
}

async function json(): Promise<unknown[]> {
  await showVerdicts(flags);
  return printed.splice(0).map((line) => JSON.parse(line));
}

async function summary(): Promise<unknown> {
  const { topics } = await (await fetch(`${flags.url}/api/v1/audit`)).json();
  return topics[0].groups[0];
}

test.for([showVerdicts, showFindings])(
  'a mistyped name is an error, and a clean one is not',
  async (show) => {
    given(groupView('warehouse', '0-10 complete'));
    expect(await show({ ...flags, topic: 'billing', group: 'warehouse' })).toBe(0);
    await expect(show({ ...flags, topic: 'biling' })).rejects.toThrow(
      '--topic "biling" is not an audited topic',
    );
    await expect(show({ ...flags, group: 'warehous' })).rejects.toThrow(
      '--group "warehous" has not been seen',
    );
  },
);

const acknowledged = groupView('w', '0-10 unverifiable bypass', required);
acknowledged.ranges[0]!.acknowledged = true;

test.for<[string, number, GroupView]>([
  ['a required group that is pending', 0, groupView('w', '0-10 pending', required)],
  [
    'a required group that is stalled',
    1,
    groupView('w', '0-10 pending', { ...required, stalled: true }),
  ],
  ['another group that is stalled', 0, groupView('w', '0-10 pending', { stalled: true })],
  ['a required group in doubt', 1, groupView('w', '0-10 unverifiable bypass', required)],
  ['a required group whose doubt is acknowledged', 0, acknowledged],
  ['another group in doubt', 0, groupView('w', '0-10 unverifiable bypass')],
  ['any group that has skipped', 1, groupView('w', '0-10 skipped seek')],
])('with %s it exits %i', async ([, code, group]) => {
  given(group);
  expect(await showVerdicts(flags)).toBe(code);
});

test('an unverifiable range says what would remove the doubt', async () => {
  given(groupView('w', '0-5 unverifiable prefetch, 5-10 complete, 10-30 unverifiable bypass'));
  expect((await text()).slice(3)).toEqual([
    '',
    `bypass: ${REMEDIES.bypass}`,
    '',
    `prefetch: ${REMEDIES.prefetch}`,
  ]);
  const remedies = [
    { remedy: REMEDIES.prefetch },
    { verdict: 'complete' },
    { remedy: REMEDIES.bypass },
  ];
  expect(await json()).toMatchObject([{ ranges: remedies }]);
  expect(await summary()).toMatchObject({
    unacknowledged: [
      { reason: 'bypass', offsets: 20, remedy: REMEDIES.bypass },
      { reason: 'prefetch', offsets: 5, remedy: REMEDIES.prefetch },
    ],
  });
});

test('the count of withheld records shows beside the verdict', async () => {
  const group = groupView('w', '0-10 complete', { withheld: 3 });
  group.ranges[0]!.withheld = 3;
  given(group);
  expect(await text()).toEqual(['w [0, 10) complete (3 withheld)']);
  expect(await json()).toMatchObject([{ ranges: [{ withheld: 3 }] }]);
  expect(await summary()).toMatchObject({ verdict: 'complete', withheld: 3 });
});

test("the offsets before a group's start are shown, and are not among its ranges", async () => {
  given(groupView('late', '50-60 complete'), groupView('w', '0-60 complete'));
  expect(await text()).toEqual([
    "late [0, 50) before the group's start",
    'late [50, 60) complete',
    'w [0, 60) complete',
  ]);
  const line = { topic: 'billing', partition: 0 };
  expect(await json()).toEqual([
    {
      ...line,
      group: 'late',
      ranges: [{ begin: 50, end: 60, verdict: 'complete' }],
      beforeStart: { begin: 0, end: 50 },
    },
    { ...line, group: 'w', ranges: [{ begin: 0, end: 60, verdict: 'complete' }] },
  ]);
});

test('what the earlier method called complete is never shown or counted as proved', async () => {
  given(
    groupView('w', '0-10 complete earlier-method, 10-15 delivered earlier-method, 15-18 complete'),
  );
  expect(await text()).toEqual([
    'w [0, 10) judged by the earlier method (it said complete, which is no proof)',
    'w [10, 15) judged by the earlier method (it said delivered, which is no proof)',
    'w [15, 18) complete',
  ]);
  expect(await summary()).toMatchObject({
    verdict: 'earlier-method',
    offsets: { complete: 3, delivered: 0, 'earlier-method': 15 },
  });
});

test('a share group is listed as not audited, and does not pass for a clean one', async () => {
  given(groupView('w', '0-10 complete'));
  unaudited = [{ topic: 'billing', group: 'queue', reason: 'share-group' }];
  expect(await text()).toEqual(['w [0, 10) complete', 'queue - not audited (share-group)']);
  await expect(showVerdicts({ ...flags, group: 'queue' })).rejects.toThrow(
    '--group "queue" is a share group, and share groups are not audited',
  );
});

describe('acknowledging unverifiable ranges', () => {
  const tokenFile = join(mkdtempSync(join(tmpdir(), 'token-')), 'admin');
  writeFileSync(tokenFile, 'a-token');
  const named = { ...flags, tokenFile, topic: 'billing', group: 'w' };
  const place = { topic: 'billing', group: 'w' };

  beforeEach(() => {
    const doubts = '0-5 unverifiable bypass, 5-10 skipped seek, 10-20 unverifiable prefetch';
    partitions = [
      partitionView([groupView('w', doubts), groupView('other', doubts)]),
      partitionView([acknowledged], { partition: 1 }),
      partitionView([groupView('w', '7-9 unverifiable log-gone')], { partition: 2, deleted: true }),
      partitionView([groupView('w', doubts)], { topic: 'other' }),
    ];
  });

  test("takes the group's open ranges on that topic, and no others", async () => {
    await sendAcknowledgement({ ...named, output: 'text' }, undefined, 'known');
    const ranges = [
      { begin: 0, end: 5 },
      { begin: 10, end: 20 },
    ];
    expect(acknowledgeUnverifiable.mock.calls).toEqual([
      [
        [
          { ...place, partition: 0, ranges },
          { ...place, partition: 2, ranges: [{ begin: 7, end: 9 }] },
        ],
        undefined,
        'known',
      ],
    ]);
    expect(printed).toEqual([
      'acknowledged: billing-0 [0, 5) [10, 20) for group w\nacknowledged: billing-2 [7, 9) for group w',
    ]);
  });

  test('takes no more than its caller saw, and nothing that is not in doubt', async () => {
    const seen = [{ partition: 0, ranges: [{ begin: 7, end: 15 }] }];
    const response = await fetch(`${flags.url}/api/v1/audit/unverifiable/acknowledge`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ ...place, partitions: seen }),
    });
    expect(await response.json()).toEqual({
      acknowledged: [{ ...place, partition: 0, ranges: [{ begin: 10, end: 15 }] }],
    });
  });

  test('needs a topic and a group that the audit knows', async () => {
    await expect(
      sendAcknowledgement({ ...named, group: undefined }, undefined, ''),
    ).rejects.toThrow("give a finding's id, or both --topic and --group");
    await expect(sendAcknowledgement({ ...named, group: 'v' }, undefined, '')).rejects.toThrow(
      'answered 404: the group "v" is not audited on the topic "billing"',
    );
    expect(acknowledgeUnverifiable).not.toHaveBeenCalled();
  });
});
