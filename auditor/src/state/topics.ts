import { reportTopic } from '@kafka-gatekeeper/audit';
import type { OwnTopic } from '@kafka-gatekeeper/kafka';

export function auditTopics(prefix: string): Record<'reports' | 'state' | 'findings', OwnTopic> {
  return {
    reports: reportTopic(prefix),
    state: {
      name: `${prefix}.audit-state`,
      partitions: 1,
      // Kafka compacts only closed segments, and an auditor reads the whole topic at its start. So
      // the segments are small.
      config: {
        'cleanup.policy': 'compact',
        'segment.bytes': String(32 << 20),
        'segment.ms': '600000',
        'min.cleanable.dirty.ratio': '0.1',
        'max.message.bytes': String(16 << 20),
      },
    },
    findings: {
      name: `${prefix}.findings`,
      partitions: 1,
      config: { 'cleanup.policy': 'compact,delete', 'retention.ms': String(90 * 86_400_000) },
    },
  };
}
