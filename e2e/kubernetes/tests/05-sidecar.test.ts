import { expect, test } from 'vitest';
import { freshTopic, scrape, storedRecords } from '../../src/index.ts';
import { installation, LIST_FILES, monitoring } from '../installation.ts';
import {
  apply,
  applyAndWait,
  configMap,
  costSpec,
  get,
  kubectl,
  list,
  policy,
  rule,
  teamListSpec,
  waitUntil,
} from '../kubectl.ts';
import { statusOf } from '../release.ts';
import { bundledProducer, LABEL, pod, template } from '../sidecar-app.ts';
import { produce, record, reportsBeside } from '../traffic.ts';

const { kafka, release, bootstrap } = await installation();
const prometheus = await monitoring();
const COPIES = '-l kafka-gatekeeper.io/component=rules';

await apply([configMap('apps', 'app', { 'app.mjs': await bundledProducer() })]);

test('a labelled pod produces to localhost at once, is checked, follows rule changes and reports', async () => {
  const topic = await freshTopic(kafka.bootstrap, 'sidecar');
  await applyAndWait(rule('team-a', 'sidecar', costSpec(topic)));
  await applyAndWait(rule('team-a', 'payroll', costSpec('payroll')));
  await applyAndWait(
    policy('team-a', 'sidecar', { topics: [topic], reportEvery: { interval: '1s' } }),
  );
  await apply([pod('app', template([topic, record('pods', -1), 'stay']))]);
  await waitUntil('Ready', 'apps', 'pod/app');
  const app = await get('pod app -n apps');
  const sum = async (metric: string, labels = {}) =>
    (await scrape(`http://${app.status.podIP}:9464`)).sum(metric, labels);
  await expect.poll(() => sum('violations_total', { topic, owner: 'pods' })).toBe(1);
  expect(await release.sum('records_total', { topic })).toBe(0);
  const copies = JSON.stringify(await list(`configmaps -n apps ${COPIES}`));
  expect(copies).toContain(topic);
  expect(copies).not.toContain('payroll');

  await apply([rule('team-a', 'sidecar', costSpec(topic, 'cost < 5'))]);
  await expect
    .poll(async () => (await statusOf(app)).resources)
    .toContainEqual(
      expect.objectContaining({ kind: 'GatekeeperRule', name: 'sidecar', generation: 2 }),
    );
  await kubectl([
    'exec',
    '-n',
    'apps',
    'app',
    '-c',
    'app',
    '--',
    'node',
    '/app/app.mjs',
    topic,
    record('pods', 7),
  ]);
  expect(await sum('violations_total', { topic, owner: 'pods' })).toBe(2);

  await expect
    .poll(() =>
      prometheus.query(
        `sum by (component, namespace) (kafka_gatekeeper_violations_total{topic="${topic}"})`,
      ),
    )
    .toEqual([{ labels: { component: 'sidecar', namespace: 'apps' }, value: 2 }]);

  await expect
    .poll(() => reportsBeside(kafka.bootstrap, topic), { interval: 1000 })
    .toContainEqual(
      expect.objectContaining({
        host: 'app',
        facility: app.spec.nodeName,
        partitions: [expect.objectContaining({ topic, produced: expect.any(Array) })],
      }),
    );
  await kubectl('delete -n apps pod/app --wait=false');
  await kubectl('delete -n team-a auditpolicy/sidecar');
});

