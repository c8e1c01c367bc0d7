import { CATEGORIES, categoryOf, noOffsets } from './categories.ts';
import type { Finding, GroupView, PartitionView, TopicSummary } from './schemas.ts';
import { doubtsIn } from './unverifiable.ts';

type GroupSummary = TopicSummary['groups'][number];

/** Sums the partitions into one summary for each topic, with an entry for each consumer group. */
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
    const groups = Map.groupBy(
      histories.flatMap((history) => history.groups),
      ({ group }) => group,
    );
    return {
      topic,
      policy: histories[0]!.policy,
      owner: histories[0]!.owner,
      partitions: histories.filter(({ deleted }) => !deleted).length,
      openFindings: ofTopic.length,
      groups: [...groups.keys()].sort().map((name) => summariseGroup(groups.get(name)!, ofTopic)),
    };
  });
}

function summariseGroup(views: readonly GroupView[], open: readonly Finding[]): GroupSummary {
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
    unacknowledged: unverifiableRanges > 0 ? doubtsIn(views.flatMap(({ ranges }) => ranges)) : [],
    stalledPartitions: views.filter(({ stalled }) => stalled).length,
    openFindings: open.filter((each) => each.group === null || each.group === group).length,
  };
}
