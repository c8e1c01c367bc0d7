/** The log reader's view of a real Kafka cluster. */
import {
  committedOffsets,
  fetchBytes,
  listGroups,
  missingTopics,
  partitionKey,
  partitionsIn,
  readLogBounds,
  type FetchedBytes,
  type KafkaClient,
  type PartitionMetadata,
} from '@kafka-gatekeeper/kafka';
import { ErrorCode, KafkaError } from '@kafka-gatekeeper/wire';
import type { Cluster, FetchPurpose, Survey, Surveyed, SurveyScope } from './cluster.ts';
import type { QuarantineMarks } from './quarantine-marks.ts';

/** A probe needs only the first batch, which a broker returns whole however large it is. */
const FETCH_BYTES = { hash: 1 << 20, probe: 32 << 10 };
const RECENT_EPOCHS = 3;
/**
 * The protocol types of groups that consume. Others, such as Kafka Connect's, only share out work.
 */
const CONSUMING_PROTOCOLS = new Set(['', 'consumer', 'streams']);
/** A group that was just deleted, or that the auditor may not describe, is not audited. */
const SKIPPED_GROUP_ERRORS = new Set<number>([
  ErrorCode.GROUP_ID_NOT_FOUND,
  ErrorCode.GROUP_AUTHORIZATION_FAILED,
]);

/** A survey in progress. Each broker's answers are added to it. */
interface Collected {
  /** The surveyed partitions, by `partitionKey`. */
  readonly partitions: Map<string, Surveyed>;
  readonly withMembers: Set<string>;
}

export class ConnectedCluster implements Cluster {
  readonly #kafka: KafkaClient;
  readonly #marks: QuarantineMarks;
  readonly #onTrouble: (error: unknown) => void;

  /** `onTrouble` is told of each broker that fails. The survey goes on with the other brokers. */
  constructor(kafka: KafkaClient, marks: QuarantineMarks, onTrouble: (error: unknown) => void) {
    this.#kafka = kafka;
    this.#marks = marks;
    this.#onTrouble = onTrouble;
  }

  async survey(scope: SurveyScope): Promise<Survey> {
    const metadata = await this.#kafka.metadata();
    const audited = partitionsIn(metadata).filter(
      ({ topic, partition, isInternal }) => !isInternal && scope.includes(topic, partition),
    );
    const collected: Collected = { partitions: new Map(), withMembers: new Set() };
    for (const { topic, topicId, partition, leader } of audited) {
      const surveyed = { topic, topicId, partition, leaderId: leader ?? -1, committed: [] };
      collected.partitions.set(partitionKey(surveyed), surveyed);
    }

    // Commits are read before the bounds, so that a healthy commit never lies past the log's end.
    const coordinators = audited.length > 0 ? metadata.brokers : [];
    const allGroups = await this.#allSucceed(
      coordinators.map(({ nodeId }) => this.#addGroups(collected, nodeId)),
    );
    const online = audited.filter(({ leader }) => leader !== null);
    const byLeader = Map.groupBy(online, ({ leader }) => leader!);
    await this.#allSucceed(
      [...byLeader].map(([nodeId, led]) => this.#addBounds(collected, nodeId, led, scope)),
    );

    const listed = new Set(metadata.topics.map(({ name }) => name));
    const unlisted = [...scope.expected].filter((name) => !listed.has(name));
    return {
      partitions: [...collected.partitions.values()],
      deleted: await missingTopics(this.#kafka, unlisted),
      allGroups,
      withMembers: collected.withMembers,
    };
  }

  withheldIn(topic: string): ReturnType<QuarantineMarks['of']> {
    return this.#marks.of(topic);
  }

  fetch(from: Surveyed, offset: number, purpose: FetchPurpose): Promise<FetchedBytes> {
    return fetchBytes(this.#kafka, from, offset, {
      topicId: from.topicId,
      leaderId: from.leaderId,
      leaderEpoch: from.bounds!.leader_epoch,
      maxBytes: FETCH_BYTES[purpose],
      maxWaitMs: 0,
      uncommitted: purpose === 'hash',
    });
  }

  async #allSucceed(work: Promise<void>[]): Promise<boolean> {
    const failures = (await Promise.allSettled(work)).filter((it) => it.status === 'rejected');
    for (const { reason } of failures) this.#onTrouble(reason);
    return failures.length === 0;
  }

  async #addGroups({ partitions, withMembers }: Collected, nodeId: number): Promise<void> {
    const listed = await listGroups(this.#kafka, nodeId);
    for (const { group, state } of listed) {
      if (state !== 'Empty') withMembers.add(group);
    }
    const consuming = listed
      .filter(({ protocolType }) => CONSUMING_PROTOCOLS.has(protocolType))
      .map(({ group }) => group);
    for await (const [group, offsets] of committedOffsets(this.#kafka, nodeId, consuming)) {
      if (offsets instanceof KafkaError) {
        if (SKIPPED_GROUP_ERRORS.has(offsets.code)) continue;
        throw offsets;
      }
      for (const offset of offsets) {
        partitions.get(partitionKey(offset))?.committed.push([group, offset.committed]);
      }
    }
  }

  async #addBounds(
    { partitions }: Collected,
    nodeId: number,
    led: readonly PartitionMetadata[],
    scope: SurveyScope,
  ): Promise<void> {
    const queries = led.map((each) => ({ ...each, earlierEpochs: earlierEpochs(each, scope) }));
    const found = await readLogBounds(this.#kafka, nodeId, queries);
    for (const each of led) {
      const key = partitionKey(each);
      const bounds = found.get(key);
      if (!bounds) continue;
      partitions.get(key)!.bounds = {
        start: bounds.start,
        high_watermark: bounds.highWatermark,
        end: bounds.end,
        leader_epoch: each.leaderEpoch,
        epoch_ends: bounds.epochEnds,
        leader: nodeId,
        in_sync: each.inSync,
      };
    }
  }
}

/**
 * The earlier leader epochs whose end offsets to ask for: the last one that the ledger knows, and
 * the few just before the current one. Their ends show whether a later leader truncated the log.
 */
function earlierEpochs(partition: PartitionMetadata, scope: SurveyScope): number[] {
  const { leaderEpoch } = partition;
  const known = scope.knownEpoch(partition) ?? 0;
  const epochs = known < leaderEpoch ? [known] : [];
  const firstRecent = Math.max(known + 1, leaderEpoch - RECENT_EPOCHS);
  for (let epoch = firstRecent; epoch < leaderEpoch; epoch++) epochs.push(epoch);
  return epochs;
}
