import {
  auditPolicy,
  Gatekeeper,
  gatekeeperRule,
  createAuthority,
  reservePorts,
  spawnProxy,
} from '../src/index.ts';
import { OperatorMetrics } from '../../operator/src/metrics.ts';

export interface Served {
  metrics: string[];
  routes: string[];
}

/** What the built command serves. It needs no Kafka: a metric is declared before it has a value. */
export async function served(): Promise<Served> {
  const closed = await reservePorts(2);
  const upstream = `127.0.0.1:${closed}`;
  const auditorUrl = `http://127.0.0.1:${closed + 1}`;
  const { certFile, keyFile } = await (await createAuthority()).issue('localhost');
  const proxy = await spawnProxy({
    upstream,
    rules: [gatekeeperRule('rule', { topics: ['t'] }), auditPolicy('policy', { topics: ['t'] })],
    args: ['--tls-cert-file', certFile, '--tls-key-file', keyFile, '--publish-quality'],
  });
  const auditor = new Gatekeeper([
    'auditor',
    '--upstream',
    upstream,
    '--rules',
    proxy.rulesPath,
    '--listen',
    new URL(auditorUrl).host,
  ]);
  try {
    await Promise.all([proxy.waitForLog(/"msg":"listening"/), auditor.waitForLog(/"msg":"ready"/)]);
    const get = async (url: string): Promise<string> => (await fetch(url)).text();
    const pages = [
      await get(`${proxy.adminUrl}/metrics`),
      await get(`${auditorUrl}/metrics`),
      await new OperatorMetrics('').registry.metrics(),
    ];
    const { paths } = JSON.parse(await get(`${auditorUrl}/api/v1/openapi.json`)) as {
      paths: Record<string, object>;
    };
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `auditor ${method.toUpperCase()} ${path}`),
    );
    for (const [name, url] of Object.entries({ proxy: proxy.adminUrl, auditor: auditorUrl })) {
      for (const path of ['/metrics', '/healthz', '/readyz', '/status']) {
        if ((await fetch(url + path)).status !== 404) routes.push(`${name} GET ${path}`);
      }
    }
    return {
      metrics: [...new Set(pages.join('').match(/(?<=^# TYPE )kafka_gatekeeper_\w+/gm))],
      routes,
    };
  } finally {
    await Promise.all([proxy.kill(), auditor.kill()]);
  }
}
