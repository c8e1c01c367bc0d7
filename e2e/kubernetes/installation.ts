/** The Kafka, the gateway and the monitoring that the test files share. Each starts on first use. */
import { parse, parseAllDocuments } from 'yaml';
import { commandsOf, type KafkaCluster, startKafka } from '../src/index.ts';
import { apply, helm, restrictedNamespace, setting, shell } from './kubectl.ts';
import { type Alerting, example, startAlerting } from './monitoring.ts';
import { CHART, imageValues, Release } from './release.ts';

export const CONSOLE_URL = 'https://gatekeeper.example.com';
/** The ConfigMap, in the gateway's namespace, that is mounted for the list files of `team-a`. */
export const LIST_FILES = 'team-a-lists';

export interface Installation {
  kafka: KafkaCluster;
  release: Release;
  /** The load balancer's address. */
  bootstrap: string;
}

function once<T>(start: () => Promise<T>): () => Promise<T> {
  let started: Promise<T> | undefined;
  return () => (started ??= start());
}

/**
 * The tenancy grants that the tests add to the README's. The namespace `stranger` has none on
 * purpose.
 */
const GRANTS = [
  { namespace: 'team-a', topics: ['granted*'], allow: ['Enforce', 'DeadLetter'] },
  { namespace: 'team-a', topics: ['*'], allow: ['Observe'] },
  { namespace: 'team-b', topics: ['*'], allow: ['Observe'] },
  { namespace: 'apps', topics: ['sidecar-*', 'job-*'], allow: ['Observe'] },
];
export const NAMESPACES = ['team-a', 'team-b', 'apps', 'stranger'];

function installAsInReadme(bootstrap: string, values: object): Promise<unknown> {
  const { repository, tag } = imageValues().image;
  const command = commandsOf('README.md', /^helm install/)[0]!
    .replace(/(?<=bootstrapServers=)\S+/, `'${bootstrap.replaceAll(',', '\\,')}'`)
    .replace(/(?<=image.repository=)\S+/, repository)
    .replace(/(?<=image.tag=)\S+/, tag);
  const more = GRANTS.map(
    (grant, i) => `--set-json 'tenancy.grants[${i + 1}]=${JSON.stringify(grant)}'`,
  );
  return shell(`${command} ${more.join(' ')} -f -`, { input: JSON.stringify(values) });
}

export const installation = once(async (): Promise<Installation> => {
  const release = new Release('kafka-gatekeeper');
  const [kafka] = await Promise.all([
    startKafka({ brokers: 2, host: setting('E2E_HOST') }),
    apply([release.name, ...NAMESPACES].map(restrictedNamespace)),
  ]);
  const lists = { volumes: { 'team-a': { configMap: { name: LIST_FILES, optional: true } } } };
  await installAsInReadme(kafka.bootstrap, { console: { url: CONSOLE_URL }, lists });
  for (const component of ['operator', 'proxy', 'auditor']) await release.rolledOut(component);
  return { kafka, release, bootstrap: await release.expose() };
});

/** What `helm template` makes of some values, on a cluster with the Prometheus Operator. */
export async function render<T = { kind: string; spec: object }>(values: object): Promise<T[]> {
  const kinds = ['PodMonitor', 'PrometheusRule'].map(
    (kind) => `-a=monitoring.coreos.com/v1/${kind}`,
  );
  const required = { ...imageValues(), kafka: { bootstrapServers: 'kafka:9092' } };
  const input = JSON.stringify({ ...required, ...values });
  const { stdout } = await helm(['template', 'rendered', CHART, ...kinds, '-f', '-'], { input });
  return parseAllDocuments(stdout).flatMap((document) => (document.toJS() as T | null) ?? []);
}

interface RuleFile {
  groups: { rules: { alert?: string; for?: string }[] }[];
}

/** Prometheus with the example's scrape job, and the chart's alerts set to fire and resolve quickly. */
export const monitoring = once(async (): Promise<Alerting> => {
  const { scrape_configs: scrapeConfigs } = parse(example('prometheus.yaml')) as {
    scrape_configs: { kubernetes_sd_configs: object[] }[];
  };
  const discovery = scrapeConfigs[0]!.kubernetes_sd_configs[0]!;
  Object.assign(discovery, { kubeconfig_file: setting('E2E_KUBECONFIG') });
  const objects = await render({ monitoring: { alerts: { resolveAfterSeconds: 20 } } });
  const rules = objects.find(({ kind }) => kind === 'PrometheusRule')!.spec as RuleFile;
  for (const rule of rules.groups.flatMap((group) => group.rules)) {
    if (rule.alert === 'KafkaGatekeeperOffsetsUnverifiable') rule.for = '4s';
  }
  return startAlerting({ scrapeConfigs, rules });
});
