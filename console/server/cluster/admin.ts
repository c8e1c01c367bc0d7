/** Changes to the cluster. Kafka's own reason for a refusal goes to the caller, with its field. */
import {
  KafkaClient,
  byTopic,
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
import { Refusal } from '../http/refusal.ts';
import type { Reassignments } from './layout.ts';
import { listReassignments } from './read-layout.ts';
import type { ConfigEntry, ElectionResult, NewTopic } from './schemas.ts';

export interface Resource {
  readonly kind: 'topic' | 'broker';
  readonly name: string;
}

export type Settings = Record<string, string | null>;

interface Outcome {
  errorCode: number;
  errorMessage: string | null;
}

const timeoutMs = 20_000;
const RESOURCE_TYPES = { topic: 2, broker: 4 };
/** The source of a setting that was made on the resource itself. */
const OWN_SOURCES = { topic: 1, broker: 2 };
const [SET, DELETE] = [0, 1];

const FIELDS: Record<number, string> = {
  [ErrorCode.INVALID_TOPIC_EXCEPTION]: 'name',
  [ErrorCode.TOPIC_ALREADY_EXISTS]: 'name',
  [ErrorCode.INVALID_PARTITIONS]: 'partitions',
  [ErrorCode.INVALID_REPLICATION_FACTOR]: 'replicationFactor',
  [ErrorCode.INVALID_CONFIG]: 'configs',
};

const STATUSES: Record<number, Refusal['status']> = {
  [ErrorCode.UNKNOWN_TOPIC_OR_PARTITION]: 404,
  [ErrorCode.TOPIC_ALREADY_EXISTS]: 409,
  [ErrorCode.REQUEST_TIMED_OUT]: 503,
  [ErrorCode.NOT_CONTROLLER]: 503,
};

const DENIALS: Record<number, string> = {
  [ErrorCode.TOPIC_AUTHORIZATION_FAILED]: 'the topic',
  [ErrorCode.CLUSTER_AUTHORIZATION_FAILED]: 'the cluster',
};

/** Kafka's "Authorization failed" would read as if it were about the person at the console. */
function reasonOf({ errorCode, errorMessage }: Outcome): string {
  const resource = DENIALS[errorCode];
  if (!resource) return errorMessage || errorName(errorCode);
  return `the auditor's Kafka user lacks an ACL on ${resource} for this (${errorName(errorCode)})`;
}

function check(outcome: Outcome, field = FIELDS[outcome.errorCode]): void {
  const { errorCode } = outcome;
  if (errorCode === 0) return;
  const blamed = errorCode in DENIALS ? undefined : field;
  throw new Refusal(STATUSES[errorCode] ?? 400, reasonOf(outcome), blamed);
}

/** Only a broker itself takes its own settings. */
const target = ({ kind, name }: Resource): { nodeId?: number } =>
  kind === 'broker' ? { nodeId: Number(name) } : {};

export class ClusterAdmin {
  readonly #kafka: KafkaClient;

  constructor(connection: ConnectionOptions) {
    this.#kafka = new KafkaClient({ ...connection, connectTimeoutMs: 3000 });
  }

  close(): void {
    this.#kafka.close();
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
    check(result);
    // Kafka tells the numbers only to a caller that may read the topic's configuration.
    return {
      name,
      partitions: Math.max(result.numPartitions, partitions),
      replicationFactor: Math.max(result.replicationFactor, replicationFactor),
    };
  }

  async setPartitionCount(name: string, count: number): Promise<void> {
    const topics = [{ name, count, assignments: null }];
    check((await this.#request(CreatePartitions, { topics, timeoutMs })).results[0]!, 'partitions');
  }

  async configs(resource: Resource, keys: string[] | null = null): Promise<ConfigEntry[]> {
    const resources = [
      {
        resourceType: RESOURCE_TYPES[resource.kind],
        resourceName: resource.name,
        configurationKeys: keys,
      },
    ];
    const request = { resources, includeDocumentation: keys === null };
    const result = (await this.#request(DescribeConfigs, request, target(resource))).results[0]!;
    check(result);
    return result.configs
      .map(({ name, value, readOnly, configSource, documentation }) => {
        return {
          name,
          value,
          readOnly,
          documentation,
          overridden: configSource === OWN_SOURCES[resource.kind],
        };
      })
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  async configure(resource: Resource, settings: Settings): Promise<void> {
    const configs = Object.entries(settings).map(([name, value]) => {
      return { name, value, configOperation: value === null ? DELETE : SET };
    });
    const resources = [
      { resourceType: RESOURCE_TYPES[resource.kind], resourceName: resource.name, configs },
    ];
    check(
      (await this.#request(IncrementalAlterConfigs, { resources }, target(resource))).responses[0]!,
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
    check({ errorCode: reply.errorCode, errorMessage: null });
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
    return listReassignments(this.#kafka).catch(failed);
  }

  /** Null replicas cancel. Returns the keys of those that Kafka took, and why it refused the first other. */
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
    check(reply);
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
    this.#kafka.request(api, body, options).catch(failed);
}

function failed(error: unknown): never {
  if (error instanceof KafkaError && error.code in DENIALS)
    check({ errorCode: error.code, errorMessage: null });
  throw new Refusal(503, `cannot reach Kafka: ${messageOf(error)}`);
}
