/** What the demo runs: Kafka, the gateway and the auditor, as the README's commands would. */
import { randomBytes } from 'node:crypto';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  createTopics,
  Gatekeeper,
  isPortFree,
  type ProxyProcess,
  registryUrl,
  reservePorts,
  scratchDirectory,
  startKafka,
  startProxy,
} from '../src/index.ts';
import { AVRO_TOPIC, TOPIC } from './applications.ts';

export interface Services {
  proxy: ProxyProcess;
  auditor: Gatekeeper;
  consoleUrl: string;
  adminToken: string;
  /** Where the gateway and the auditor expect the schema registry, which starts after them. */
  registry: { port: number; url: string };
}

/** Uses the default ports if they are free, so that the commands in the docs work unchanged. */
async function preferPorts(first: number, count: number): Promise<number> {
  const free = await Promise.all(Array.from({ length: count }, (_, i) => isPortFree(first + i)));
  return free.every(Boolean) ? first : reservePorts(count);
}

export async function startDemoKafka(): Promise<string> {
  const { bootstrap } = await startKafka({ brokers: 3 });
  await createTopics(bootstrap, [TOPIC, AVRO_TOPIC, 'billing.invalid'], {
    partitions: 3,
    replicationFactor: 3,
  });
  return bootstrap;
}

/** `rulesPath` gets a fresh copy of the demo's rules, so that edits leave the checkout clean. */
export async function startGateway(upstream: string, rulesPath: string): Promise<Services> {
  mkdirSync(dirname(rulesPath), { recursive: true });
  copyFileSync(join(import.meta.dirname, 'rules.yaml'), rulesPath);
  const adminToken = randomBytes(18).toString('base64url');
  const tokenFile = join(scratchDirectory('demo'), 'admin-token');
  writeFileSync(tokenFile, adminToken);

  const registryPort = await preferPorts(28_081, 1);
  const registry = { port: registryPort, url: registryUrl('127.0.0.1', registryPort) };
  const registryFlags = ['--schema-registry', registry.url];

  const listen = `127.0.0.1:${await preferPorts(8080, 1)}`;
  const flags = ['--upstream', upstream, '--rules', rulesPath, '--admin-token-file', tokenFile];
  flags.push('--read-records', 'token:admin token=billing.*');
  const auditor = new Gatekeeper(['auditor', '--listen', listen, ...flags, ...registryFlags]);
  const port = await preferPorts(9192, 4);
  const [proxy] = await Promise.all([
    startProxy({ upstream, rulesPath, port, args: ['--publish-quality', ...registryFlags] }),
    auditor.waitForLog(/"msg":"ready"/),
  ]);
  return { proxy, auditor, consoleUrl: `http://${listen}`, adminToken, registry };
}
