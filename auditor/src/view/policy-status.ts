import { qualifiedName, type AuditPolicy } from '@kafka-gatekeeper/crds';
import { summariseTopics, type AuditView } from '@kafka-gatekeeper/ledger/view';

export interface PolicyStatus {
  namespace: string | undefined;
  name: string;
  summary: {
    partitions: number;
    consumerGroups: number;
    openFindings: number;
    stalledGroups: number;
    unverifiableRanges: number;
  };
}

/** What the operator copies into each AuditPolicy's status. */
export function policyStatuses(policies: readonly AuditPolicy[], view: AuditView): PolicyStatus[] {
  const topics = summariseTopics(view.partitions(), view.findings());
  const byPolicy = Map.groupBy(topics, ({ policy }) => policy);
  return policies.map(({ metadata }) => {
    const own = byPolicy.get(qualifiedName(metadata)) ?? [];
    const groups = own.flatMap((topic) => topic.groups);
    const stalled = groups.filter(({ stalledPartitions }) => stalledPartitions > 0);
    return {
      namespace: metadata.namespace,
      name: metadata.name,
      summary: {
        partitions: own.reduce((sum, topic) => sum + topic.partitions, 0),
        consumerGroups: new Set(groups.map(({ group }) => group)).size,
        openFindings: own.reduce((sum, topic) => sum + topic.openFindings, 0),
        stalledGroups: new Set(stalled.map(({ group }) => group)).size,
        unverifiableRanges: groups.reduce((sum, group) => sum + group.unverifiableRanges, 0),
      },
    };
  });
}
