import type { AuditView } from '@kafka-gatekeeper/ledger/view';
import type { ConsoleJournal } from '../journal/journal.ts';

const GRACE_MS = 10_000;

/**
 * Wraps the audit's view so that it turns stale sooner when the journal topic cannot be read. By
 * itself the audit waits for a minute without progress, to allow for a rebalance.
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
