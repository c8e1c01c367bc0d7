/** The metrics that are computed from the daily history. */
import { DEFAULT_MAX_UNVERIFIABLE_PERCENT } from '@kafka-gatekeeper/crds';
import type { Registry } from 'prom-client';
import { auditGauges, LABELS } from '../view/metrics.ts';
import { REMEDIES, type AuditView } from '@kafka-gatekeeper/ledger/view';
import type { DailyHistory } from './history.ts';
import { unverifiableRatios } from './unverifiable-ratios.ts';

export function registerHistoryMetrics(
  registry: Registry,
  view: Pick<AuditView, 'partitions'>,
  history: Pick<DailyHistory, 'problem' | 'recentFrom'>,
): void {
  const gauge = auditGauges(registry);

  gauge('history_failing', '1 while the daily history cannot be stored.', [], (metric) => {
    metric.set(Number(history.problem !== undefined));
  });

  gauge(
    'unverifiable_ratio',
    "The share of a group's recent offsets that is unverifiable and not acknowledged.",
    [...LABELS, 'reason'],
    (metric) => {
      if (!history.recentFrom) return;
      for (const { ratio, ...labels } of unverifiableRatios(
        view.partitions(),
        history.recentFrom,
      )) {
        metric.set(labels, ratio);
      }
    },
  );

  gauge(
    'max_unverifiable_ratio',
    "The policy's limit on that share.",
    ['policy', 'owner', 'topic'],
    (metric) => {
      if (!history.recentFrom) return;
      for (const partition of view.partitions()) {
        const { policy, owner, topic, deleted } = partition;
        const percent = partition.maxUnverifiablePercent ?? DEFAULT_MAX_UNVERIFIABLE_PERCENT;
        if (!deleted) metric.set({ policy, owner, topic }, percent / 100);
      }
    },
  );

  gauge(
    'remedy_info',
    'What would remove a doubt, for alerts to quote.',
    ['reason', 'remedy'],
    (metric) => {
      for (const [reason, remedy] of Object.entries(REMEDIES)) metric.set({ reason, remedy }, 1);
    },
  );
}
