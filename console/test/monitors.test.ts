/** The monitors' routes, in this process. e2e/console/monitors.test.ts has a real auditor. */
import { createLogger } from '@kafka-gatekeeper/service';
import { describe, expect, test } from 'vitest';
import { secretFile } from '../../e2e/console/gateway.ts';
import { Access } from '../server/access/access.ts';
import { createApp } from '../server/app.ts';
import { showSeries } from '../server/monitors/owners.ts';

const log = createLogger('silent');
const tokens = {
  adminTokenFile: secretFile('admin-secret ann'),
  viewerTokenFile: secretFile('viewer-secret vic'),
  requireLogin: true,
};

const ruleOf = (name: string, owner: object, monitors: string[]) => ({
  metadata: { name },
  spec: { owner, monitors: monitors.map((monitor) => ({ name: monitor })) },
});
const RULES = [
  ruleOf('costs', { key: 'team', default: 'finops' }, ['spend', 'unborn']),
  ruleOf('payouts', { default: 'payments' }, []),
];

/** Each figure that comes from a field holds the digits 777. */
const seriesOf = (changes = {}) => ({
  rule: 'costs',
  monitor: 'spend',
  topic: 'billing',
  owner: 'payments',
  kind: 'sum',
  per: 'owner',
  state: 'failing',
  since: 1,
  summary: 'The total is too high.',
  fieldValues: true,
  expected: { min: 1777, max: 2777, text: '1777 to 2777' },
  seen: { value: 9777, text: '9777' },
  offsets: [{ partition: 0, begin: 5, end: 9 }],
  windows: [{ start: 0, end: 1, value: 9777, min: 1777, max: 2777, state: 'failing' }],
  ...changes,
});

