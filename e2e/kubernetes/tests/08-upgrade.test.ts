/**
 * Upgrades a gateway that is set up to look like one of the first release. The tests build on each
 * other.
 */
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { installation } from '../installation.ts';
import {
  apply,
  applyAndWait,
  costSpec,
  get,
  helm,
  kubectl,
  list,
  OWN_CLUSTER,
  policy,
  RESTRICTED,
  restrictedNamespace,
  rule,
  setting,
  waitUntil,
} from '../kubectl.ts';
import { apiVersionsFrom, outsiders } from '../outsiders.ts';
import { CHART, imageValues, Release } from '../release.ts';

const { kafka } = await installation();
const release = new Release('kafka-gatekeeper-old');
const here = `-n ${release.name}`;
const PROXIES = `deployment ${release.name}-proxy ${here}`;
const OPERATOR = `deployment ${release.name}-operator ${here}`;
const TEAMS = ['old-apps', 'old-audits', 'old-rules'];

const VALUES = {
  ...imageValues(),
  gateway: 'old',
  kafka: { bootstrapServers: kafka.bootstrap },
  proxy: { replicas: 1, preStopSeconds: 1, zoneSpread: 'Preferred' },
  operator: { replicas: 1 },
  console: { enabled: false },
};
const GRANTS = [
  { namespace: 'old-apps', topics: ['audited', 'orders.*'], allow: ['Observe'] },
  { namespace: 'old-audits', topics: ['audited'], allow: ['Observe'] },
  { namespace: 'old-rules', topics: ['orders.*'], allow: ['Observe'] },
];
const ANSWERS = {
  tenancy: { grants: GRANTS },
  service: { sourceRanges: ['203.0.113.0/25'] },
};

const ordersRule = (expression: string) =>
  rule('old-rules', 'orders', { ...costSpec('orders.*', expression), gateway: 'old' });

function upgrade(values: object, ...flags: string[]) {
  const input = JSON.stringify({ ...VALUES, ...values });
  const args = ['upgrade', release.name, CHART, '-n', release.name, '-f', '-', ...flags];
  return helm(args, { input, mayFail: true });
}

const grantsIn = (message: string) => parse(message.match(/^ {4}- \{.*/gm)?.join('\n') ?? '[]');

/** The first release let anyone observe and connect, and did not annotate the Deployment. */
async function installAsFirstRelease() {
  await apply([release.name, ...TEAMS].map(restrictedNamespace));
  await release.install({ ...VALUES, tenancy: { observe: 'Anyone' }, service: { public: true } });
  await apply([policy('old-audits', 'audited', { topics: ['audited'], gateway: 'old' })]);
  await applyAndWait(ordersRule('cost >= 0'));
  const container = { name: 'app', image: setting('E2E_IMAGE'), securityContext: RESTRICTED };
  const labels = { 'kafka-gatekeeper.io/sidecar': 'old' };
  const containers = [{ ...container, command: ['sleep', 'inf'] }];
  await apply([
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace: 'old-apps', name: 'app', labels },
      spec: { containers, terminationGracePeriodSeconds: 1 },
    },
  ]);
  await waitUntil('Ready', 'old-apps', 'pod/app');
  await kubectl(`delete ${OPERATOR} --cascade=foreground`);
  await kubectl(`annotate ${PROXIES} kafka-gatekeeper.io/observe-`);
}

beforeAll(installAsFirstRelease);
afterAll(async () => {
  await helm(`uninstall ${release.name} ${here} --ignore-not-found`);
  await kubectl(`delete namespace ${release.name} ${TEAMS.join(' ')} --wait=false`);
});

test('helm changes nothing, and says which ranges and grants to set', async () => {
  const { code, stderr } = await upgrade({ console: { service: { type: 'LoadBalancer' } } });
  expect(code).toBe(1);
  expect(stderr).toMatch(/set service.sourceRanges to \[private\].*service.public/);
  expect(stderr).toMatch(/set console.service.sourceRanges to \[private\]/);
  expect(grantsIn(stderr)).toEqual(GRANTS);
  expect(JSON.parse((await helm(`history ${release.name} ${here} -o json`)).stdout)).toHaveLength(
    1,
  );
});

