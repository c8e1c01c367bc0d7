/** Sources of events for the demo's screen. Each returns the events since it was last called. */
import type { FindingList } from '@kafka-gatekeeper/ledger/view';
import { findMonitoringTools, startAlerting } from '../kubernetes/monitoring.ts';
import type { ProxyProcess } from '../src/index.ts';

export type News = () => string[] | Promise<string[]>;

export async function reloads(proxy: ProxyProcess): Promise<News> {
  let last = await proxy.status();
  return async () => {
    const [before, now] = [last, await proxy.status()];
    last = now;
    if (now.reloadError) {
      const repeated = now.reloadError === before.reloadError;
      return repeated
        ? []
        : [`The last good rules stay in force, because of this:\n${now.reloadError}`];
    }
    return before.reloadError || now.revision !== before.revision
      ? ['The new rules are in force.']
      : [];
  };
}

export function findings(consoleUrl: string): News {
  const seen = new Set<string>();
  return async () => {
    const response = await fetch(`${consoleUrl}/api/v1/audit/findings`);
    const body = (await response.json()) as FindingList;
    return body.findings
      .filter(({ id }) => !seen.has(id) && seen.add(id))
      .map(({ verdict, topic, partition, group, begin, end, evidence }) => {
        const whom = group === null ? 'every group' : `group ${group}`;
        return `${verdict}: offsets [${begin}, ${end}) of ${topic}-${partition}, for ${whom}\n${evidence}`;
      });
  };
}

/**
 * Starts Prometheus and Alertmanager as a source of events. Returns undefined if either is not
 * installed.
 */
export async function alerts(urls: { proxy: string; auditor: string }): Promise<News | undefined> {
  if (!findMonitoringTools()) return undefined;
  const targets = Object.entries(urls).map(([component, url]) => ({
    targets: [new URL(url).host],
    labels: { component },
  }));
  const scrapeConfigs = [{ job_name: 'kafka-gatekeeper', static_configs: targets }];
  const { notifications } = await startAlerting({ scrapeConfigs });

  const states = new Map<string, string>();
  return () =>
    notifications.splice(0).flatMap(({ status, labels, annotations }) => {
      const key = JSON.stringify(labels);
      if (states.get(key) === status) return [];
      states.set(key, status);
      return `${status}: ${annotations.summary}`;
    });
}
