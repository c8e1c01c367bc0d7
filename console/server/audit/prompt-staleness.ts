import type { Journal } from '../journal/journal.ts';
import type { AuditView } from '@kafka-gatekeeper/ledger/view';

const GRACE_MS = 10_000;

/** The audit allows a rebalance a minute. With Kafka itself gone, no page should stay green so long. */
export function withPromptStaleness(audit: AuditView, journal: Journal): AuditView {
  return {
    partitions: () => audit.partitions(),
    findings: () => audit.findings(),
    acknowledge: (id, by, note) => audit.acknowledge(id, by, note),
    acknowledgeUnverifiable: (ranges, by, note) => audit.acknowledgeUnverifiable(ranges, by, note),
    freshness() {
      const own = audit.freshness();
      const kafka = journal.currency();
      const lost = kafka.stale && kafka.updatedAt !== null;
      const still = own.policies > 0 && Date.now() - (own.updatedAt ?? 0) > GRACE_MS;
      return { ...own, stale: own.stale || (lost && still) };
    },
  };
}
