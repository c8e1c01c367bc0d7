/** What the rendered chart allows, and what it refuses to install. */
import { describe, expect, test } from 'vitest';
import { render } from '../installation.ts';
import { apply, helm, kubectl, OWN_CLUSTER } from '../kubectl.ts';
import { CHART } from '../release.ts';

const named = (name: string) => ({ name });
const scram = (secretName: string, more = {}) => ({
  sasl: { mechanism: 'SCRAM-SHA-512', secretName, ...more },
});
const brokers = (tls: object, credentials = {}) => ({
  kafka: { bootstrapServers: 'k:1', tls: { enabled: true, ...tls }, credentials },
});
const RELAY = { relayCertificateSecret: named('relay') };
const FRONT = { certificateSecret: named('front') };
const MESH = { tls: { securedBy: 'Mesh' } };
const OIDC = { issuer: 'https://login.example.com', clientId: 'c', adminGroups: ['admins'] };
const oidc = (more: object) => ({ console: { url: 'https://c', oidc: { ...OIDC, ...more } } });

/** Values for a Kafka with TLS, given the proxies' credentials and the auditor's. */
const logins = (proxy: object, auditor: object, tls = {}) => ({
  ...MESH,
  ...brokers(tls, proxy),
  auditor: { credentials: auditor },
});
const certificate = (name: string) => ({ certificateSecret: named(name) });

describe('helm stops, and names the value to set, when', () => {
  test.concurrent.for<[string, object, RegExp]>([
    ['only the brokers have TLS', brokers({}), /needs tls.certificateSecret.name/],
    [
      'SASL is said to stand in for TLS',
      { ...brokers({}), tls: { securedBy: 'SASL' } },
      /needs tls.certificateSecret.name/,
    ],
    [
      'anybody could use the relay certificate',
      { ...brokers(RELAY), tls: FRONT },
      /needs tls.clientCaSecret.name.*tls.securedBy/,
    ],
    [
      "the relay certificate is the proxies' own",
      logins(certificate('relay'), certificate('auditor'), RELAY),
      /must differ from kafka.credentials.certificateSecret/,
    ],
    [
      "the relay certificate is the auditor's",
      logins(certificate('proxy'), certificate('relay'), RELAY),
      /must differ from auditor.credentials.certificateSecret/,
    ],
    [
      'the auditor has no user',
      logins(scram('proxy'), {}),
      /auditor.credentials.sasl is required.*Read on the topic kafka-gatekeeper\.quarantine/,
    ],
    [
      'the auditor has no certificate',
      logins(certificate('proxy'), {}),
      /auditor.credentials.certificateSecret.name is required/,
    ],
    [
      "sidecars would need the auditor's certificate",
      logins(certificate('one'), certificate('one')),
      /auditor.credentials must differ/,
    ],
    [
      "sidecars would be the auditor's user",
      logins(scram('one'), scram('other', { username: 'one' })),
      /auditor.credentials must differ/,
    ],
    ['OIDC has no viewers', oidc({}), /viewerGroups or console.oidc.viewerDomains/],
    [
      "it cannot see whether the console's load balancer has public users",
      { console: { service: { type: 'LoadBalancer' } } },
      /console.service.sourceRanges.*console.service.public/,
    ],
  ])('%s', async ([, values, message], { expect }) => {
    await expect(render(values)).rejects.toThrow(message);
  });
});

test.concurrent.for<[string, object]>([
  ['TLS on both sides', { ...brokers({}), tls: FRONT }],
  ['a client CA', { ...brokers(RELAY), tls: { ...FRONT, clientCaSecret: named('ca') } }],
  ['SASL behind TLS', { ...brokers(RELAY), tls: { ...FRONT, securedBy: 'SASL' } }],
  ['a mesh, and three certificates', logins(certificate('a'), certificate('b'), RELAY)],
  ['one user and no sidecars', { ...logins(scram('a'), scram('a')), sidecar: { enabled: false } }],
  ['OIDC for everybody', oidc({ viewerGroups: ['*'] })],
  ['OIDC for a domain', oidc({ viewerDomains: ['example.com'] })],
])('helm accepts %s', async ([, values], { expect }) => {
  expect(await render(values)).not.toEqual([]);
});

