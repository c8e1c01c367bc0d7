/** Three brokers, two proxies that serve TLS behind one address, and an auditor. */
import { writeFileSync } from 'node:fs';
import {
  auditPolicy,
  Balancer,
  type Child,
  type ConnectionSettings,
  createAuthority,
  createTopics,
  Gatekeeper,
  gatekeeperRule,
  type KafkaCluster,
  type ProxyProcess,
  reservePorts,
  scratchDirectory,
  startKafka,
  startProxy,
  writeRules,
} from '../src/index.ts';
import type { Action } from './checker.ts';

/** The rule actions under test. Each has a topic of the same name. */
export const ACTIONS: Action[] = ['Observe', 'Mark', 'Quarantine', 'Reject'];
export const PARTITIONS = 3;
export const PATIENCE = { timeoutMs: 180_000, intervalMs: 100 };

const BALANCER_HOST = '127.0.0.2';
const REPLICA_HOSTS = ['127.0.0.3', '127.0.0.4'];

export interface System {
  kafka: KafkaCluster;
  /**
   * Every broker process that has run, killed ones included, so that their logs can be searched.
   */
  brokerProcesses: Child[];
  balancer: Balancer;
  proxies: ProxyProcess[];
  /** When a proxy was last killed, in milliseconds since 1970. */
  proxyKilledAt: number;
  auditor: Gatekeeper;
  auditorUrl: string;
  /** How clients reach the gateway. */
  connection: ConnectionSettings;
  startAuditor(): Promise<Gatekeeper>;
  reloadRules(): void;
  rotateCertificate(): Promise<void>;
}

/**
 * Editions of the rules differ only in a message, so each causes a reload and none changes which
 * records are bad.
 */
function rules(edition: number): object[] {
  const checks = [{ name: 'cost', rule: 'self.cost >= 0', message: `Edition ${edition}` }];
  return [
    ...ACTIONS.map((action) =>
      gatekeeperRule(action.toLowerCase(), {
        topics: [action],
        action,
        checks,
        deadLetter: { topic: 'dead-letters' },
      }),
    ),
    auditPolicy('all', { topics: ACTIONS, reportEvery: { interval: '1s' }, deadline: '24h' }),
  ];
}

export async function startSystem(): Promise<System> {
  const config = { 'broker.session.timeout.ms': 5000, 'min.insync.replicas': 2 };
  const kafka = await startKafka({ brokers: 3, config });
  const upstream = kafka.bootstrap;
  const shape = { partitions: PARTITIONS, replicationFactor: 3 };
  await createTopics(upstream, [...ACTIONS, 'dead-letters'], shape);

  const rulesPath = scratchDirectory('rules');
  let edition = 0;
  const reloadRules = (): void => writeRules(rulesPath, rules(edition++));
  reloadRules();

  const authority = await createAuthority();
  const issue = () => authority.issue('gateway', { hosts: [BALANCER_HOST] });
  const { certFile, keyFile } = await issue();
  async function rotateCertificate(): Promise<void> {
    const { cert, key } = await issue();
    writeFileSync(certFile, cert);
    writeFileSync(keyFile, key);
  }

  const listen = `127.0.0.1:${await reservePorts()}`;
  async function startAuditor(): Promise<Gatekeeper> {
    const flags = ['--upstream', upstream, '--rules', rulesPath, '--listen', listen];
    const auditor = new Gatekeeper(['auditor', ...flags]);
    await auditor.waitForLog(/"msg":"ready"/);
    return auditor;
  }

  const port = await reservePorts(4);
  const args = [
    '--advertise',
    BALANCER_HOST,
    '--tls-cert-file',
    certFile,
    '--tls-key-file',
    keyFile,
  ];
  const balancer = new Balancer();
  for (let next = 0; next < 4; next++)
    await balancer.listen(BALANCER_HOST, port + next, REPLICA_HOSTS);
  const [auditor, ...proxies] = await Promise.all([
    startAuditor(),
    ...REPLICA_HOSTS.map((host) => startProxy({ upstream, rulesPath, host, port, args })),
  ]);
  return {
    kafka,
    brokerProcesses: kafka.brokers.map(({ child }) => child!),
    balancer,
    proxies,
    proxyKilledAt: 0,
    auditor,
    auditorUrl: `http://${listen}`,
    connection: { bootstrap: `${BALANCER_HOST}:${port}`, tls: { caFile: authority.caFile } },
    startAuditor,
    reloadRules,
    rotateCertificate,
  };
}
