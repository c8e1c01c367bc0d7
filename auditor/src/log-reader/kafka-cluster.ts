import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import { ErrorCode, Fetch, KafkaError } from '@kafka-gatekeeper/wire';
import { readBounds, type Led } from './bounds.ts';
import type { Cluster, Fetched, Survey, Surveyed, SurveyScope } from './cluster.ts';
import { readCommitted } from './committed.ts';
import type { Marks } from './marks.ts';

/** A broker returns the first batch whole, however large it is. */
const FETCH_BYTES = { hash: 1 << 20, probe: 32 << 10 };

export class KafkaCluster implements Cluster {
  readonly #kafka: KafkaClient;
  readonly #marks: Marks;
  readonly #onTrouble: (error: unknown) => void;

  /** `onTrouble` hears of a broker that failed while the others answered. */
  constructor(kafka: KafkaClient, marks: Marks, onTrouble: (error: unknown) => void) {
    this.#kafka = kafka;
    this.#marks = marks;
    this.#onTrouble = onTrouble;
  }

  async survey(scope: SurveyScope): Promise<Survey> {
    const { brokers, topics } = await this.#kafka.metadata();
    const partitions: Led[] = [];
    for (const { name: topic, topicId, isInternal, errorCode, partitions: all } of topics) {
      if (topic === null || isInternal || errorCode !== 0) continue;
      for (const { partitionIndex: partition, leaderId, leaderEpoch, isrNodes: inSync } of all) {
        if (!scope.includes(topic, partition)) continue;
        partitions.push({
          topic,
          topicId,
          partition,
          leaderId,
          leaderEpoch,
          inSync,
          committed: [],
        });
      }
    }

    const succeeded = async (work: Promise<void>[]): Promise<boolean> => {
      const failures = (await Promise.allSettled(work)).filter((it) => it.status === 'rejected');
      for (const { reason } of failures) this.#onTrouble(reason);
      return failures.length === 0;
    };
    const asked = partitions.length > 0 ? brokers : [];
    const withMembers = new Set<string>();
    const allGroups = await succeeded(
      asked.map(({ nodeId }) => readCommitted(this.#kafka, nodeId, partitions, withMembers)),
    );
    const byLeader = Map.groupBy(
      partitions.filter(({ leaderId }) => leaderId >= 0),
      (it) => it.leaderId,
    );
    await succeeded([...byLeader].map(([id, led]) => readBounds(this.#kafka, id, led, scope)));

    const listed = new Set(topics.map(({ name }) => name));
    const deleted = await this.#deleted([...scope.expected].filter((name) => !listed.has(name)));
    return { partitions, deleted, allGroups, withMembers };
  }

  /** A topic is also missing from the list when the auditor may not describe it. */
  async #deleted(missing: string[]): Promise<Set<string>> {
    const { topics } = missing.length > 0 ? await this.#kafka.metadata(missing) : { topics: [] };
    const gone = topics.filter(
      ({ errorCode }) => errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
    );
    return new Set(gone.map(({ name }) => name!));
  }

  withheldIn(topic: string): ReturnType<Marks['of']> {
    return this.#marks.of(topic);
  }

  async fetch(from: Surveyed, offset: number, purpose: 'hash' | 'probe'): Promise<Fetched> {
    const { topic, topicId, partition, leaderId, bounds } = from;
    const maxBytes = FETCH_BYTES[purpose];
    const asked = {
      partition,
      currentLeaderEpoch: bounds!.leader_epoch,
      fetchOffset: BigInt(offset),
      partitionMaxBytes: maxBytes,
    };
    const isolationLevel = purpose === 'probe' ? 1 : 0;
    const response = await this.#kafka.request(
      Fetch,
      { maxWaitMs: 0, maxBytes, isolationLevel, topics: [{ topic, topicId, partitions: [asked] }] },
      { nodeId: leaderId },
    );
    const answer = response.responses[0]?.partitions[0];
    const errorCode = response.errorCode || (answer?.errorCode ?? 0);
    if (errorCode !== 0) throw new KafkaError(errorCode, `reading ${topic}-${partition}`);
    return {
      records: answer?.records ?? Buffer.alloc(0),
      aborted: (answer?.abortedTransactions ?? []).map(({ producerId, firstOffset }) => {
        return { producerId: Number(producerId), firstOffset: Number(firstOffset) };
      }),
    };
  }
}
