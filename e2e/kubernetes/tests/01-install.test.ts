import { describe, expect, onTestFinished, test } from 'vitest';
import {
  Child,
  commandsOf,
  freshTopic,
  openConsumer,
  openProducer,
  ROOT,
  withAdmin,
} from '../../src/index.ts';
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
  rule,
  setting,
  shell,
} from '../kubectl.ts';
import { apiVersionsFrom, outsiders } from '../outsiders.ts';
import { record } from '../traffic.ts';

const { kafka, release, bootstrap } = await installation();
const FINDINGS = '/api/v1/audit/findings';

test('after helm install and one rule, an outside client needs only the load balancer', async () => {
  const topic = await freshTopic(kafka.bootstrap, 'first', { replicas: [[1], [2]] });
  await applyAndWait(rule('team-a', 'first', costSpec(topic)));

  const values = [record('search', 1), record('installers', -1)];
  await using producer = await openProducer('java', { bootstrap, mode: 'idempotent' });
  await producer.deliver(
    topic,
    values.map((value, partition) => ({ value, partition })),
  );
  await using consumer = await openConsumer('java', { bootstrap, topics: [topic] });
  expect(new Set((await consumer.read(2)).map(({ value }) => value))).toEqual(new Set(values));

  const { brokers } = await withAdmin(bootstrap, (admin) => admin.describeCluster());
  const host = bootstrap.split(':')[0];
  expect(brokers.map((broker) => `${broker.host}:${broker.port}`).sort()).toEqual([
    `${host}:9094`,
    `${host}:9095`,
  ]);
  expect(await release.sum('violations_total', { topic, owner: 'installers' })).toBe(1);
  expect((await get<any>('gkr first -n team-a')).status.bootstrapServer).toBe(bootstrap);
});

test("the README's commands apply a rule, print the address and open the console", async () => {
  const commands = commandsOf('README.md', /^kubectl/);
  const [program, ...args] = commands.pop()!.split(' ');
  const { stdout } = await shell(commands.join('; echo\n'));
  const [address, token] = stdout.trim().split('\n').slice(-2);
  expect(address).toBe(bootstrap);

  const forward = new Child(program!, args, { env: { KUBECONFIG: setting('E2E_KUBECONFIG') } });
  onTestFinished(async () => {
    await forward.kill();
  });
  await forward.waitForLine(/^Forwarding from 127/);
  const page = await fetch('http://localhost:8080/').then((response) => response.text());
  expect(page).toContain('<html lang="en">');
  const headers = { authorization: `Bearer ${token}` };
  expect((await fetch(`http://localhost:8080${FINDINGS}`, { headers })).status).toBe(200);
  await kubectl('delete -f examples/rules/billing.yaml', { cwd: ROOT });
});

test("the console's Service needs a token, and leads to neither metrics nor status", async () => {
  const url = await release.consoleUrl();
  const statusOf = async (path: string, token?: string) =>
    (await fetch(url + path, { headers: token ? { authorization: `Bearer ${token}` } : {} }))
      .status;
  const anonymous = await Promise.all([FINDINGS, '/metrics', '/status'].map((it) => statusOf(it)));
  expect(anonymous).toEqual([401, 404, 404]);
  expect(await statusOf(FINDINGS, await release.token('viewer'))).toBe(200);

  const [auditor] = await release.readyPods('auditor');
  expect((await fetch(`http://${auditor!.status.podIP}:9464/metrics`)).status).toBe(200);
});

test("the chart's notes say how to read both tokens", async () => {
  const { stdout: notes } = await helm(`get notes ${release.name} -n ${release.name}`);
  const printed = await Promise.all(
    notes.match(/kubectl .* get secret .*/g)!.map((it) => shell(it)),
  );
  const tokens = [await release.token('admin'), await release.token('viewer')];
  expect(printed.map(({ stdout }) => stdout.trim())).toEqual(tokens);
});

test.runIf(OWN_CLUSTER)(
  'a public address is refused, even past a load balancer that ignores its ranges',
  async () => {
    const { spec } = (await release.service()) as any;
    // The test connects to the node port, which is where a cloud load balancer would forward
    // clients.
    const [proxy] = await release.readyPods('proxy');
    const nodePort = { host: (proxy!.status as any).hostIP, port: spec.ports[0].nodePort };
    const [outsider] = await outsiders();
    expect(await apiVersionsFrom(outsider, nodePort)).toBe('refused');
    expect(await apiVersionsFrom(setting('E2E_HOST'), nodePort)).toBe('answered');
    expect(spec.loadBalancerSourceRanges).toEqual([
      '10.0.0.0/8',
      '172.16.0.0/12',
      '192.168.0.0/16',
      '100.64.0.0/10',
    ]);
  },
);

