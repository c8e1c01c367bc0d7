/** A broker, an API server with the chart installed, and the product's processes with probes. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Authority,
  createAuthority,
  createTopics,
  Gatekeeper,
  type Identity,
  type ProxyProcess,
  reservePorts,
  ROOT,
  scratchDirectory,
  startKafka,
  startProxy,
  waitFor,
} from '../src/index.ts';
import { ControlPlane, flagsOf } from './control-plane.ts';
import { PROBED } from './gauge.ts';
import { Kubelet, RELEASE } from './kubelet.ts';

/** The rule actions under test. Each has a topic of the same name. */
export const ACTIONS = ['Observe', 'Mark', 'Quarantine', 'Reject'];
export const DEAD_LETTERS = 'dead-letters';

export interface System {
  plane: ControlPlane;
  kubelet: Kubelet;
  authority: Authority;
  /** The certificate and key that `tlsProxy` serves. */
  identity: Identity;
  proxy: ProxyProcess;
  tlsProxy: ProxyProcess;
  auditor: Gatekeeper;
  auditorUrl: string;
  operator: Gatekeeper;
  operatorUrl: string;
  webhookUrl: string;
}

/** Starts the operator with the chart's configuration and the chart's RBAC permissions. */
async function startOperator(plane: ControlPlane, upstream: string) {
  const values = {
    'kafka.bootstrapServers': upstream,
    'image.repository': 'none',
    'service.type': 'ClusterIP',
    'service.advertisedHost': '127.0.0.1',
    // Each sidecar runs in a new namespace, so grants cannot be listed in advance.
    'tenancy.observe': 'Anyone',
  };
  await plane.helm([
    'install',
    RELEASE,
    join(ROOT, 'charts/kafka-gatekeeper'),
    `--namespace=${RELEASE}`,
    '--create-namespace',
    ...Object.entries(values).map(([name, value]) => `--set=${name}=${value}`),
  ]);
  const home = `/api/v1/namespaces/${RELEASE}`;
  const { data } = await plane.get<{ data: Record<string, string> }>(
    `${home}/configmaps/${RELEASE}-operator`,
  );
  const config = join(scratchDirectory('operator'), 'config.json');
  writeFileSync(config, data['config.json']!);
  const { status } = await plane.create<{ status: { token: string } }>(
    `${home}/serviceaccounts/${RELEASE}-operator/token`,
    { spec: { expirationSeconds: 7 * 86_400 } },
  );

  const port = await reservePorts(2);
  const kubeconfig = plane.kubeconfig(status.token);
  const flags = flagsOf({ config, kubeconfig, 'admin-port': port, 'webhook-port': port + 1 });
  const env = { NODE_OPTIONS: `${PROBED} --max-semi-space-size=4` };
  const operator = new Gatekeeper(['operator', ...flags], { env });
  await operator.waitForLog(/started leading/);
  const operatorUrl = `http://127.0.0.1:${port}`;
  return { operator, operatorUrl, webhookUrl: `https://127.0.0.1:${port + 1}/inject` };
}

export async function startSystem(): Promise<System> {
  const authority = await createAuthority();
  const [kafka, plane] = await Promise.all([startKafka(), ControlPlane.start(authority)]);
  const upstream = kafka.bootstrap;
  await createTopics(upstream, [...ACTIONS, DEAD_LETTERS], { partitions: 2 });
  const ofOperator = await startOperator(plane, upstream);

  const kubelet = new Kubelet(plane);
  await waitFor('the first rules', async () =>
    (await kubelet.mountRules()).includes('gateway.json'),
  );
  const { rulesPath } = kubelet;
  const env = { NODE_OPTIONS: PROBED };
  const listen = `127.0.0.1:${await reservePorts()}`;
  const auditor = new Gatekeeper(['auditor', ...flagsOf({ upstream, rules: rulesPath, listen })], {
    env,
  });
  await auditor.waitForLog(/"msg":"ready"/);

  const identity = await authority.issue('gateway');
  // These timeouts are shortened, because the defaults would never expire during a run.
  const args = flagsOf({ 'owner-expiry': '20s', 'frame-timeout': '10s' });
  const tls = flagsOf({ 'tls-cert-file': identity.certFile, 'tls-key-file': identity.keyFile });
  // The broker ids that the operator gives a port to by default.
  const brokerIds = Array.from({ length: 16 }, (_, id) => id);
  const start = (more: string[]): Promise<ProxyProcess> =>
    startProxy({
      upstream,
      rulesPath,
      brokerIds,
      env,
      args: ['--publish-quality', ...args, ...more],
    });
  const [proxy, tlsProxy] = await Promise.all([start([]), start(tls)]);
  const auditorUrl = `http://${listen}`;
  return {
    plane,
    kubelet,
    authority,
    identity,
    proxy,
    tlsProxy,
    auditor,
    auditorUrl,
    ...ofOperator,
  };
}
