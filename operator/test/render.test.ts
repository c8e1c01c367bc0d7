import { describe, expect, test } from 'vitest';
import { createProgram } from '../../cli/src/program.ts';
import { containsDesired, withAppliedHash } from '../src/kube/drift.ts';
import { consoleUrl, needsAuditor, renderAuditorDeployment } from '../src/render/auditor.ts';
import { renderProxyDeployment } from '../src/render/proxy.ts';
import { renderService } from '../src/render/service.ts';
import { injectSidecar } from '../src/sidecar/inject.ts';
import { configWith } from './samples.ts';

const SECURED = {
  gateway: 'secured',
  kafka: {
    tls: { enabled: true, caSecret: { name: 'ca' }, relayCertificateSecret: { name: 'relay' } },
    credentials: {
      certificateSecret: { name: 'own', certKey: 'user.crt', keyKey: 'user.key' },
      sasl: { mechanism: 'SCRAM-SHA-512', secretName: 'user' },
    },
  },
  auditor: {
    credentials: {
      certificateSecret: { name: 'auditor-certificate' },
      sasl: { mechanism: 'SCRAM-SHA-512', secretName: 'auditor-user' },
    },
  },
  tls: {
    securedBy: 'SASL',
    certificateSecret: { name: 'server' },
    clientCaSecret: { name: 'clients' },
    sniDomain: 'k.example.com',
  },
  console: {
    grafanaUrl: 'https://grafana.example.com',
    viewerTokenSecret: { name: 'viewer' },
    ingress: { enabled: true, host: 'console.example.com', tlsSecretName: 'tls' },
    oidc: {
      issuer: 'https://login.example.com',
      clientId: 'c',
      clientSecret: { name: 'oidc' },
      adminGroups: ['$(admins)'],
      viewerGroups: ['all'],
      viewerDomains: ['example.com'],
      ownerGroups: { payments: ['pay', 'risk'] },
    },
  },
};
const OAUTH = {
  kafka: { credentials: { sasl: { mechanism: 'OAUTHBEARER', secretName: 'token' } } },
  console: { enabled: false },
};

const proxyPod = (values: object): any =>
  renderProxyDeployment(configWith(values), undefined).spec!.template;
const auditorPod = (values: object): any =>
  renderAuditorDeployment(configWith(values)).spec!.template;

function injected(values: object, pod: any = { metadata: {}, spec: { containers: [] } }) {
  const result = structuredClone(pod);
  for (const { path, value } of (injectSidecar(configWith(values), 'home', pod) as any).patch) {
    const [, part, field] = path.split('/');
    result[part][field] = value;
  }
  return result;
}

describe.for(Object.entries({ proxy: proxyPod, auditor: auditorPod, sidecar: injected }))(
  'the %s',
  ([, podOf]) => {
    test.for(Object.entries({ plain: {}, secured: SECURED, OAuth: OAUTH }))(
      'gets only options and files that exist: %s',
      ([, values]) => {
        const { spec } = podOf(values);
        const [name, ...args] = (spec.initContainers ?? spec.containers)[0].args;
        const command = createProgram().commands.find((each) => each.name() === name)!;
        expect(command.parseOptions(args)).toEqual({ operands: [], unknown: [] });

        const files = args.flatMap((arg: string) => /-file=.*\/secrets\/(.*)/.exec(arg)?.[1] ?? []);
        const sources = spec.volumes[1]?.projected.sources ?? [];
        const mounted = sources.flatMap(
          (source: any) => (source.secret ?? source.downwardAPI).items,
        );
        expect(mounted.map(({ path }: any) => path)).toEqual(files);
      },
    );
  },
);

test('the console demands a login, unless the values say otherwise', () => {
  const login = (console: object) =>
    auditorPod({ console }).spec.containers[0].args.includes('--require-login');
  const consoles = [{}, { enabled: false }, { requireLogin: null }, { requireLogin: false }];
  expect(consoles.map(login)).toEqual([true, true, true, false]);
});

test("the auditor is scraped and probed on another port than the console's", () => {
  const [{ args, ports, readinessProbe, livenessProbe }] = auditorPod({}).spec.containers;
  expect(args).toEqual(
    expect.arrayContaining(['--listen=0.0.0.0:8080', '--admin-listen=0.0.0.0:9464']),
  );
  expect(ports).toContainEqual({ name: 'gatekeeper-http', containerPort: 9464 });
  expect([readinessProbe.httpGet.port, livenessProbe.httpGet.port]).toEqual([9464, 9464]);
});