test.for([
  ['docs/how-to/troubleshooting.md', /^kubectl/],
  ['docs/how-to/install.md', /^kubectl get/],
  ['docs/how-to/upgrade.md', /^kubectl rollout/],
] as const)('the commands of %s that only look succeed', async ([page, wanted]) => {
  expect((await shell(commandsOf(page, wanted).join('\n'))).stdout).not.toBe('');
});

test('the proxies are in three zones, hold no token, and have a disruption budget', async () => {
  const nodes = await list<any>('nodes');
  const pods = await release.readyPods('proxy');
  const zoneOf = (name: string) =>
    nodes.find(({ metadata }) => metadata.name === name).metadata.labels[
      'topology.kubernetes.io/zone'
    ];
  expect(new Set(pods.map(({ spec }) => zoneOf(spec.nodeName))).size).toBe(3);
  expect(JSON.stringify(pods)).not.toContain('serviceAccountToken');
  const budget = async () =>
    (await get<any>(`pdb ${release.name}-proxy -n ${release.name}`)).status;
  await expect.poll(budget).toMatchObject({ expectedPods: 3, disruptionsAllowed: 1 });
});

test('helm test reaches Kafka through the gateway', async () => {
  const { stdout } = await helm(`test ${release.name} -n ${release.name} --logs`);
  expect(stdout).toContain('Kafka answered');
  await kubectl(`delete pod ${release.name}-test -n ${release.name}`);
});

test("the operator can read no Secret, and can neither look through nor change a team's ConfigMaps", async () => {
  const as = `--as=system:serviceaccount:${release.name}:${release.name}-operator`;
  const can = async (what: string) =>
    (await kubectl(`auth can-i ${what} ${as}`, { mayFail: true })).stdout.trim();
  const asked = [
    `get secrets -n ${release.name}`,
    'list configmaps -n team-a',
    'watch configmaps -n team-a',
    'patch configmap/settings -n team-a',
    'get configmap/settings -n team-a',
    'list gatekeeperrules -A',
  ];
  expect(await Promise.all(asked.map(can))).toEqual(['no', 'no', 'no', 'no', 'yes', 'yes']);
});

test('kubectl explains the fields, and lists both kinds under one category', async () => {
  expect((await kubectl('explain gatekeeperrule.spec.owner.key')).stdout).toContain(
    'names the owner',
  );
  expect((await kubectl('get kafka-gatekeeper -n team-a')).stdout).toMatch(
    /first .*Observe +True +InForce/,
  );
});

test('a resource for a gateway that does not exist says so', async () => {
  await apply([rule('team-a', 'astray', { ...costSpec('astray'), gateway: 'nowhere' })]);
  const { status } = await get<any>('gkr astray -n team-a');
  expect(status.observedGeneration).toBe(-1);
  expect(status.conditions[0].message).toContain('spec.gateway');
});

describe('the API server itself refuses', () => {
  const field = { name: 'a', type: 'int' };
  const monitor = { name: 'a', freshness: { within: '1m' } };
  const ruleWith = (spec: object) => rule('team-a', 'refused', { topics: ['t.*'], ...spec });
  test.concurrent.for<[string, object, RegExp]>([
    ['no topics', ruleWith({ topics: [] }), /spec.topics/],
    ['a star in the middle', ruleWith({ topics: ['a*b'] }), /spec.topics\[0\]/],
    ['an unknown action', ruleWith({ action: 'Drop' }), /spec.action.*Quarantine/],
    ['a misspelt field', ruleWith({ feilds: [] }), /feilds/],
    ['an unknown type', ruleWith({ fields: [{ name: 'a', type: 'float' }] }), /fields\[0\].type/],
    ['a field declared twice', ruleWith({ fields: [field, field] }), /duplicate/i],
    [
      'two sources of the owner',
      ruleWith({ owner: { key: 'a', header: 'b' } }),
      /key or header, not both/,
    ],
    [
      'owner keys and an expression',
      ruleWith({ owner: { keys: ['a'], expression: 'self.b' } }),
      /only one of key, keys/,
    ],
    ['a list with no source', ruleWith({ lists: { a: {} } }), /one of values, file, configMap/],
    ['a monitor of no kind', ruleWith({ monitors: [{ name: 'a' }] }), /one of freshness/],
    ['a monitor declared twice', ruleWith({ monitors: [monitor, monitor] }), /duplicate/i],
    [
      'dead letters to an internal topic',
      ruleWith({ deadLetter: { topic: '__consumer_offsets' } }),
      /internal topic/,
    ],
    [
      "dead letters to the rule's own topic",
      ruleWith({ deadLetter: { topic: 't.bad' } }),
      /topics that this rule checks/,
    ],
    [
      'a deadline with no unit',
      policy('team-a', 'refused', { topics: ['t'], deadline: '5' }),
      /spec.deadline/,
    ],
  ])('%s', async ([, object, message], { expect }) => {
    const { code, stderr } = await apply([object], { mayFail: true });
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(message) });
  });
});
