/** A second gateway, with a real schema registry behind TLS and basic auth. */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { freshTopic, kafkaJs, scrape, withSchemaId } from '../../src/index.ts';
import { installation } from '../installation.ts';
import {
  apply,
  applyAndWait,
  conditionOf,
  configMap,
  costSpec,
  get,
  helm,
  kubectl,
  list,
  OWN_CLUSTER,
  restrictedNamespace,
  rule,
  secret,
  waitUntil,
} from '../kubectl.ts';
import { Release } from '../release.ts';
import { type SecuredRegistry, startSecuredRegistry } from '../secured-registry.ts';
import { bundledProducer, pod, template } from '../sidecar-app.ts';

const release = new Release('kafka-gatekeeper-registry');
const TEAM = 'kafka-gatekeeper-registry-team';
const PASSWORDS = { gateway: 'gateway-password', team: 'team-password' };
const SIDECAR_LABEL = { 'kafka-gatekeeper.io/sidecar': 'registry' };

function avroSchema(name: string, fields: Record<string, string>) {
  const listed = Object.entries(fields).map(([key, type]) => ({ name: key, type }));
  return { type: 'AVRO', schema: { type: 'record', name, fields: listed } } as const;
}

describe.runIf(OWN_CLUSTER)('with a schema registry', () => {
  let secured: SecuredRegistry;
  let topic: string;
  let schemaId: number;

  /** Avro writes a short string after one byte of twice its length, and a double as eight bytes. */
  function avroRecord(team: string, cost: number) {
    const parts = [
      Buffer.of(team.length * 2),
      Buffer.from(team),
      Buffer.from(Float64Array.of(cost).buffer),
    ];
    return withSchemaId(schemaId, Buffer.concat(parts));
  }
  const login = (password: string) =>
    secret(release.name, 'login', { username: 'gateway', password });
  const costs = (more: object = {}) =>
    rule(TEAM, 'costs', {
      ...costSpec(topic),
      gateway: 'registry',
      schema: { subject: `${topic}-value` },
      ...more,
    });
  const mismatchOf = (name: string) => conditionOf('SchemaMismatch', `gkr ${name} -n ${TEAM}`);
  const warnings = (reason: string) =>
    list<any>(`events -n ${TEAM} --field-selector type=Warning,reason=${reason}`);

  beforeAll(async () => {
    const { kafka } = await installation();
    [secured, topic] = await Promise.all([
      startSecuredRegistry(PASSWORDS),
      freshTopic(kafka.bootstrap, 'avro'),
    ]);
    await apply([
      ...[release.name, TEAM].map(restrictedNamespace),
      ...[release.name, TEAM].map((namespace) => secret(namespace, 'ca', { 'ca.crt': secured.ca })),
      login('out-of-date'),
      secret(TEAM, 'own-login', { username: 'team', password: PASSWORDS.team }),
      configMap(TEAM, 'app', { 'app.mjs': await bundledProducer() }),
    ]);
    await release.install({
      gateway: 'registry',
      kafka: { bootstrapServers: kafka.bootstrap },
      schemaRegistry: {
        url: secured.url,
        basicAuthSecret: { name: 'login' },
        caSecret: { name: 'ca' },
      },
      tenancy: { grants: [{ namespace: TEAM, topics: [topic], allow: ['Observe'] }] },
      // The test cluster's load balancer has no health checks, and two nodes have no proxy.
      service: { externalTrafficPolicy: 'Cluster' },
      proxy: { replicas: 1, preStopSeconds: 1 },
      operator: { replicas: 1 },
    });
    const { registry } = secured;
    const cost = avroSchema('Cost', { team: 'string', cost: 'double' });
    schemaId = (await registry.register(`${topic}-value`, cost)).id;
    await registry.register('payroll-value', avroSchema('Pay', { salary: 'long' }));
    await release.rolledOut('proxy');
  });

  afterAll(async () => {
    await helm(`uninstall ${release.name} -n ${release.name} --ignore-not-found`);
    await kubectl(`delete namespace ${release.name} ${TEAM} --wait=false --ignore-not-found`);
    await secured?.stop();
  });

  test('a wrong password shows on the rule, and a renewed one needs no restart', async () => {
    await applyAndWait(costs());
    await expect
      .poll(() => mismatchOf('costs'))
      .toMatchObject({ status: 'Unknown', reason: 'RegistryUnavailable' });

    await apply([login(PASSWORDS.gateway)]);
    let edits = 0;
    async function editAndCount() {
      // An edit makes the kubelet refresh the pods' files, and the proxy ask the registry again.
      await applyAndWait(costs(costSpec(topic, `cost >= ${++edits}`)));
      return secured.requests.length;
    }
    await expect.poll(editAndCount, { interval: 1000 }).toBeGreaterThan(0);
    expect(await release.pods('proxy')).toMatchObject([
      { status: { containerStatuses: [{ restartCount: 0 }] } },
    ]);
  });

  test("a misspelt field shows before any record, and another team's schema never does", async () => {
    const prying = { schema: { subject: 'payroll-value' }, owner: { key: 'salry' } };
    await apply([
      rule(TEAM, 'prying', { topics: [topic], gateway: 'registry', when: 'false', ...prying }),
      costs({ owner: { key: 'taem' } }),
    ]);
    await waitUntil('SchemaMismatch', TEAM, 'gkr/costs');
    const message = `spec.owner.key: the latest schema of ${topic}-value has no field "taem". Did you mean "team"?`;
    expect(await mismatchOf('costs')).toMatchObject({ message });
    expect(await warnings('SchemaMismatch')).toMatchObject([
      { message, involvedObject: { name: 'costs' } },
    ]);
    expect(await release.sum('rule_schema_problems', { rule: `${TEAM}/costs` })).toBe(1);
    await waitUntil('Ready', TEAM, 'gkr/costs gkr/prying');

    expect(await mismatchOf('prying')).toMatchObject({ status: 'Unknown', reason: 'NotGranted' });
    const pending = async () =>
      (await release.statuses())[0]!.schemaReports!.map(({ name }) => name);
    await expect.poll(pending).toEqual(['costs']);
    expect(secured.requests.filter(({ path }) => path.includes('payroll'))).toEqual([]);
    await kubectl(`delete gkr prying -n ${TEAM}`);
  });

  test('Avro is read through the load balancer, by a sidecar with its own login, and by the auditor', async ({
    onTestFinished,
  }) => {
    const monitors = [{ name: 'once', unique: { fields: ['team'], window: '1h' } }];
    await applyAndWait(costs({ monitors }));
    const app = template(
      [topic, `hex:${avroRecord('pods', -1).toString('hex')}`, 'stay'],
      {},
      SIDECAR_LABEL,
    );
    const annotations = { 'kafka-gatekeeper.io/registry-secret': 'own-login' };
    await apply([pod('app', { ...app, metadata: { ...app.metadata, annotations } }, TEAM)]);

    const producer = kafkaJs(await release.expose('10.98.0.2')).producer();
    await producer.connect();
    onTestFinished(() => producer.disconnect());
    const send = (team: string, cost: number) =>
      producer.send({ topic, messages: [{ value: avroRecord(team, cost) }] });
    await send('search', 1);
    await send('payments', -1);
    expect(await release.sum('violations_total', { topic })).toBe(1);
    expect(await release.sum('violations_total', { topic, owner: 'payments', check: 'cost' })).toBe(
      1,
    );
    await expect.poll(() => mismatchOf('costs')).toBeUndefined();

    await waitUntil('Ready', TEAM, 'pod/app');
    const { podIP } = (await get(`pod app -n ${TEAM}`)).status;
    const inSidecar = async () =>
      (await scrape(`http://${podIP}:9464`)).sum('violations_total', { topic, owner: 'pods' });
    await expect.poll(inSidecar, { timeout: 30_000 }).toBe(1);

    const usersAt = (ip: string) =>
      new Set(secured.requests.filter(({ address }) => address === ip).map(({ user }) => user));
    expect(usersAt(podIP)).toEqual(new Set(['team']));
    await release.rolledOut('auditor');
    const [auditor] = await release.readyPods('auditor');
    const sendAndSee = () => send('search', 1).then(() => usersAt(auditor!.status.podIP));
    await expect.poll(sendAndSee, { timeout: 40_000 }).toEqual(new Set(['gateway']));

    const visible = await Promise.all([
      kubectl(`get configmaps,secrets,pods,events,gatekeeperrules -n ${TEAM} -o yaml`),
      kubectl(`get configmaps,pods,events -n ${release.name} -o yaml`),
      kubectl(`logs -n ${release.name} -l kafka-gatekeeper.io/gateway --tail=-1`),
    ]);
    for (const { stdout } of visible) {
      for (const text of [PASSWORDS.gateway, btoa(PASSWORDS.gateway)])
        expect(stdout).not.toContain(text);
    }
  });

  test('a sidecar from before the registry gets a warning, and no rule that it could not load', async () => {
    const { spec } = template([]) as any;
    const labels = {
      'kafka-gatekeeper.io/gateway': 'registry',
      'kafka-gatekeeper.io/component': 'sidecar',
    };
    const annotations = { 'kafka-gatekeeper.io/keeps-last-good-rules': 'true' };
    // The operator goes by what the pod declares, so it need not run.
    const older = {
      ...spec,
      schedulingGates: [{ name: 'example.com/never' }],
      initContainers: [{ ...spec.containers[0], name: 'kafka-gatekeeper', args: ['proxy'] }],
    };
    await apply([pod('older', { metadata: { labels, annotations }, spec: older }, TEAM)]);
    await expect
      .poll(() => warnings('SidecarLacksRegistry'), { timeout: 30_000 })
      .toMatchObject([{ involvedObject: { name: 'older' } }]);
    await expect
      .poll(() => conditionOf('Ready', `gkr costs -n ${TEAM}`), { timeout: 30_000 })
      .toMatchObject({ message: expect.stringContaining(`${TEAM}/older`) });
    const copies = () =>
      kubectl(`get configmaps -n ${TEAM} -l kafka-gatekeeper.io/component=rules -o json`);
    expect((await copies()).stdout).not.toContain(`${topic}-value`);

    await kubectl(`delete pod older -n ${TEAM}`);
    await expect
      .poll(async () => (await copies()).stdout, { timeout: 30_000 })
      .toContain(`${topic}-value`);
  });
});
