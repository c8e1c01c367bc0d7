import { CATEGORIES, categoryOf, noOffsets } from './categories.ts';
import type { Finding, GroupView, PartitionView, TopicSummary } from './schemas.ts';
import { doubtsIn } from './unverifiable.ts';

type GroupSummary = TopicSummary['groups'][number];

/** Topics by consumer groups. */
export function summariseTopics(
  partitions: readonly PartitionView[],
  findings: readonly Finding[],
): TopicSummary[] {
  const open = Map.groupBy(
    findings.filter(({ state }) => state === 'open'),
    ({ topic }) => topic,
  );
  return [...Map.groupBy(partitions, ({ topic }) => topic)].map(([topic, histories]) => {
    const ofTopic = open.get(topic) ?? [];
    const existing = histories.filter(({ deleted }) => !deleted);
    const groups = byGroup(histories);
    const current = existing.length === histories.length ? groups : byGroup(existing);
    return {
      topic,
      policy: histories[0]!.policy,
      owner: histories[0]!.owner,
      partitions: existing.length,
      openFindings: ofTopic.length,
      groups: [...groups.keys()].sort().map((name) => ({
        ...summariseGroup(groups.get(name)!, ofTopic),
        unacknowledged: doubtsIn(current.get(name)?.flatMap(({ ranges }) => ranges) ?? []),
      })),
    };
  });
}

function byGroup(partitions: readonly PartitionView[]): Map<string, GroupView[]> {
  return Map.groupBy(
    partitions.flatMap(({ groups }) => groups),
    ({ group }) => group,
  );
}

function summariseGroup(
  views: readonly GroupView[],
  open: readonly Finding[],
): Omit<GroupSummary, 'unacknowledged'> {
  const { group, required } = views[0]!;
  const offsets = noOffsets();
  let unverifiableRanges = 0;
  for (const { ranges } of views) {
    for (const range of ranges) {
      offsets[categoryOf(range)] += range.end - range.begin;
      if (range.verdict === 'unverifiable') unverifiableRanges++;
    }
  }
  return {
    group,
    required,
    verdict: CATEGORIES.findLast((name) => offsets[name] > 0) ?? 'complete',
    offsets,
    withheld: views.reduce((sum, { withheld }) => sum + withheld, 0),
    unverifiableRanges,
    stalledPartitions: views.filter(({ stalled }) => stalled).length,
    openFindings: open.filter((each) => each.group === null || each.group === group).length,
  };
}
