/** Sends Kafka's admin requests, and turns Kafka's errors into HTTP errors that name the field. */
import {
  KafkaClient,
  byTopic,
  ongoingReassignments,
  partitionKey,
  type ConnectionOptions,
  type PartitionId,
} from '@kafka-gatekeeper/kafka';
import {
  AlterPartitionReassignments,
  CreatePartitions,
  CreateTopics,
  DescribeConfigs,
  ElectLeaders,
  ErrorCode,
  errorName,
  IncrementalAlterConfigs,
  KafkaError,
  messageOf,
} from '@kafka-gatekeeper/wire';
import { HttpError } from '../http/http-error.ts';
import type { Reassignments } from './layout.ts';
import type { ConfigEntry, ElectionResult, NewTopic } from './schemas.ts';

export interface ConfigResource {
  readonly kind: 'topic' | 'broker';
  readonly name: string;
}

export type ConfigValues = Record<string, string | null>;

interface KafkaResult {
  errorCode: number;
  errorMessage: string | null;
}

const timeoutMs = 20_000;
const RESOURCE_TYPES = { topic: 2, broker: 4 };
/** The `configSource` with which DescribeConfigs marks a setting made on the resource itself. */
const OVERRIDE_SOURCES = { topic: 1, broker: 2 };
const [SET, DELETE] = [0, 1];

const FIELD_BY_ERROR: Record<number, string> = {
  [ErrorCode.INVALID_TOPIC_EXCEPTION]: 'name',
  [ErrorCode.TOPIC_ALREADY_EXISTS]: 'name',
  [ErrorCode.INVALID_PARTITIONS]: 'partitions',
  [ErrorCode.INVALID_REPLICATION_FACTOR]: 'replicationFactor',
  [ErrorCode.INVALID_CONFIG]: 'configs',
};

const STATUS_BY_ERROR: Record<number, HttpError['status']> = {
  [ErrorCode.UNKNOWN_TOPIC_OR_PARTITION]: 404,
  [ErrorCode.TOPIC_ALREADY_EXISTS]: 409,
  [ErrorCode.REQUEST_TIMED_OUT]: 503,
  [ErrorCode.NOT_CONTROLLER]: 503,
};

const RESOURCE_BY_ACL_ERROR: Record<number, string> = {
  [ErrorCode.TOPIC_AUTHORIZATION_FAILED]: 'the topic',
  [ErrorCode.GROUP_AUTHORIZATION_FAILED]: 'the group',
  [ErrorCode.CLUSTER_AUTHORIZATION_FAILED]: 'the cluster',
};

/**
 * Describes a Kafka error. An ACL error is reworded to name the auditor's Kafka user, because
 * "Authorization failed" would seem to be about the person who uses the console.
 */
function reasonOf({ errorCode, errorMessage }: KafkaResult): string {
  const resource = RESOURCE_BY_ACL_ERROR[errorCode];
  if (!resource) return errorMessage || errorName(errorCode);
  return `the auditor's Kafka user lacks an ACL on ${resource} for this (${errorName(errorCode)})`;
}

function throwIfError(result: KafkaResult, field = FIELD_BY_ERROR[result.errorCode]): void {
  const { errorCode } = result;
  if (errorCode === 0) return;
  const faultyField = errorCode in RESOURCE_BY_ACL_ERROR ? undefined : field;
  throw new HttpError(STATUS_BY_ERROR[errorCode] ?? 400, reasonOf(result), faultyField);
}

/** Kafka requires a request about a broker's configuration to go to that broker. */
const brokerFor = ({ kind, name }: ConfigResource): { nodeId?: number } =>
  kind === 'broker' ? { nodeId: Number(name) } : {};

export class ClusterAdmin {
  readonly kafka: KafkaClient;

  constructor(connection: ConnectionOptions) {
    this.kafka = new KafkaClient({ ...connection, connectTimeoutMs: 3000 });
  }

  close(): void {
    this.kafka.close();
  }

