import { Gauge, type Registry } from 'prom-client';
import { CATEGORIES, summariseTopics, type AuditView } from '@kafka-gatekeeper/ledger/view';

export const LABELS = ['policy', 'owner', 'topic', 'group'];

type AddGauge = (name: string, help: string, labels: string[], fill: (into: Gauge) => void) => void;

/** Adds gauges that are rebuilt at each scrape, so a series disappears with its topic or group. */
export function auditGauges(registry: Registry): AddGauge {
  return (name, help, labels, fill) => {
    const metric: Gauge = new Gauge({
      name: `kafka_gatekeeper_audit_${name}`,
      help,
      labelNames: labels,
      registers: [registry],
      collect() {
        metric.reset();
        fill(metric);
      },
    });
  };
}

/**
 * Each auditor exports metrics for all audited partitions, and not only for those that it judges,
 * so an alert keeps firing if one auditor dies.
 */
export function registerViewMetrics(registry: Registry, view: AuditView): void {
  const startedAt = Date.now();
  const gauge = auditGauges(registry);

  const open = () => view.findings().filter(({ state }) => state === 'open');

  gauge('open_findings', 'Findings not yet acknowledged.', [...LABELS, 'verdict'], (metric) => {
    for (const { policy, owner, topic, group, verdict } of open()) {
      if (verdict !== 'stalled') metric.inc({ policy, owner, topic, group: group ?? '', verdict });
    }
  });

  gauge('stalled_partitions', 'Where a required group is past its deadline.', LABELS, (metric) => {
    for (const { policy, owner, topic, group, verdict } of open()) {
      if (verdict === 'stalled') metric.inc({ policy, owner, topic, group: group ?? '' });
    }
  });

  gauge('offsets', 'Offsets by their verdict.', [...LABELS, 'verdict'], (metric) => {
    for (const { policy, owner, topic, groups } of summariseTopics(view.partitions(), [])) {
      for (const { group, offsets } of groups) {
        for (const verdict of CATEGORIES) {
          metric.set({ policy, owner, topic, group, verdict }, offsets[verdict]);
        }
      }
    }
  });

  gauge('withheld_records', 'Quarantined records kept from a group.', LABELS, (metric) => {
    for (const { policy, owner, topic, groups } of view.partitions()) {
      for (const { group, withheld } of groups) {
        if (withheld > 0) metric.inc({ policy, owner, topic, group }, withheld);
      }
    }
  });

  gauge(
    'last_progress_timestamp_seconds',
    'When the slowest share of the ledger last moved on. The present time when nothing is audited.',
    [],
    (metric) => {
      const { policies, updatedAt } = view.freshness();
      metric.set((policies === 0 ? Date.now() : (updatedAt ?? startedAt)) / 1000);
    },
  );
}