test.each([
  ['the console', true, [], true],
  ['a policy', false, [{ kind: 'AuditPolicy', spec: {} }], true],
  ['a monitor', false, [{ kind: 'GatekeeperRule', spec: { monitors: [{}] } }], true],
  ['a rule without monitors', false, [{ kind: 'GatekeeperRule', spec: { monitors: [] } }], false],
])('whether %s needs an auditor', (_, enabled, inForce: any, expected) => {
  expect(needsAuditor(configWith({ console: { enabled } }).values, inForce)).toBe(expected);
});

test('the auditor is told who may read, and who belongs to an owner', () => {
  expect(auditorPod(SECURED).spec.containers[0].args).toEqual(
    expect.arrayContaining([
      '--oidc-viewer-domain=example.com',
      '--owner-group=payments=pay',
      '--owner-group=payments=risk',
    ]),
  );
});

test('nobody may read records until the values say who', () => {
  const grants = (values: object) =>
    auditorPod(values).spec.containers[0].args.filter((arg: string) =>
      /^--read-.*records/.test(arg),
    );
  const readRecords = [
    { to: 'token:admin token', topics: ['billing.*', 'orders'] },
    { to: 'group:cn=staff', topics: ['*'], ownOnly: true },
  ];
  expect(grants(SECURED)).toEqual([]);
  expect(grants({ ...SECURED, console: { ...SECURED.console, readRecords } })).toEqual([
    '--read-records=token:admin token=billing.*',
    '--read-records=token:admin token=orders',
    '--read-own-records=group:cn=staff=*',
  ]);
});

test('the auditor shares no login with proxies and sidecars', () => {
  const logins = ({ spec }: any) =>
    spec.volumes[1].projected.sources
      .filter(({ secret }: any) => /^(own|sasl)-/.test(secret?.items[0].path))
      .map(({ secret }: any) => secret.name);
  expect(logins(auditorPod(SECURED))).toEqual(['auditor-certificate', 'auditor-user']);
  expect(logins(proxyPod(SECURED))).toEqual(['own', 'user']);
  expect(logins(injected(SECURED))).toEqual(['own', 'user']);
});

test('the proxy is told what secures its clients', () => {
  expect(proxyPod(SECURED).spec.containers[0].args).toContain('--secured-by=sasl');
});

describe('who may connect', () => {
  const V4 = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10'];
  const V6 = ['fc00::/7'];
  const OWN = '203.0.113.0/24';
  const inside = [...V4, ...V6, '198.19.0.0/24'];

  test.for<[object, string[], string[] | undefined, string[] | undefined, string | undefined]>([
    [{}, ['IPv4'], V4, inside, 'Local'],
    [{}, ['IPv6'], V6, inside, 'Local'],
    [{}, ['IPv4', 'IPv6'], [...V4, ...V6], inside, 'Local'],
    [{ externalTrafficPolicy: 'Cluster' }, ['IPv4'], V4, inside, 'Cluster'],
    [{ sourceRanges: [OWN] }, ['IPv4'], [OWN], [...inside, OWN], 'Local'],
    [{ sourceRanges: ['private', OWN] }, ['IPv4'], [...V4, OWN], [...inside, OWN], 'Local'],
    [{ public: true, sourceRanges: [OWN] }, ['IPv4'], [OWN], [...inside, OWN], 'Local'],
    [{ public: true }, ['IPv4'], [], undefined, 'Cluster'],
    [{ type: 'ClusterIP' }, ['IPv4'], undefined, undefined, undefined],
  ])('with %j on %j', ([service, families, atBalancer, atProxy, trafficPolicy]) => {
    const config = { ...configWith({ service }), clusterRanges: ['198.19.0.0/24'] };
    const { spec } = renderService(config, [], families);
    expect(spec!.loadBalancerSourceRanges).toEqual(atBalancer);
    expect(spec!.externalTrafficPolicy).toBe(trafficPolicy);
    const [{ args }]: any = renderProxyDeployment(config, undefined).spec!.template.spec!
      .containers;
    expect(/--allow-from=(\S+)/.exec(args.join(' '))?.[1]!.split(',')).toEqual(atProxy);
  });
});

test('alerts link to the Ingress unless a URL is given, and to nothing without a console', () => {
  const urls = [SECURED.console, { url: 'http://c/' }, { enabled: false, url: 'http://c' }];
  expect(urls.map((console) => consoleUrl(configWith({ console }).values))).toEqual([
    'https://console.example.com',
    'http://c',
    '',
  ]);
});