function startApp(all: any[], { acknowledge = async () => true, pages = true } = {}) {
  const changes: object[] = [];
  const acknowledged: object[] = [];
  const monitors = {
    series: () => all,
    history: async (id: object) =>
      all.find((series) => Object.entries(id).every(([key, value]) => series[key] === value)),
    acknowledgeGone: (id: object, by: string) => (acknowledged.push({ ...id, by }), acknowledge()),
  };
  const journal = {
    staleness: () => ({ updatedAt: 1, stale: false }),
    addChange: async (change: object) => void changes.push(change),
  };
  const router = createApp({
    cluster: { journal, monitors, rules: { current: { rules: RULES } } } as never,
    access: new Access(tokens, { host: '127.0.0.1', loopback: true }, undefined, log),
    log,
    grafanaUrl: undefined,
    webFiles: pages ? new Map() : undefined,
    status: undefined,
  });
  const call = async (role: string, path: string, body?: object) => {
    const request = new Request(`http://localhost/api/v1/monitors${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${role}-secret`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const response = await router.fetch(request);
    return { status: response.status, body: await response.json() };
  };
  return { call, changes, acknowledged };
}

const SPEND = '/series?rule=costs&monitor=spend&topic=billing';

describe('who sees the figures', () => {
  test('an admin does, a viewer sees the rest, and a stranger sees nothing', async () => {
    const { call } = startApp([seriesOf()]);
    expect((await call('admin', `${SPEND}&owner=payments`)).body).toMatchObject(seriesOf());

    const { body } = await call('viewer', `${SPEND}&owner=payments`);
    expect(body).toMatchObject({ state: 'failing', offsets: [{ begin: 5 }], hidden: {} });
    expect(JSON.stringify(body)).not.toContain('777');

    for (const path of ['', SPEND]) expect((await call('stranger', path)).status).toBe(401);
  });

  test('the list holds none, for anybody', async () => {
    const { body } = await startApp([seriesOf()]).call('admin', '');
    expect(body.series).toHaveLength(1);
    expect(JSON.stringify(body)).not.toContain('777');
  });

  const wholeTopic = { per: 'topic', owner: null };
  test.for([
    ['its own series', 'payments', {}, undefined],
    ["another owner's series", 'search', {}, ['team-payments']],
    ["another owner's count of records", 'search', { fieldValues: false }, undefined],
    ['a shared topic, whose alerts it gets', 'finops', wholeTopic, []],
    ["its own outlier, against a shared topic's band", 'payments', { per: 'topic' }, []],
    ['a topic that is all its own', 'payments', { ...wholeTopic, rule: 'payouts' }, undefined],
    [
      "a topic that is all another's",
      'search',
      { ...wholeTopic, rule: 'payouts' },
      ['team-payments'],
    ],
    ['a topic whose rule is gone', 'unknown', { ...wholeTopic, rule: 'deleted' }, []],
  ] as const)('a team that opens %s', ([, team, changes, onlyGroups]) => {
    const shown = showSeries(
      seriesOf(changes) as never,
      new Map(RULES.map((rule) => [rule.metadata.name, rule as never])),
      {
        seesAll: false,
        isInTeamOf: (owner) => owner === team,
        groupsOf: (owner) => [`team-${owner}`],
      },
    );
    expect(shown.hidden?.groups).toEqual(onlyGroups);
    expect(JSON.stringify(shown).includes('777')).toBe(onlyGroups === undefined);
  });
});

describe('the list', () => {
  const healthy = Array.from({ length: 5000 }, (_, n) =>
    seriesOf({ owner: `team-${n}`, state: 'ok', topic: n % 2 ? 'odd' : 'even' }),
  );
  const { call } = startApp([
    ...healthy,
    seriesOf({ owner: 'new', state: 'waiting' }),
    seriesOf({ owner: 'earlier', since: 1 }),
    seriesOf({ owner: null, per: 'topic', state: 'behind' }),
    seriesOf({ owner: 'Later', since: 2 }),
  ]);
  const list = async (query: string) => (await call('viewer', `?${query}`)).body;
  const owners = async (query: string) =>
    (await list(query)).series.map((series: any) => series.alertOwner);

  test('has the newest failure first, and names the monitors that have no series', async () => {
    expect(await owners('pageSize=5')).toEqual(['Later', 'earlier', 'finops', 'new', 'team-0']);
    expect(await list('')).toMatchObject({
      total: 5004,
      series: { length: 25 },
      topics: ['billing', 'even', 'odd'],
      withoutSeries: [{ rule: 'costs', monitor: 'unborn' }],
    });
  });

  test('has each series on one page, and ends at the last page', async () => {
    const seen = [];
    for (let page = 1; page <= 11; page++)
      seen.push(...(await owners(`pageSize=500&page=${page}`)));
    expect([seen.length, new Set(seen).size]).toEqual([5004, 5004]);
    expect(await list('pageSize=500&page=99')).toMatchObject({ page: 11, series: { length: 4 } });
    expect(await call('viewer', '?pageSize=501')).toMatchObject({
      status: 400,
      body: { field: 'pageSize' },
    });
  });

  test('is filtered, and counts the other states too', async () => {
    expect(await list('topic=billing&state=waiting')).toMatchObject({
      total: 1,
      counts: { failing: 2, behind: 1, waiting: 1, ok: 0 },
    });
    expect(await owners('owner=team-12')).toEqual(['team-12']);
    expect(await owners('owner=finops')).toEqual(['finops']);
    expect(await owners('search=lATER+sum')).toEqual(['Later']);
    expect(await owners('rule=payouts')).toEqual([]);
  });
});

test("an alert's link finds a whole topic's series, or the reason why its own is missing", async () => {
  const whole = startApp([seriesOf({ per: 'topic', owner: null })]);
  for (const owner of ['', '&owner=', '&owner=finops'])
    expect((await whole.call('admin', SPEND + owner)).body, owner).toMatchObject({ owner: null });
  const unread = startApp([seriesOf({ owner: null, state: 'behind' })]);
  expect((await unread.call('admin', `${SPEND}&owner=finops`)).body.state).toBe('behind');
  const each = startApp([seriesOf({ owner: null, state: 'waiting' })]);
  expect(await each.call('admin', `${SPEND}&owner=finops`)).toEqual({
    status: 404,
    body: {
      error: 'the monitor "spend" of the rule "costs" has no series for "finops" on "billing"',
    },
  });
});

describe('acknowledging an owner as gone', () => {
  const id = { rule: 'costs', monitor: 'spend', topic: 'billing', owner: 'payments' };
  const description = 'Acknowledge payments as gone from billing, for the rule costs';

  test('is for admins, and goes into the change log', async () => {
    const { call, changes, acknowledged } = startApp([seriesOf()]);
    expect((await call('viewer', '/acknowledge-gone', id)).status).toBe(403);
    expect(acknowledged).toEqual([]);
    expect((await call('admin', '/acknowledge-gone', { ...id, note: 'sold' })).status).toBe(200);
    expect(acknowledged).toEqual([{ ...id, by: 'ann' }]);
    expect(changes).toMatchObject([{ by: 'ann', description: `${description}: sold` }]);
  });

  test.for([
    [404, [], async () => true],
    [409, [seriesOf()], async () => false],
    [503, [seriesOf()], () => Promise.reject(new Error('no broker answered'))],
  ] as const)('is logged as failed with %i', async ([status, all, acknowledge]) => {
    const { call, changes } = startApp([...all], { acknowledge });
    const answer = await call('admin', '/acknowledge-gone', id);
    expect(answer.status).toBe(status);
    expect(changes).toMatchObject([{ description, error: answer.body.error }]);
  });

  test('works with --no-console, since nothing else ends the alert', async () => {
    const { call } = startApp([seriesOf()], { pages: false });
    expect((await call('admin', '/acknowledge-gone', id)).status).toBe(200);
  });
});