describe('helm asks only for the grants that are missing', () => {
  const wide = GRANTS.map((grant) => ({ ...grant, topics: ['*'], allow: ['Enforce'] }));
  const narrow = GRANTS.map((grant) => ({ ...grant, topics: ['orders.eu'] }));
  test.for<[string, object, object[]]>([
    ['with Anyone', { observe: 'Anyone' }, []],
    ['with wider grants of another right', { grants: wide }, []],
    ['with narrower grants, which are enough for sidecars', { grants: narrow }, GRANTS.slice(1)],
  ])('%s', async ([, tenancy, missing]) => {
    const { code, stderr } = await upgrade({ ...ANSWERS, tenancy }, '--dry-run=server');
    expect([code, grantsIn(stderr)]).toEqual([missing.length > 0 ? 1 : 0, missing]);
  });
});

test("--reuse-values cannot carry the first release's defaults over", async () => {
  const first = join(import.meta.dirname, '../fixtures/first-chart');
  const values = '--set=kafka.bootstrapServers=k:1,image.repository=r,gateway=reused';
  await helm(['install', 'reused', first, '-n', release.name, values]);
  const reuse = (flag: string) =>
    helm(['upgrade', 'reused', CHART, '-n', release.name, '--dry-run=server', flag]);
  await expect(reuse('--reuse-values')).rejects.toThrow('Use --reset-then-reuse-values');
  expect((await reuse('--reset-then-reuse-values')).stdout).toContain('"observe": "Granted"');
});

test('helm stops for a rule in force that the new image refuses', async () => {
  // The test writes an invalid expression straight into the ConfigMap, as if the earlier version
  // had accepted it.
  await apply([ordersRule('cost >= nothing')]);
  const shard = await get(`configmap ${release.name}-rules-00 ${here}`);
  const input = JSON.stringify(shard).replace('cost >= 0', 'cost >= nothing');
  await kubectl('replace -f -', { input });

  expect((await upgrade(ANSWERS)).stderr).toContain('pre-upgrade hooks failed');
  const { stdout } = await kubectl(`logs ${release.name}-upgrade-check ${here}`);
  expect(stdout).toMatch(/GatekeeperRule old-rules\/orders is in force.*cost >= nothing/);
  expect((await kubectl(`get ${OPERATOR} --ignore-not-found`)).stdout).toBe('');
});

test('after a tool that only renders, the new operator waits and says the same', async () => {
  const state = async () => [
    (await get<any>(PROXIES)).spec,
    (await release.service()).spec,
    (await get<any>(`configmap ${release.name}-rules-00 ${here}`)).data,
  ];
  const before = await state();
  const parts = ['template', release.name, CHART, '-n', release.name, '-f', '-'];
  const { stdout: input } = await helm([...parts, '--show-only=templates/operator.yaml'], {
    input: JSON.stringify(VALUES),
  });
  await kubectl('apply --server-side --field-manager=helm --force-conflicts -f -', { input });

  const events = () => list<any>(`events ${here} --field-selector reason=UpgradeStopped`);
  await expect.poll(events).toHaveLength(1);
  const [{ message }] = await events();
  expect(message).toContain('set service.sourceRanges to [private]');
  expect(message).toContain('GatekeeperRule old-rules/orders is in force');
  expect(grantsIn(message)).toEqual(GRANTS);
  expect(await release.readyPods('operator')).toEqual([]);
  expect(await state()).toEqual(before);
});

test('with those answers the upgrade goes through, and everything stays in force', async () => {
  await apply([ordersRule('cost >= 1')]);
  expect(await upgrade(ANSWERS)).toMatchObject({ code: 0 });
  await expect.poll(async () => JSON.stringify(await get(PROXIES))).toContain('--allow-from');
  await release.rolledOut('proxy');
  await waitUntil('Ready', 'old-rules', 'gkr/orders');
  await waitUntil('Ready', 'old-audits', 'gka/audited');
  const copy = () => get<any>('configmap kafka-gatekeeper-old-sidecar-rules-00 -n old-apps');
  await expect.poll(async () => JSON.stringify(await copy())).toMatch(/audited.*cost >= 1/);
});

test.runIf(OWN_CLUSTER)(
  'own ranges let in their clients and the cluster, and nobody else',
  async () => {
    const [inside, outside] = await outsiders();
    const [proxy] = await release.readyPods('proxy');
    const atPod = { host: proxy!.status.podIP, port: 9092 };
    expect(await apiVersionsFrom(inside, atPod)).toBe('answered');
    expect(await apiVersionsFrom(outside, atPod)).toBe('refused');
    // `helm test` must still pass. Its pod has a private address, which the proxies accept although
    // the ranges do not list it.
    expect((await helm(`test ${release.name} ${here} --logs`)).stdout).toContain('Kafka answered');
  },
);
