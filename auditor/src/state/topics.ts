import { reportTopic } from '@kafka-gatekeeper/audit';
import type { OwnTopic } from '@kafka-gatekeeper/kafka';
import { findingsTopic } from '@kafka-gatekeeper/stored';
import { auditStateTopic } from '@kafka-gatekeeper/stored/audit-state';

export function auditTopics(prefix: string): Record<'reports' | 'state' | 'findings', OwnTopic> {
  return {
    reports: reportTopic(prefix),
    state: auditStateTopic(prefix),
    findings: findingsTopic(prefix),
  };
}