const SERVICE = 'rendered-kafka-gatekeeper-auditor';

test("the console's load balancer is private unless it is opened", async () => {
  const serviceWith = async (service: object) => {
    const objects = await render<any>({
      console: { service: { type: 'LoadBalancer', ...service } },
    });
    const { metadata, spec } = objects.find((it) => it.metadata.name === SERVICE);
    const scheme = metadata.annotations['service.beta.kubernetes.io/aws-load-balancer-scheme'];
    return [scheme, spec.loadBalancerSourceRanges];
  };
  expect(await serviceWith({ sourceRanges: ['private', '203.0.113.0/24'] })).toEqual([
    'internal',
    ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', '203.0.113.0/24'],
  ]);
  expect(await serviceWith({ public: true })).toEqual(['internet-facing', undefined]);
});

test("the Ingress leads to the console's port alone, and Prometheus may reach the other", async () => {
  const monitoring = [{ namespaceSelector: { matchLabels: { name: 'monitoring' } } }];
  const objects = await render<any>({
    console: { ingress: { enabled: true, host: 'console.example.com' } },
    networkPolicy: { enabled: true, monitoring },
  });
  const specOf = (kind: string, name = SERVICE) =>
    objects.find((it) => it.kind === kind && it.metadata.name === name).spec;
  const [path] = specOf('Ingress', 'rendered-kafka-gatekeeper-console').rules[0].http.paths;
  expect(path.backend.service.name).toBe(SERVICE);
  expect(specOf('Service').ports).toEqual([{ name: 'http', port: 8080, targetPort: 8080 }]);
  expect(specOf('NetworkPolicy').ingress).toContainEqual({
    ports: [{ port: 9464 }],
    from: expect.arrayContaining(monitoring),
  });
});

test('rendering twice gives the same objects once the admin token is named', async () => {
  const values = { auditor: { adminTokenSecret: named('mine') } };
  expect(await render(values)).toEqual(await render(values));
});

describe('where helm can see the cluster', () => {
  const REQUIRED = { image: { repository: 'r' }, kafka: { bootstrapServers: 'k:1' } };
  const dryRun = (values: object) =>
    helm(['install', 'seen', CHART, '-n', 'default', '--dry-run=server', '-f', '-'], {
      input: JSON.stringify({ ...REQUIRED, gateway: 'seen', ...values }),
    });

  test('it refuses one certificate in two Secrets', async ({ onTestFinished }) => {
    const secret = (name: string) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace: 'default', name },
      stringData: { 'tls.crt': 'the same' },
    });
    await apply([secret('relay'), secret('copy')]);
    onTestFinished(async () => {
      await kubectl('delete secret relay copy -n default');
    });
    await expect(dryRun(logins(certificate('proxy'), certificate('copy'), RELAY))).rejects.toThrow(
      /must differ from auditor.credentials.certificateSecret/,
    );
  });

  test.runIf(OWN_CLUSTER)(
    "it lets in nodes and pods with public addresses, and keeps a new console's balancer private",
    async ({ onTestFinished }) => {
      const node = {
        apiVersion: 'v1',
        kind: 'Node',
        metadata: { name: 'public' },
        spec: { unschedulable: true, podCIDRs: ['198.19.0.0/24'] },
        status: { addresses: [{ type: 'InternalIP', address: '198.51.100.7' }] },
      };
      await kubectl('create -f -', { input: JSON.stringify(node) });
      onTestFinished(async () => {
        await kubectl('delete node public --ignore-not-found');
      });
      const { stdout } = await dryRun({ console: { service: { type: 'LoadBalancer' } } });
      const ranges = /"clusterRanges": (\[[^\]]*\])/.exec(stdout)![1]!;
      expect(JSON.parse(ranges)).toEqual(['198.19.0.0/24', '198.51.100.7/32']);
      expect(stdout).toContain('loadBalancerSourceRanges: ["10.0.0.0/8",');
    },
  );
});
