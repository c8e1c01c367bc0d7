import type { AuditView } from '@kafka-gatekeeper/ledger/view';
import type { ConsoleJournal } from '../journal/journal.ts';

const GRACE_MS = 10_000;

/**
 * The audit calls itself stale only after a minute without progress, to allow for a rebalance. If
 * the journal shows that Kafka itself is unreachable, the returned view says so sooner.
 */
export function staleWhenKafkaIsDown(audit: AuditView, journal: ConsoleJournal): AuditView {
  return {
    partitions: () => audit.partitions(),
    findings: () => audit.findings(),
    acknowledge: (id, by, note) => audit.acknowledge(id, by, note),
    acknowledgeUnverifiable: (ranges, by, note) => audit.acknowledgeUnverifiable(ranges, by, note),
    freshness() {
      const freshness = audit.freshness();
      const kafka = journal.staleness();
      const kafkaIsDown = kafka.stale && kafka.updatedAt !== null;
      const auditHasStopped =
        freshness.policies > 0 && Date.now() - (freshness.updatedAt ?? 0) > GRACE_MS;
      return { ...freshness, stale: freshness.stale || (kafkaIsDown && auditHasStopped) };
    },
  };
}
