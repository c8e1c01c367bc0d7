import { connect } from 'node:tls';
import { once } from 'node:events';
import { afterAll, expect, test } from 'vitest';
import {
  allow,
  createAuthority,
  freshTopic,
  type Identity,
  kafkaJs,
  loginOf,
  startSecuredKafka,
  storedRecords,
} from '../../src/index.ts';
import { installation } from '../installation.ts';
import {
  apply,
  applyAndWait,
  costSpec,
  helm,
  type Item,
  kubectl,
  OWN_CLUSTER,
  policy,
  restrictedNamespace,
  rule,
  secret as secretIn,
  setting,
} from '../kubectl.ts';
import { Release } from '../release.ts';
import { Load, record } from '../traffic.ts';

// A second gateway, which shares the CRDs of the first. Its SNI host names are Services, so the
// cluster's DNS resolves them.
const release = new Release('kafka-gatekeeper-secured');
const domain = `${release.name}.svc.cluster.local`;
const metadata = (name: string) => ({ name, namespace: release.name });
const secret = (name: string, data: Record<string, string>) => secretIn(release.name, name, data);
const asCertManager = ({ cert, key }: Identity) =>
  secret('gateway-tls', { 'tls.crt': cert, 'tls.key': key });

async function servedSerial({ status }: Item, ca: string) {
  const socket = connect({ host: status.podIP, port: 9092, servername: `bootstrap.${domain}`, ca });
  await once(socket, 'secureConnect');
  const { serialNumber } = socket.getPeerCertificate();
  socket.end();
  return serialNumber;
}

afterAll(async () => {
  await helm(`uninstall ${release.name} -n ${release.name} --ignore-not-found`);
  await kubectl(`delete namespace ${release.name} --wait=false --ignore-not-found`);
});

test.runIf(OWN_CLUSTER)(
  'TLS, SNI and SCRAM work through the chart, and a certificate is renewed under load',
  async ({ onTestFinished }) => {
    await installation();
    const host = setting('E2E_HOST');
    const authority = await createAuthority();
    const forBrokers = {
      ...authority,
      issue: (name: string) => authority.issue(name, { hosts: [host] }),
    };
    const kafka = await startSecuredKafka(forBrokers, ['gatekeeper', 'auditor', 'app'], { host });
    onTestFinished(() => kafka.stop());
    const [topic, invalid] = [
      await freshTopic(kafka.bootstrap, 'secured'),
      await freshTopic(kafka.bootstrap, 'invalid'),
    ];
    await allow(kafka, 'app', [{ on: 'TOPIC', name: topic, operations: ['WRITE'] }]);
    await allow(kafka, 'gatekeeper', [{ on: 'TOPIC', name: invalid, operations: ['WRITE'] }]);

    const issue = () => authority.issue('gateway', { hosts: [`*.${domain}`] });
    const own = loginOf('gatekeeper', 'SCRAM-SHA-512');
    await apply([
      restrictedNamespace(release.name),
      asCertManager(await issue()),
      // As Strimzi writes them: the user's name is the Secret's.
      secret('kafka-cluster-ca-cert', { 'ca.crt': authority.cert }),
      secret('gatekeeper', { password: own.password }),
      secret('auditor', { password: loginOf('auditor', 'SCRAM-SHA-512').password }),
      ...['bootstrap', 'broker-1'].map((name) => ({
        apiVersion: 'v1',
        kind: 'Service',
        metadata: metadata(name),
        spec: { type: 'ExternalName', externalName: `${release.name}.${domain}` },
      })),
    ]);
    await release.install({
      gateway: 'secured',
      kafka: {
        bootstrapServers: kafka.bootstrapOf('SASLTLS'),
        tls: { enabled: true, caSecret: { name: 'kafka-cluster-ca-cert' } },
        credentials: { sasl: { mechanism: 'SCRAM-SHA-512', secretName: 'gatekeeper' } },
      },
      tls: { certificateSecret: { name: 'gateway-tls' }, sniDomain: domain },
      auditor: { credentials: { sasl: { mechanism: 'SCRAM-SHA-512', secretName: 'auditor' } } },
      service: { type: 'ClusterIP' },
      proxy: { replicas: 2 },
      operator: { replicas: 1 },
      sidecar: { enabled: false },
      console: { enabled: false },
    });
    await release.rolledOut('proxy');
    await applyAndWait(
      rule(release.name, 'secured', {
        ...costSpec(topic),
        gateway: 'secured',
        deadLetter: { topic: invalid },
      }),
    );
    expect(((await release.service()).spec as any).ports).toHaveLength(1);

    const { username, password } = loginOf('app', 'SCRAM-SHA-256');
    const client = kafkaJs(`bootstrap.${domain}:9092`, {
      ssl: { ca: authority.cert },
      sasl: { mechanism: 'scram-sha-256', username, password },
    });
    const producer = client.producer({ idempotent: true });
    await producer.connect();
    onTestFinished(() => producer.disconnect());
    const send = (to: string, values: string[]) =>
      producer.send({ topic: to, messages: values.map((value) => ({ value })) });
    const load = new Load((values) => send(topic, values));
    await load.progress();

    const pods = await release.readyPods('proxy');
    const renewed = await issue();
    await apply([asCertManager(renewed)]);
    await expect
      .poll(
        async () => {
          // Annotating the pods makes the kubelet refresh the mounted Secret at once, instead of
          // within a minute.
          await kubectl(
            `annotate pods --all --overwrite -n ${release.name} example.com/now=${Date.now()}`,
          );
          return Promise.all(pods.map((pod) => servedSerial(pod, authority.cert)));
        },
        { interval: 2000 },
      )
      .toEqual([renewed.serialNumber, renewed.serialNumber]);
    await load.progress();
    const acknowledged = await load.stop();
    expect((await storedRecords(kafka.bootstrap, topic)).map(({ value }) => value)).toEqual(
      acknowledged,
    );
    const restarts = (await release.pods('proxy')).map(({ metadata, status }) => [
      metadata.uid,
      status.containerStatuses[0]!.restartCount,
    ]);
    expect(restarts).toEqual(pods.map(({ metadata }) => [metadata.uid, 0]));

    // The gateway writes the dead letter with its own rights, and the client does not get them.
    await send(topic, [record('payments', -1)]);
    await expect
      .poll(() => storedRecords(kafka.bootstrap, invalid))
      .toMatchObject([{ value: record('payments', -1) }]);
    await expect(send(invalid, ['{}'])).rejects.toThrow(/authoriz/i);

    // Only the auditor's user gets these ACLs. The policy becomes Ready once the auditor has read
    // its state topic, which shows that it logs in as that user.
    await allow(kafka, 'auditor', [
      { on: 'TOPIC', name: topic, operations: ['READ'] },
      { on: 'TOPIC', name: 'kafka-gatekeeper.*', operations: ['CREATE', 'READ', 'WRITE'] },
      { on: 'GROUP', name: 'kafka-gatekeeper.*', operations: ['READ'] },
    ]);
    await applyAndWait(policy(release.name, 'secured', { topics: [topic], gateway: 'secured' }));

    const visible = await Promise.all([
      kubectl(`get configmaps,pods,deployments,events,gatekeeperrules -n ${release.name} -o yaml`),
      kubectl(`logs -n ${release.name} -l kafka-gatekeeper.io/gateway --tail=-1`),
    ]);
    for (const { stdout } of visible)
      expect(stdout).not.toMatch(new RegExp(`${own.password}|${password}|PRIVATE KEY`));
    expect((await helm(`test ${release.name} -n ${release.name} --logs`)).stdout).toContain(
      'Kafka answered',
    );
  },
);
