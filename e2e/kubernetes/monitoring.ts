/** A real Prometheus and Alertmanager, with the example's routes and a webhook for each receiver. */
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { parse, stringify } from 'yaml';
import { Child, type Labels, reservePorts, ROOT, scratchDirectory, waitFor } from '../src/index.ts';

export const ALERTS_FILE = join(ROOT, 'charts/kafka-gatekeeper/files/alerts.yaml');

export interface Notification {
  receiver: string;
  status: 'firing' | 'resolved';
  labels: Labels;
  annotations: Labels;
}

export interface Alerting {
  /** What Alertmanager has sent: one entry for each alert in each webhook call. */
  notifications: Notification[];
  /** Calls a route under Prometheus's /api/v1. */
  api<T>(route: string, parameters: Record<string, string>): Promise<T>;
  query(expression: string): Promise<{ labels: Labels; value: number }[]>;
  stop(): Promise<void>;
}

export interface AlertingOptions {
  scrapeConfigs: object[];
  /** A rule file's content, in place of the shipped one. */
  rules?: object;
}

export function example(name: string): string {
  return readFileSync(join(ROOT, 'examples/monitoring', name), 'utf8');
}

function onPath(...names: string[]): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
}

export function findMonitoringTools(): { prometheus: string; alertmanager: string } | undefined {
  const prometheus = onPath('prometheus');
  const alertmanager = onPath('alertmanager', 'prometheus-alertmanager');
  return prometheus && alertmanager ? { prometheus, alertmanager } : undefined;
}

async function startReceiver(notifications: Notification[]): Promise<string> {
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      const { alerts } = body as { alerts: Omit<Notification, 'receiver'>[] };
      for (const alert of alerts) notifications.push({ ...alert, receiver: request.url!.slice(1) });
      response.end();
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function startAlerting({ scrapeConfigs, rules }: AlertingOptions): Promise<Alerting> {
  const tools = findMonitoringTools();
  if (!tools) throw new Error('prometheus and alertmanager must be on PATH');
  const notifications: Notification[] = [];
  const directory = scratchDirectory('monitoring');
  const save = (name: string, content: object): string => {
    writeFileSync(join(directory, name), stringify(content));
    return join(directory, name);
  };
  const port = await reservePorts(2);
  const [prometheus, alertmanager] = [`127.0.0.1:${port}`, `127.0.0.1:${port + 1}`];

  const pager = await startReceiver(notifications);
  const routing = parse(
    example('alertmanager.yaml').replaceAll('https://pager.example.com', pager),
  ) as { route: object };
  Object.assign(routing.route, { group_wait: '1s', group_interval: '2s' });
  const scraping = {
    ...(parse(example('prometheus.yaml').replace('alertmanager:9093', alertmanager)) as object),
    global: { scrape_interval: '2s', evaluation_interval: '2s' },
    rule_files: [rules ? save('rules.yaml', rules) : ALERTS_FILE],
    scrape_configs: scrapeConfigs,
  };
  const children = [
    new Child(tools.alertmanager, [
      `--config.file=${save('alertmanager.yaml', routing)}`,
      `--storage.path=${join(directory, 'alertmanager')}`,
      `--web.listen-address=${alertmanager}`,
      '--cluster.listen-address=',
    ]),
    new Child(tools.prometheus, [
      `--config.file=${save('prometheus.yaml', scraping)}`,
      `--storage.tsdb.path=${join(directory, 'prometheus')}`,
      `--web.listen-address=${prometheus}`,
    ]),
  ];
  for (const [index, address] of [alertmanager, prometheus].entries()) {
    const ready = async (): Promise<boolean> => (await fetch(`http://${address}/-/ready`)).ok;
    await waitFor(address, ready).catch(() =>
      Promise.reject(children[index]!.failure('is not ready')),
    );
  }

  async function api<T>(route: string, parameters: Record<string, string>): Promise<T> {
    const search = new URLSearchParams(parameters).toString();
    const response = await fetch(`http://${prometheus}/api/v1/${route}?${search}`);
    const { data, error } = (await response.json()) as { data: T; error?: string };
    if (error) throw new Error(`Prometheus refused ${JSON.stringify(parameters)}: ${error}`);
    return data;
  }
  return {
    notifications,
    api,
    async query(query) {
      type Vector = { result: { metric: Labels; value: [number, string] }[] };
      const { result } = await api<Vector>('query', { query });
      return result.map(({ metric, value }) => ({ labels: metric, value: Number(value[1]) }));
    },
    async stop() {
      await Promise.all(children.map((child) => child.kill()));
    },
  };
}
