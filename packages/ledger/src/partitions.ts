/** A ledger's partitions. A deleted topic's name can be used again, so one name may have several. */
import { reportKey } from '@kafka-gatekeeper/audit';
import { newPartition } from './create.ts';
import { addGap, addProxyGap, type GapSpan } from './gaps.ts';
import type { Now } from './order.ts';
import { isRequired } from './policy.ts';
import { hasOpenDoubt, hasOpenFinding } from './round/findings.ts';
import type { Partition } from './state.ts';

/** A partition is kept this long after its topic or policy is deleted, in case either comes back. */
const GRACE_MS = 600_000;
/** Kafka's zero UUID, which stands for no topic id. */
const NO_TOPIC_ID = 'AAAAAAAAAAAAAAAAAAAAAA';

interface PartitionName {
  topic: string;
  partition: number;
  topic_id?: string;
}

export class Partitions {
  /** The gaps that are not final yet, kept so that a newly seen partition can be given them. */
  recentGaps: GapSpan[];
  readonly #byName = new Map<string, Partition[]>();

  constructor(recentGaps: GapSpan[]) {
    this.recentGaps = recentGaps;
  }

  *all(): Generator<Partition> {
    for (const named of this.#byName.values()) yield* named;
  }

  named(topic: string, partition: number): readonly Partition[] {
    return this.#byName.get(reportKey(topic, partition)) ?? [];
  }

  current(topic: string, partition: number): Partition | undefined {
    return this.named(topic, partition).find(
      ({ state }) => state !== 'deleted' && state !== 'unconfirmed',
    );
  }

  add(added: Partition): void {
    const { topic, partition } = added;
    this.#byName.set(reportKey(topic, partition), this.named(topic, partition).concat([added]));
  }

  /** The partition that a report is about. A report with no topic id is about the current topic. */
  findOrAdd(name: PartitionName, now: Now): Partition {
    const partition = this.#find(name) ?? this.#addNew(name, now);
    partition.topicId ||= name.topic_id ?? '';
    if (partition.state === 'unconfirmed') partition.seenMs = now.clock;
    return partition;
  }

  /**
   * Whether an application's report, which has no topic id, may be about a topic of the same name
   * that has only just been deleted.
   */
  mayMeanDeletedTopic({ topic, partition }: Partition, now: Now): boolean {
    return this.named(topic, partition).some(({ state, stateAt, groups }) => {
      const wasJustDeleted = state === 'deleted' && stateAt >= now.finalBefore;
      return wasJustDeleted && groups.some(({ application }) => application);
    });
  }

  addGapToAll(span: GapSpan): void {
    this.recentGaps.push(span);
    for (const partition of this.all()) addProxyGap(partition, span);
  }

  forget(now: Now): void {
    this.recentGaps = this.recentGaps.filter(({ at }) => at >= now.finalBefore);
    const isKept = (partition: Partition): boolean => {
      const { state, groups, seenMs } = partition;
      if (state === 'online' || state === 'offline' || now.clock - seenMs <= GRACE_MS) return true;
      const required = groups.filter(({ name }) => isRequired(partition, name));
      return state === 'deleted' && (hasOpenFinding(partition) || required.some(hasOpenDoubt));
    };
    for (const [key, named] of this.#byName) {
      if (named.every(isKept)) continue;
      if (named.some(isKept)) this.#byName.set(key, named.filter(isKept));
      else this.#byName.delete(key);
    }
  }

  #find({ topic, partition, topic_id: id = NO_TOPIC_ID }: PartitionName): Partition | undefined {
    const named = this.named(topic, partition);
    if (id !== NO_TOPIC_ID)
      return named.find(({ topicId }) => topicId === id) ?? named.find(({ topicId }) => !topicId);
    return this.current(topic, partition) ?? named.findLast(({ state }) => state === 'unconfirmed');
  }

  #addNew({ topic, partition }: PartitionName, now: Now): Partition {
    const added = newPartition(topic, partition, now);
    // A topic that takes the name of an audited topic is new, and so are all its groups.
    added.hasAllGroups = this.named(topic, partition).some(({ hasAllGroups }) => hasAllGroups);
    for (const span of this.recentGaps) addGap(added, span);
    this.add(added);
    return added;
  }
}
