import { expect, test } from 'vitest';
import { freshTopic, waitFor, wireClient, withAdmin } from '../../src/index.ts';
import { installation } from '../installation.ts';
import {
  apply,
  applyAndWait,
  cluster,
  costSpec,
  get,
  kubectl,
  OWN_CLUSTER,
  rule,
  waitUntil,
} from '../kubectl.ts';
import { signalPod } from '../release.ts';
import { produce, record } from '../traffic.ts';

const { kafka, release, bootstrap } = await installation();
const here = `-n ${release.name}`;

const passes = async () =>
  (await release.leader()).metrics.sum('operator_reconciles_total', { queue: 'gateway' });
const loadedNames = async () =>
  (await release.statuses()).flatMap(({ resources }) => resources.map(({ name }) => name));

test("someone else's annotation on the Service is kept, and causes no write", async () => {
  await applyAndWait(rule('team-a', 'settled', costSpec('settled')));
  const { services } = await release.writes();
  for (const value of ['one', 'two']) {
    const before = await passes();
    await kubectl(`annotate --overwrite service ${release.name} ${here} example.com/note=${value}`);
    await expect.poll(passes).toBeGreaterThan(before);
  }
  expect(((await release.service()) as any).metadata.annotations).toMatchObject({
    'example.com/note': 'two',
    'networking.gke.io/load-balancer-type': 'Internal',
  });
  expect((await release.writes()).services).toBe(services);
});

test('what someone deletes or edits by hand is put back', async () => {
  const configMap = `configmap ${release.name}-rules-00 ${here}`;
  const budget = `pdb ${release.name}-proxy ${here}`;
  const { data } = await get<any>(configMap);
  await kubectl(`delete ${configMap}`);
  await kubectl(`patch ${budget} --type merge -p {"spec":{"maxUnavailable":3}}`);
  await expect.poll(async () => (await get<any>(configMap)).data).toEqual(data);
  await expect.poll(async () => (await get<any>(budget)).spec.maxUnavailable).toBe(1);
});

test.runIf(OWN_CLUSTER)(
  'a pending load balancer is explained, and its host name then advertised',
  async () => {
    const inside = `${(await release.service()).spec.clusterIP}:9092`;
    const advertised = async () => {
      // The client talks only to the bootstrap address, because the advertised host name does not
      // resolve.
      using client = wireClient(inside);
      return (await client.metadata([])).brokers[0]!.host;
    };
    const status = async () => (await get<any>('gkr pending -n team-a')).status;
    try {
      await release.assignAddress(undefined);
      await applyAndWait(rule('team-a', 'pending', costSpec('pending')));
      await expect
        .poll(async () => (await status()).conditions[0].message)
        .toContain('load balancer is pending');
      await expect.poll(advertised).toBe(`${release.name}.${release.name}.svc.cluster.local`);

      await release.assignAddress({ hostname: 'lb.example.com' });
      await expect.poll(advertised).toBe('lb.example.com');
      await expect.poll(status).toMatchObject({ bootstrapServer: 'lb.example.com:9092' });
      expect((await status()).conditions[0].message).not.toContain('pending');
    } finally {
      await release.expose();
    }
  },
);

test('when the leader is killed the other takes over, and still knows the last good version', async () => {
  const topic = await freshTopic(kafka.bootstrap, 'succession');
  await applyAndWait(rule('team-a', 'succession', costSpec(topic)));
  await applyAndWait(rule('team-a', 'succession', costSpec(topic, 'cost >=')), 'Stalled');
  const holder = async () =>
    (await get(`lease ${release.name}-operator ${here}`)).spec.holderIdentity;
  const [before, leaders] = [await holder(), await release.leaders()];
  expect(leaders).toHaveLength(1);

  if (OWN_CLUSTER) await signalPod(leaders[0]!.pod, 'SIGKILL');
  else await kubectl(`delete pod ${leaders[0]!.pod.metadata.name} ${here}`);
  await applyAndWait(rule('team-b', 'succession', costSpec('after-succession')));

  await release.rolledOut('operator');
  expect(await holder()).not.toBe(before);
  expect(await release.leaders()).toHaveLength(1);
  await produce(bootstrap, topic, [record('heirs', -1)]);
  expect(await release.sum('violations_total', { topic })).toBe(1);
  // The new leader found the Deployments and the Service up to date, so it must not have written
  // them.
  expect(Object.keys(await release.writes())).not.toContain('deployments');
  expect(Object.keys(await release.writes())).not.toContain('services');
});

test.runIf(OWN_CLUSTER)(
  'while the API server is away checks carry on, and changes land afterwards',
  async () => {
    const topic = await freshTopic(kafka.bootstrap, 'outage');
    await applyAndWait(rule('team-a', 'outage', costSpec(topic)));
    await cluster('cut-api');
    try {
      await waitFor('the leader to step down', async () => (await release.leaders()).length === 0, {
        intervalMs: 500,
      });
      await kubectl('delete gkr outage -n team-a');
      await apply([rule('team-b', 'after-outage', costSpec('after-outage'))]);
      await produce(bootstrap, topic, [record('survivors', -1)]);
      expect(await release.sum('violations_total', { topic })).toBe(1);
    } finally {
      await cluster('mend-api');
    }
    await waitUntil('Ready', 'team-b', 'gkr/after-outage');
    await expect.poll(loadedNames).not.toContain('outage');
  },
);

test('a new broker becomes reachable through the gateway with no action and no restart', async () => {
  const pods = (await release.pods('proxy')).map(({ metadata }) => metadata.uid);
  await kafka.addBroker({ id: 1001 });
  const topic = await freshTopic(kafka.bootstrap, 'far', { replicas: [[1001]] });
  await produce(bootstrap, topic, [record('search', 1)]);

  await expect
    .poll(async () => (await withAdmin(bootstrap, (admin) => admin.describeCluster())).brokers)
    .toContainEqual({ nodeId: 1001, host: bootstrap.split(':')[0], port: 9109 });
  expect(((await release.service()).spec as any).ports.at(-1)).toMatchObject({
    name: 'b-1001',
    port: 9109,
  });
  expect((await release.pods('proxy')).map(({ metadata }) => metadata.uid)).toEqual(pods);
});

test('a write that the API server refuses is explained, holds up nothing else, and is retried', async () => {
  const budget = `pdb ${release.name}-proxy ${here}`;
  const metadata = { name: 'no-budgets', namespace: release.name };
  const hard = { 'count/poddisruptionbudgets.policy': 0 };
  await apply([{ apiVersion: 'v1', kind: 'ResourceQuota', metadata, spec: { hard } }]);
  await expect
    .poll(async () => (await get<any>(`quota no-budgets ${here}`)).status.hard)
    .toBeDefined();
  try {
    const warnings = async () => {
      // The deletion is repeated, because the API server takes a moment to start enforcing a new
      // ResourceQuota.
      await kubectl(`delete ${budget} --ignore-not-found`);
      return (await kubectl(`get events ${here} --field-selector reason=WriteFailed`)).stdout;
    };
    await expect
      .poll(warnings, { interval: 1000 })
      .toMatch(/Cannot write PodDisruptionBudget.*quota/);
    await applyAndWait(rule('team-a', 'despite-quota', costSpec('despite-quota')));
  } finally {
    await kubectl(`delete quota no-budgets ${here}`);
  }
  await expect.poll(() => get(budget)).toBeDefined();
});
