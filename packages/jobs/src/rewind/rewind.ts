/** Sets a stopped group's committed offset back to the start of a finding. */
import { encodeReport, reportTopic, ReportSequencer, type Fact } from '@kafka-gatekeeper/audit';
import {
  committedOffsets,
  groupMembers,
  hasCode,
  leadersOf,
  listGroups,
  offsetOf,
  TopicWriter,
  type KafkaClient,
} from '@kafka-gatekeeper/kafka';
import type { Finding, JudgedRange } from '@kafka-gatekeeper/ledger/view';
import { ErrorCode, KafkaError, OffsetCommit, ZERO_UUID } from '@kafka-gatekeeper/wire';
import { groupToRewind, planRewind, RewindRefused, type RewindPlan } from './plan.ts';

/** The client id under which the audit shows a rewind. */
const REWIND_CLIENT = 'kafka-gatekeeper-rewind';

export async function previewRewind(
  kafka: KafkaClient,
  finding: Finding,
  verdicts: readonly JudgedRange[],
): Promise<RewindPlan> {
  const group = groupToRewind(finding);
  await requireSameTopic(kafka, finding);
  const nodeId = await kafka.coordinator(group);
  const listed = (await listGroups(kafka, nodeId)).find((each) => each.group === group);
  const isRunning = listed !== undefined && listed.state !== 'Empty';
  const members = isRunning ? await groupMembers(kafka, nodeId, listed) : [];
  return planRewind(finding, verdicts, {
    members: members.map(({ clientId }) => clientId),
    logStart: await offsetOf(kafka, finding, 'earliest'),
    // Kafka has no conditional commit, so the offset is read last, just before it is replaced.
    committed: await committedOffset(kafka, nodeId, group, finding),
  });
}

/** Commits the plan's target. Kafka itself refuses this if a member has joined meanwhile. */
export async function commitRewind(kafka: KafkaClient, plan: RewindPlan): Promise<void> {
  const { group, topic, partition, target } = plan;
  const partitions = [{ partitionIndex: partition, committedOffset: BigInt(target) }];
  const request = { groupId: group, topics: [{ name: topic, partitions }] };
  const nodeId = await kafka.coordinator(group);
  const { topics } = await kafka.request(OffsetCommit, request, { nodeId, maxVersion: 9 });
  const { errorCode } = topics[0]!.partitions[0]!;
  if (errorCode === ErrorCode.UNKNOWN_MEMBER_ID || errorCode === ErrorCode.REBALANCE_IN_PROGRESS) {
    throw new RewindRefused(`a consumer has just joined ${JSON.stringify(group)}. Stop it first`);
  }
  if (errorCode !== 0) throw new KafkaError(errorCode, `rewinding ${group}`);
}

/**
 * The report that a proxy would have written for the commit. Without it the ledger sees an offset
 * that moved around the gateway, and must assume that the group has read there too.
 */
function rewindReport({ group, topic, topicId, partition, target }: RewindPlan): Fact<'position'> {
  const commit = { client: REWIND_CLIENT, group, offsets: [target] };
  return { kind: 'position', event: 'reset', topic, topic_id: topicId, partition, ...commit };
}

export async function reportRewind(
  kafka: KafkaClient,
  topicPrefix: string,
  plan: RewindPlan,
): Promise<void> {
  const { name } = reportTopic(topicPrefix);
  const { partitions } = await leadersOf(kafka, name);
  const routed = new ReportSequencer().route([rewindReport(plan)], partitions.length);
  const partition = routed.findIndex((reports) => reports.length > 0);
  await new TopicWriter(kafka, name).write(routed[partition]!.map(encodeReport), partition);
}

async function requireSameTopic(kafka: KafkaClient, { topic, topicId }: Finding): Promise<void> {
  const now = await leadersOf(kafka, topic).catch((error: unknown) => {
    if (!hasCode(error, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)) throw error;
    throw new RewindRefused(`the topic ${topic} has been deleted, and these records with it`);
  });
  if (now.topicId === topicId || now.topicId === ZERO_UUID) return;
  throw new RewindRefused(
    `the topic ${topic} has been deleted and made again, so these offsets now mean other records`,
  );
}

async function committedOffset(
  kafka: KafkaClient,
  nodeId: number,
  group: string,
  { topic, partition }: Finding,
): Promise<number | undefined> {
  const [answer] = await Array.fromAsync(committedOffsets(kafka, nodeId, [group]));
  const [, offsets] = answer!;
  if (offsets instanceof KafkaError) throw offsets;
  return offsets.find((each) => each.topic === topic && each.partition === partition)?.committed;
}