test("a sidecar follows a list in another namespace's ConfigMap, and reads a file from its pod's volume", async () => {
  const topic = await freshTopic(kafka.bootstrap, 'sidecar-lists');
  const teams = (entries: string) => configMap('team-a', 'sidecar-teams', { teams: entries });
  const inConfigMap = { configMap: { name: 'sidecar-teams', key: 'teams' } };
  await apply([
    teams('search'),
    configMap(release.name, LIST_FILES, { 'teams.txt': 'search' }),
    configMap('apps', 'files', { 'teams.txt': 'search' }),
    rule('team-a', 'copied', teamListSpec(topic, inConfigMap)),
    rule('team-a', 'mounted', teamListSpec(topic, { file: 'teams.txt' })),
  ]);
  await waitUntil('Ready', 'team-a', 'gkr/copied gkr/mounted');
  const { metadata, spec } = template([topic, record('web', 1), 'stay']);
  const annotations = { 'kafka-gatekeeper.io/list-volumes': 'team-a=files' };
  const volumes = [...spec.volumes, { name: 'files', configMap: { name: 'files' } }];
  const withLists = { metadata: { ...metadata, annotations }, spec: { ...spec, volumes } };
  await apply([pod('lists', withLists)]);
  await waitUntil('Ready', 'apps', 'pod/lists');
  const app = await get('pod lists -n apps');
  const violations = async () =>
    (await scrape(`http://${app.status.podIP}:9464`)).sumBy('rule', 'violations_total');
  await expect.poll(violations).toEqual({ 'team-a/copied': 1, 'team-a/mounted': 1 });

  await apply([teams('search\nweb')]);
  await expect
    .poll(async () => (await statusOf(app)).resources)
    .toContainEqual(expect.objectContaining({ name: 'copied', listEdition: 2 }));
  await kubectl(`exec -n apps lists -c app -- node /app/app.mjs ${topic} ${record('web', 2)}`);
  expect(await violations()).toEqual({ 'team-a/copied': 1, 'team-a/mounted': 2 });
  await kubectl('delete -n apps pod/lists --wait=false');
  await kubectl('delete -n team-a gkr/copied gkr/mounted');
});

test('a Job with the sidecar completes, and the copied rules go with the last such pod', async () => {
  const topic = await freshTopic(kafka.bootstrap, 'job');
  const spec = { backoffLimit: 0, template: template([topic, record('jobs', 1)]) };
  await apply([
    { apiVersion: 'batch/v1', kind: 'Job', metadata: { namespace: 'apps', name: 'job' }, spec },
  ]);
  await waitUntil('Complete', 'apps', 'job/job');
  expect(await storedRecords(kafka.bootstrap, topic)).toMatchObject([{ value: record('jobs', 1) }]);
  await expect.poll(() => list(`configmaps -n apps ${COPIES}`)).toEqual([]);
});

test('a namespace with no grant gets no sidecar, and no rules for one of its own making', async () => {
  const labelled = pod('labelled', template([]), 'stranger');
  expect((await apply([labelled], { mayFail: true })).stderr).toContain(
    'a sidecar needs a grant, and namespace stranger has none',
  );

  const copy = 'kafka-gatekeeper-default-sidecar-rules-00';
  await kubectl(`create configmap ${copy} -n stranger`);
  const labels = {
    'kafka-gatekeeper.io/gateway': 'default',
    'kafka-gatekeeper.io/component': 'sidecar',
  };
  const own = pod('own', template([], {}, labels), 'stranger');
  const initContainers = [{ ...own.spec.containers[0], name: 'kafka-gatekeeper' }];
  await apply([{ ...own, spec: { ...own.spec, initContainers } }]);
  // The ConfigMap created above has the name of a copy of the rules. Its deletion shows that the
  // operator has reconciled this namespace.
  const names = async () => (await list('configmaps -n stranger')).map((it) => it.metadata.name);
  await expect.poll(names).toEqual(['kube-root-ca.crt']);
  await kubectl('delete pod own -n stranger --wait=false');
});

test('a pod that uses a port of the sidecar is refused with the reason', async () => {
  const clashing = pod('clash', template([], { ports: [{ containerPort: 9464 }] }));
  expect((await apply([clashing], { mayFail: true })).stderr).toContain(
    'container app uses port 9464',
  );
});

test('while the operator is away, checks carry on and only labelled pods are held back', async () => {
  const topic = await freshTopic(kafka.bootstrap, 'unattended');
  await applyAndWait(rule('team-a', 'unattended', costSpec(topic)));
  const scale = (replicas: number) =>
    kubectl(`scale deployment/${release.name}-operator -n ${release.name} --replicas=${replicas}`);
  const admit = (labels: object) => {
    const input = JSON.stringify(pod('trial', template([], {}, labels)));
    return kubectl('create --dry-run=server -f -', { input, mayFail: true });
  };
  await scale(0);
  try {
    await expect.poll(() => release.pods('operator')).toEqual([]);
    expect((await admit(LABEL)).stderr).toContain('failed calling webhook');
    expect((await admit({})).code).toBe(0);
    await produce(bootstrap, topic, [record('unattended', -1)]);
    expect(await release.sum('violations_total', { topic })).toBe(1);
  } finally {
    await scale(2);
  }
  await release.rolledOut('operator');
  await expect.poll(async () => (await admit(LABEL)).code).toBe(0);
});