test('a value stays text where the kubelet would expand it', () => {
  expect(auditorPod(SECURED).spec.containers[0].args).toContain('--oidc-admin-group=$$(admins)');
});

test('the load balancer is internal unless asked, and annotations in the values win', () => {
  const scheme = 'service.beta.kubernetes.io/aws-load-balancer-scheme';
  const annotations = (service: object) =>
    renderService(configWith({ service }), []).metadata.annotations!;
  expect(annotations({})[scheme]).toBe('internal');
  expect(annotations({ annotations: { [scheme]: 'mine' } })[scheme]).toBe('mine');
  expect(annotations({ public: true })).toEqual({ [scheme]: 'internet-facing' });
  expect(annotations({ type: 'ClusterIP' })).toEqual({});
});

describe('an object is written again', () => {
  const deployment = (proxy: object, replicas?: number) =>
    withAppliedHash(renderProxyDeployment(configWith({ proxy }), replicas));
  const autoscaling = { enabled: true };

  test('when a value is taken out', () => {
    expect(containsDesired(deployment({ nodeSelector: { a: 'b' } }), deployment({}))).toBe(false);
  });

  test('when someone scales it by hand, but not when the autoscaler does', () => {
    const scaled = (object: any) => ({ ...object, spec: { ...object.spec, replicas: 7 } });
    expect(containsDesired(scaled(deployment({})), deployment({}, 7))).toBe(false);
    expect(
      containsDesired(scaled(deployment({ autoscaling }, 3)), deployment({ autoscaling }, 7)),
    ).toBe(true);
  });
});

describe('the sidecar', () => {
  const pod = (spec: object, annotations = {}) => ({
    metadata: { annotations },
    spec: { containers: [], ...spec },
  });

  test("starts before the pod's init containers, after a mesh, and only once", () => {
    const result = injected(
      {},
      pod({ initContainers: [{ name: 'istio-proxy' }, { name: 'migrate' }] }),
    );
    expect(result.spec.initContainers.map(({ name }: any) => name)).toEqual([
      'istio-proxy',
      'kafka-gatekeeper',
      'migrate',
    ]);
    expect(injectSidecar(configWith(), 'home', result)).toEqual({ patch: [] });
  });

  test('needs a grant, unless anyone may observe', () => {
    const grants = [{ namespace: 'a', topics: ['t'], allow: ['Enforce'] }];
    const verdict = (tenancy: object, namespace: string) =>
      injectSidecar(configWith({ tenancy }), namespace, pod({}));
    expect(verdict({ grants }, 'a')).toHaveProperty('patch');
    expect(verdict({ grants }, 'b')).toEqual({
      refusal: expect.stringMatching(/namespace b has none.*tenancy.grants/),
    });
    expect(verdict({ observe: 'Anyone' }, 'b')).toHaveProperty('patch');
  });

  test('cannot use one certificate for itself and for its pod', () => {
    const sharing = pod({}, { 'kafka-gatekeeper.io/certificate-secret': 'relay' });
    const kafka = { ...SECURED.kafka, credentials: { certificateSecret: { name: 'own' } } };
    expect(injectSidecar(configWith({ kafka }), 'home', sharing)).toEqual({
      refusal: expect.stringContaining('relay-certificate-secret'),
    });
  });

  test('does not run as root in a pod that does', () => {
    const { securityContext } = injected({}, pod({ securityContext: { runAsUser: 0 } })).spec
      .initContainers[0];
    expect(securityContext.runAsUser).toBe(1000);
  });

  test("takes the team's own Secret and user where the pod names one, and never the gateway's TLS key", () => {
    const { metadata, spec } = injected(
      SECURED,
      pod({}, { 'kafka-gatekeeper.io/sasl-secret': 'team-user' }),
    );
    const secrets = spec.volumes[1].projected.sources.flatMap(
      ({ secret }: any) => secret?.name ?? [],
    );
    expect(secrets).toEqual(['ca', 'own', 'team-user', 'relay']);
    expect(metadata.annotations['kafka-gatekeeper.io/sasl-username']).toBe('team-user');
  });

  test.for<[object, RegExp]>([
    [{ hostNetwork: true }, /hostNetwork/],
    [{ containers: [{ name: 'app', ports: [{ containerPort: 9100 }] }] }, /app uses port 9100/],
  ])('is refused for %j', ([spec, reason]) => {
    expect(injectSidecar(configWith(), 'home', pod(spec))).toEqual({
      refusal: expect.stringMatching(reason),
    });
  });
});