  async createTopic({
    name,
    partitions,
    replicationFactor,
    configs,
  }: NewTopic): Promise<Omit<NewTopic, 'configs'>> {
    const entries = Object.entries(configs).map(([key, value]) => ({ name: key, value }));
    const topics = [{ name, numPartitions: partitions, replicationFactor, configs: entries }];
    const result = (await this.#request(CreateTopics, { topics, timeoutMs })).topics[0]!;
    throwIfError(result);
    // Kafka returns -1 for both counts if the auditor may not describe the topic's configuration.
    // The requested counts are then used.
    return {
      name,
      partitions: Math.max(result.numPartitions, partitions),
      replicationFactor: Math.max(result.replicationFactor, replicationFactor),
    };
  }

  async setPartitionCount(name: string, count: number): Promise<void> {
    const topics = [{ name, count, assignments: null }];
    throwIfError(
      (await this.#request(CreatePartitions, { topics, timeoutMs })).results[0]!,
      'partitions',
    );
  }

  async configs(resource: ConfigResource, keys: string[] | null = null): Promise<ConfigEntry[]> {
    const resources = [
      {
        resourceType: RESOURCE_TYPES[resource.kind],
        resourceName: resource.name,
        configurationKeys: keys,
      },
    ];
    const request = { resources, includeDocumentation: keys === null };
    const result = (await this.#request(DescribeConfigs, request, brokerFor(resource))).results[0]!;
    throwIfError(result);
    return result.configs
      .map(({ name, value, readOnly, configSource, documentation }) => {
        return {
          name,
          value,
          readOnly,
          documentation,
          overridden: configSource === OVERRIDE_SOURCES[resource.kind],
        };
      })
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  async configure(resource: ConfigResource, settings: ConfigValues): Promise<void> {
    const configs = Object.entries(settings).map(([name, value]) => {
      return { name, value, configOperation: value === null ? DELETE : SET };
    });
    const resources = [
      { resourceType: RESOURCE_TYPES[resource.kind], resourceName: resource.name, configs },
    ];
    throwIfError(
      (await this.#request(IncrementalAlterConfigs, { resources }, brokerFor(resource)))
        .responses[0]!,
      'configs',
    );
  }

  async electPreferredLeaders(partitions: readonly PartitionId[]): Promise<ElectionResult> {
    const result: ElectionResult = { elected: 0, failed: [] };
    if (partitions.length === 0) return result;
    const topicPartitions = byTopic(partitions).map(([topic, own]) => {
      return { topic, partitions: own.map(({ partition }) => partition) };
    });
    const reply = await this.#request(ElectLeaders, {
      electionType: 0,
      topicPartitions,
      timeoutMs,
    });
    throwIfError({ errorCode: reply.errorCode, errorMessage: null });
    for (const { topic, partitionResult } of reply.replicaElectionResults) {
      for (const each of partitionResult) {
        if (each.errorCode === 0) result.elected++;
        else if (each.errorCode !== ErrorCode.ELECTION_NOT_NEEDED) {
          result.failed.push({ topic, partition: each.partitionId, error: reasonOf(each) });
        }
      }
    }
    return result;
  }

  reassignments(): Promise<Reassignments> {
    return ongoingReassignments(this.kafka).catch(rethrowAsHttpError);
  }

  /**
   * Starts reassignments, or cancels those with `replicas: null`. Returns the keys of the
   * partitions that Kafka accepted, and its reason for the first one that it refused.
   */
  async reassign(
    targets: readonly (PartitionId & { replicas: number[] | null })[],
  ): Promise<{ taken: Set<string>; refusal?: string }> {
    if (targets.length === 0) return { taken: new Set() };

    const topics = byTopic(targets).map(([name, own]) => {
      return {
        name,
        partitions: own.map(({ partition, replicas }) => ({ partitionIndex: partition, replicas })),
      };
    });
    const reply = await this.#request(AlterPartitionReassignments, { topics, timeoutMs });
    throwIfError(reply);
    const results = reply.responses.flatMap(({ name: topic, partitions }) =>
      partitions.map((each) => ({
        ...each,
        key: partitionKey({ topic, partition: each.partitionIndex }),
      })),
    );
    const refused = results.find(
      ({ errorCode }) => errorCode !== 0 && errorCode !== ErrorCode.NO_REASSIGNMENT_IN_PROGRESS,
    );
    return {
      taken: new Set(results.filter(({ errorCode }) => errorCode === 0).map(({ key }) => key)),
      refusal: refused && `${refused.key}: ${reasonOf(refused)}`,
    };
  }

  readonly #request: KafkaClient['request'] = (api, body, options) =>
    this.kafka.request(api, body, options).catch(rethrowAsHttpError);
}

export function rethrowAsHttpError(error: unknown): never {
  if (error instanceof KafkaError && error.code in RESOURCE_BY_ACL_ERROR)
    throwIfError({ errorCode: error.code, errorMessage: null });
  throw new HttpError(503, `cannot reach Kafka: ${messageOf(error)}`);
}
