/** The schemas of the API's brokers, topics and groups. An unknown value is null, never zero. */
import { z } from 'zod';
import { staleness } from '../http/schemas.ts';

const brokerIds = z.array(z.int());
const bytes = z.int().nullable();

export const brokerInfo = z.object({
  id: z.int(),
  address: z.string().nullable(),
  rack: z.string().nullable(),
  online: z.boolean(),
  replicas: z.int(),
  leaders: z.int(),
  outOfSync: z.int().describe('Its replicas that are not in sync.'),
  bytes,
  diskBytes: bytes,
  freeBytes: bytes,
});

export const partitionHealth = z.enum(['healthy', 'moving', 'under-replicated', 'offline']);

export const partitionInfo = z.object({
  topic: z.string(),
  partition: z.int(),
  leader: z.int().nullable(),
  replicas: brokerIds.describe('The first is the preferred leader.'),
  inSync: brokerIds,
  adding: brokerIds.describe('Replicas that a move is adding.'),
  removing: brokerIds,
  bytes: bytes.describe('The size of its largest replica that is in sync.'),
  health: partitionHealth,
});

const healthCounts = z.object({
  partitions: z.int(),
  underReplicated: z.int(),
  offline: z.int(),
  moving: z.int(),
  notOnPreferredLeader: z.int().describe('Where an election would change the leader.'),
});

export const topicInfo = healthCounts.extend({
  name: z.string(),
  internal: z.boolean().describe("One of Kafka's own topics, or of the gateway's."),
  replicationFactor: z.int(),
  bytes: bytes.describe('Without the copies on other replicas.'),
});

export const clusterSummary = staleness.extend({
  clusterId: z.string().nullable(),
  brokers: z.array(brokerInfo),
  topics: z.int(),
  ...healthCounts.shape,
});

export const topicList = staleness.extend({ topics: z.array(topicInfo) });
export const clusterPartitionList = staleness.extend({ partitions: z.array(partitionInfo) });

export const topicDetail = staleness.extend({
  topic: topicInfo,
  partitions: z.array(
    partitionInfo.extend({ startOffset: z.int().nullable(), endOffset: z.int().nullable() }),
  ),
});

export const configEntry = z.object({
  name: z.string(),
  value: z.string().nullable(),
  overridden: z.boolean().describe('Set on the topic, and not inherited.'),
  readOnly: z.boolean(),
  documentation: z.string().nullable(),
});

export const topicConfig = z.object({ configs: z.array(configEntry) });

const groupOffset = z.object({
  topic: z.string(),
  partition: z.int(),
  committed: z.int().nullable().describe('Null if a member has the partition, and no commit yet.'),
  startOffset: z.int().nullable(),
  endOffset: z.int().nullable(),
  lag: z.int().nullable().describe('The offsets that are left to read.'),
  expired: z.int().nullable().describe('Offsets past the committed one that have been deleted.'),
});

const groupSummary = z.object({
  group: z.string(),
  state: z.string(),
  type: z.string(),
  coordinator: z.int(),
  members: z.array(z.object({ clientId: z.string(), host: z.string() })).nullable(),
  topics: z.array(z.string()),
  lag: z.int().nullable().describe('Over the partitions that have a committed offset.'),
  expired: z.int().nullable(),
  uncommitted: z
    .object({ partitions: z.int(), offsets: z.int().nullable() })
    .describe('The assigned partitions that the lag leaves out, and what their logs hold.'),
});

export const groupInfo = groupSummary.extend({ offsets: z.array(groupOffset).nullable() });
export const groupDetail = staleness.extend(groupInfo.shape);

export const groupList = staleness.extend({
  groups: z.array(groupSummary),
  unansweredBrokers: brokerIds.describe('The groups that they coordinate are missing.'),
});

// These limits are loose. Kafka validates the values, so the caller gets the cluster's own reason.
export const newTopic = z.strictObject({
  name: z.string().min(1).max(1000),
  partitions: z.int32().default(-1).describe("-1 takes the cluster's default."),
  replicationFactor: z
    .int()
    .min(-32_768)
    .max(32_767)
    .default(-1)
    .describe("-1 takes the cluster's default."),
  configs: z.record(z.string().max(256), z.string().max(10_000)).default({}),
});

export const configChange = z.strictObject({
  configs: z
    .record(z.string().max(256), z.string().max(10_000).nullable())
    .refine((configs) => Object.keys(configs).length > 0, 'name at least one setting')
    .describe('Null takes a setting back to its default.'),
});

export const electionResult = z.object({
  elected: z.int(),
  failed: z.array(z.object({ topic: z.string(), partition: z.int(), error: z.string() })),
});

export type BrokerInfo = z.infer<typeof brokerInfo>;
export type PartitionInfo = z.infer<typeof partitionInfo>;
export type HealthCounts = z.infer<typeof healthCounts>;
export type TopicInfo = z.infer<typeof topicInfo>;
export type ClusterSummary = z.infer<typeof clusterSummary>;
export type TopicDetail = z.infer<typeof topicDetail>;
export type ConfigEntry = z.infer<typeof configEntry>;
export type GroupOffset = z.infer<typeof groupOffset>;
export type GroupInfo = z.infer<typeof groupInfo>;
export type GroupList = z.infer<typeof groupList>;
export type NewTopic = z.infer<typeof newTopic>;
export type ElectionResult = z.infer<typeof electionResult>;
