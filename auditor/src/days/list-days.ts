/** Answers a question about a period from the stored days. */
import { noOffsets } from '../view/categories.ts';
import type { DayList, TopicDay } from './schemas.ts';
import type { DayStore } from './store.ts';
import { ALL_BUCKETS, bucketOf, type PartitionDay } from './stored.ts';

/** An answer ends with the day that takes it past this many pairs of partition and group. */
const PAIRS_IN_AN_ANSWER = 50_000;

export interface Period {
  from: string;
  to: string;
  topic?: string;
  group?: string;
}

export async function listDays(store: DayStore, period: Period): Promise<DayList> {
  const { from, to, topic, group } = period;
  const buckets = topic === undefined ? ALL_BUCKETS : [bucketOf(topic)];
  const stored = new Set(buckets.flatMap((bucket) => store.days(bucket)));
  const days: TopicDay[] = [];
  let pairs = 0;
  for (const day of [...stored].filter((each) => each >= from && each <= to).sort()) {
    if (pairs >= PAIRS_IN_AN_ANSWER) return { days, next: day };
    for (const bucket of buckets) {
      const partitions = ((await store.read(day, bucket)) ?? [])
        .filter((each) => topic === undefined || each.topic === topic)
        .filter(({ audited, begin, end }) => audited === day || begin < end);
      for (const ofTopic of Map.groupBy(partitions, (each) => each.topic).values()) {
        const entry = summariseDay(day, ofTopic, group);
        if (group !== undefined && entry.groups.length === 0) continue;
        days.push(entry);
        pairs += ofTopic.length * Math.max(1, entry.groups.length);
      }
    }
    days.sort((a, b) => compare(a.day, b.day) || compare(a.topic, b.topic));
  }
  return { days };
}

function summariseDay(
  day: string,
  entries: PartitionDay[],
  onlyGroup: string | undefined,
): TopicDay {
  const { topic, policy, owner } = entries.at(-1)!;
  const partitions = entries.toSorted((a, b) => a.partition - b.partition);
  const groups = new Map<string, TopicDay['groups'][number]>();
  partitions.forEach((partition, index) => {
    for (const { group, required, committed, withheld, ranges } of partition.groups) {
      if (onlyGroup !== undefined && group !== onlyGroup) continue;
      const counts = groups.get(group) ?? {
        group,
        required,
        offsets: { ...noOffsets(), unrecorded: 0 },
        withheld: 0,
        committed: partitions.map(() => null),
      };
      for (const [begin, end, category] of ranges) counts.offsets[category] += end - begin;
      counts.withheld += withheld;
      counts.committed[index] = committed;
      groups.set(group, counts);
    }
  });
  return {
    day,
    topic,
    policy,
    owner,
    partitions: partitions.map(({ topicId, partition, begin, end, first }) => {
      return { topicId, partition, begin, end, first };
    }),
    groups: [...groups.values()].sort((a, b) => compare(a.group, b.group)),
  };
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
