/** What the metadata leaves out: brokers that are down, disk usage, and replicas that are moving. */
import {
  DescribeCluster,
  DescribeLogDirs,
  KafkaError,
  ListPartitionReassignments,
} from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import { formatAddress } from '../options.ts';
import { partitionKey } from '../partition-id.ts';

export interface RegisteredBroker {
  id: number;
  address: string;
  rack: string | null;
}

export interface BrokerStorage {
  /** The bytes of each replica on the broker, by `partitionKey`. */
  sizes: Map<string, number>;
  /** Null if the broker does not know the size of one of its log directories. */
  diskBytes: number | null;
  freeBytes: number | null;
}

export interface OngoingReassignment {
  replicas: number[];
  adding: number[];
  removing: number[];
}

/** Lists all brokers, including those that are down. Throws before Kafka 4.0, which cannot. */
export async function registeredBrokers(kafka: KafkaClient): Promise<RegisteredBroker[]> {
  const request = { includeFencedBrokers: true };
  const { brokers } = await kafka.request(DescribeCluster, request, { minVersion: 2 });
  return brokers.map((each) => ({
    id: each.brokerId,
    address: formatAddress(each),
    rack: each.rack,
  }));
}

export async function brokerStorage(kafka: KafkaClient, nodeId: number): Promise<BrokerStorage> {
  const { errorCode, results } = await kafka.request(DescribeLogDirs, { topics: null }, { nodeId });
  if (errorCode !== 0 || results.length === 0) throw new KafkaError(errorCode, 'reading sizes');
  const sizes = new Map<string, number>();
  for (const { name: topic, partitions } of results.flatMap(({ topics }) => topics)) {
    for (const { partitionIndex: partition, partitionSize, isFutureKey } of partitions) {
      // A future replica is a second copy that is moving to another disk of the same broker.
      if (!isFutureKey) sizes.set(partitionKey({ topic, partition }), Number(partitionSize));
    }
  }
  const total = (field: 'totalBytes' | 'usableBytes'): number | null => {
    if (results.some((directory) => directory[field] < 0)) return null;
    return results.reduce((sum, directory) => sum + Number(directory[field]), 0);
  };
  return { sizes, diskBytes: total('totalBytes'), freeBytes: total('usableBytes') };
}

/** The partitions whose replicas are being reassigned, by `partitionKey`. */
export async function ongoingReassignments(
  kafka: KafkaClient,
): Promise<Map<string, OngoingReassignment>> {
  const response = await kafka.request(ListPartitionReassignments, { topics: null });
  if (response.errorCode !== 0)
    throw new KafkaError(response.errorCode, 'listing moves', response.errorMessage);
  const ongoing = new Map<string, OngoingReassignment>();
  for (const { name: topic, partitions } of response.topics) {
    for (const { partitionIndex, replicas, addingReplicas, removingReplicas } of partitions) {
      const key = partitionKey({ topic, partition: partitionIndex });
      ongoing.set(key, { replicas, adding: addingReplicas, removing: removingReplicas });
    }
  }
  return ongoing;
}
