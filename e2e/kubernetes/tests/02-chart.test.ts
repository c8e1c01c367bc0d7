import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { codeBlocks, ROOT, run } from '../../src/index.ts';
import { installation, render } from '../installation.ts';
import { helm, kubectl } from '../kubectl.ts';
import { CHART } from '../release.ts';

const { release } = await installation();

test('the values that the manual shows render', async () => {
  const pages = ['install', 'alerting', 'lists'].map((name) => `docs/how-to/${name}.md`);
  // The other blocks are resources, or parts of them.
  const examples = pages
    .flatMap((it) => codeBlocks(it, 'yaml'))
    .filter((it) => !parse(it).metadata);
  expect(examples.length).toBeGreaterThan(3);
  for (const values of examples) expect(await render(parse(values))).not.toEqual([]);
});

describe('helm names the bad value when', () => {
  test.concurrent.for<[string, object, RegExp]>([
    ['Kafka is not given', { kafka: {} }, /kafka.bootstrapServers is required/],
    ['the image is not given', { image: {} }, /image.repository is required/],
    ['an address has no port', { kafka: { bootstrapServers: 'kafka' } }, /kafka.bootstrapServers/],
    ['a key is misspelt', { proxy: { replica: 2 } }, /proxy.*replica/],
    [
      'a quantity has a wrong unit',
      { proxy: { resources: { limits: { memory: '1GB' } } } },
      /limits.memory/,
    ],
    [
      'a grant names an unknown right',
      { tenancy: { grants: [{ namespace: 'a', topics: ['t'], allow: ['All'] }] } },
      /grants.0.allow/,
    ],
    ['SNI has no certificate', { tls: { sniDomain: 'kafka.example.com' } }, /tls.sniDomain needs/],
    [
      'SASL has no Secret',
      { kafka: { bootstrapServers: 'k:1', credentials: { sasl: { mechanism: 'PLAIN' } } } },
      /credentials.sasl needs/,
    ],
    ['the broker ports would reach the admin port', { service: { port: 9400 } }, /service.port/],
    ['an Ingress has no host', { console: { ingress: { enabled: true } } }, /console.ingress.host/],
    [
      'a group may read records, with no provider of groups',
      { console: { readRecords: [{ to: 'group:finance', topics: ['billing.*'] }] } },
      /console.readRecords needs console.oidc.issuer/,
    ],
    ['a range is no range', { service: { sourceRanges: ['10.0.0.0/99'] } }, /sourceRanges/],
    [
      'a registry has no scheme',
      { schemaRegistry: { url: 'r:8081' } },
      /schemaRegistry.url must be/,
    ],
    [
      "a registry's URL holds a password, which it does not show",
      { schemaRegistry: { url: 'https://me:hunter2@r' } },
      /^(?![^]*hunter2)[^]*schemaRegistry.url must not hold credentials/,
    ],
    [
      "a registry's Secret has no URL",
      { schemaRegistry: { tokenSecret: { name: 't' } } },
      /schemaRegistry.url is required/,
    ],
    [
      'a registry has two logins',
      {
        schemaRegistry: {
          url: 'https://r',
          tokenSecret: { name: 't' },
          basicAuthSecret: { name: 'b' },
        },
      },
      /basicAuthSecret or tokenSecret, not both/,
    ],
    [
      'a registry has a CA, and a replica without TLS',
      { schemaRegistry: { url: 'https://a,http://b', caSecret: { name: 'ca' } } },
      /schemaRegistry.url must start with https/,
    ],
  ])('%s', async ([, values, message], { expect }) => {
    await expect(render(values)).rejects.toThrow(message);
  });

  test('another release has the gateway name', async () => {
    const values = '--set kafka.bootstrapServers=k:1,image.repository=r';
    const { stderr } = await helm(['install', 'second', CHART, ...values.split(' ')], {
      mayFail: true,
    });
    expect(stderr).toContain(
      `gateway "default" belongs to the release ${release.name}/${release.name}`,
    );
  });
});

test('the API server accepts the chart with every option on', async () => {
  const peers = [{ namespaceSelector: { matchLabels: { team: 'a' } } }];
  const objects = await render<any>({
    gateway: 'optional',
    crds: { install: false },
    image: { repository: 'r', tag: 20260101, pullSecrets: ['registry'] },
    proxy: { autoscaling: { enabled: true } },
    operator: {
      nodeSelector: { pool: 'system' },
      tolerations: [{ operator: 'Exists' }],
      podLabels: { a: 'b' },
    },
    networkPolicy: { enabled: true, clients: peers, monitoring: peers, console: peers },
    console: {
      ingress: {
        enabled: true,
        host: 'console.example.com',
        className: 'nginx',
        tlsSecretName: 'tls',
      },
      oidc: { issuer: 'https://login.example.com', clientId: 'console', viewerGroups: ['*'] },
    },
    monitoring: {
      labels: { release: 'prometheus' },
      alerts: { platformOwner: 'sre', failureRate: 0.5 },
    },
  });
  const ofKind = (wanted: string) => objects.find(({ kind }) => kind === wanted);
  const items = objects.filter(({ apiVersion }) => !apiVersion.startsWith('monitoring.'));
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const { stdout } = await kubectl('apply --dry-run=server --validate=strict -f -', { input });
  for (const kind of ['horizontalpodautoscaler', 'networkpolicy', 'ingress', 'secret/.*-session']) {
    expect(stdout).toMatch(new RegExp(kind));
  }

  expect(ofKind('Deployment').spec.template.spec.containers[0].image).toBe('r:20260101');
  expect(ofKind('PodMonitor').metadata.labels.release).toBe('prometheus');
  const { metadata, spec } = ofKind('PrometheusRule');
  const alerts = spec.groups.flatMap((group: any) => group.rules);
  expect(metadata.labels.release).toBe('prometheus');
  expect(new Set(alerts.flatMap(({ labels }: any) => labels?.owner ?? []))).toEqual(
    new Set(['sre']),
  );
  expect(alerts.find(({ alert }: any) => alert === 'KafkaGatekeeperFailureRateHigh').expr).toMatch(
    /> 0.5\n$/,
  );
});

test('promtool passes the tests of the alerts', async () => {
  const { stdout } = await run('promtool', [
    'test',
    'rules',
    join(ROOT, 'operator/test/alerts.promtool.yaml'),
  ]);
  expect(stdout).toContain('SUCCESS');
});
