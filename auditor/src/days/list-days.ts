/** Lists the stored days of a period, with each group's verdicts summed by topic. */
import { noOffsets, type DayList, type TopicDay } from '@kafka-gatekeeper/ledger/view';
import type { DayReader } from './store.ts';
import { ALL_BUCKETS, bucketsOf, type PartitionDay } from '@kafka-gatekeeper/stored';

/** A page of results ends with the day that brings it to this many (partition, group) pairs. */
const PAIRS_IN_AN_ANSWER = 50_000;

export interface Period {
  from: string;
  to: string;
  topic?: string;
  group?: string;
}

export async function listDays(store: DayReader, period: Period): Promise<DayList> {
  const { from, to, topic, group } = period;
  const stored = new Set(ALL_BUCKETS.flatMap((bucket) => store.days(bucket)));
  const list: DayList = { days: [], damaged: [] };
  let pairs = 0;
  for (const day of [...stored].filter((each) => each >= from && each <= to).sort()) {
    if (pairs >= PAIRS_IN_AN_ANSWER) return { ...list, next: day };
    const { partitions, damaged } = await readDay(store, day, topic);
    if (damaged) list.damaged.push(day);
    const shown = partitions.filter(({ audited, begin, end }) => audited === day || begin < end);
    const byTopic = Map.groupBy(shown, (each) => each.topic);
    for (const name of [...byTopic.keys()].sort()) {
      const entry = summariseDay(day, byTopic.get(name)!, group);
      if (group !== undefined && entry.groups.length === 0) continue;
      list.days.push(entry);
      pairs += entry.partitions.length * Math.max(1, entry.groups.length);
    }
  }
  return list;
}

export async function readDay(
  store: DayReader,
  day: string,
  topic: string | undefined,
): Promise<{ partitions: PartitionDay[]; damaged: boolean }> {
  const found: PartitionDay[][] = [];
  let damaged = false;
  // A year has thousands of records, so those that are sure to be needed are fetched side by side.
  const needed = topic === undefined ? ALL_BUCKETS : [];
  const fetched = await Promise.all(needed.map((bucket) => store.read(day, bucket)));
  for (const bucket of topic === undefined ? ALL_BUCKETS : bucketsOf(topic)) {
    const record = topic === undefined ? fetched[bucket] : await store.read(day, bucket);
    if (!record && store.has(day, bucket)) {
      damaged = true;
      continue;
    }
    const wanted = (record ?? []).filter((each) => topic === undefined || each.topic === topic);
    if (topic !== undefined && wanted.length === 0) break;
    found.push(wanted);
  }
  return { partitions: found.flat(), damaged };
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
    groups: [...groups.keys()].sort().map((name) => groups.get(name)!),
  };
}
