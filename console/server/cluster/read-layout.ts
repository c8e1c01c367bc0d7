/** Reads the cluster's layout. Only the Metadata request must succeed, and the others may fail. */
import { formatAddress, partitionKey, type KafkaClient } from '@kafka-gatekeeper/kafka';
import {
  DescribeCluster,
  DescribeLogDirs,
  KafkaError,
  ListPartitionReassignments,
} from '@kafka-gatekeeper/wire';
import type { BrokerResponses, Reassignments, LogDirSizes } from './layout.ts';

export async function queryBrokers(
  kafka: KafkaClient,
  seenBefore: BrokerResponses['known'],
): Promise<BrokerResponses> {
  const metadata = await kafka.metadata();
  const storage = new Map<number, LogDirSizes>();
  const [reassignments, registered] = await Promise.all([
    listReassignments(kafka).catch(() => new Map()),
    registeredBrokers(kafka).catch(() => []),
    Promise.allSettled(
      metadata.brokers.map(async ({ nodeId }) =>
        storage.set(nodeId, await readStorage(kafka, nodeId)),
      ),
    ),
  ]);
  return { metadata, known: [...registered, ...seenBefore], storage, reassignments };
}

export async function listReassignments(kafka: KafkaClient): Promise<Reassignments> {
  const reply = await kafka.request(ListPartitionReassignments, { topics: null });
  if (reply.errorCode !== 0)
    throw new KafkaError(reply.errorCode, 'listing moves', reply.errorMessage);
  return new Map(
    reply.topics.flatMap(({ name: topic, partitions }) =>
      partitions.map(
        ({ partitionIndex: partition, replicas, addingReplicas, removingReplicas }) => [
          partitionKey({ topic, partition }),
          { replicas, adding: addingReplicas, removing: removingReplicas },
        ],
      ),
    ),
  );
}

/** From Kafka 4.0, DescribeCluster also gives the rack and address of brokers that are down. */
async function registeredBrokers(kafka: KafkaClient): Promise<BrokerResponses['known']> {
  const request = { includeFencedBrokers: true };
  const { brokers } = await kafka.request(DescribeCluster, request, { minVersion: 2 });
  return brokers.map((each) => ({
    id: each.brokerId,
    address: formatAddress(each),
    rack: each.rack,
  }));
}

async function readStorage(kafka: KafkaClient, nodeId: number): Promise<LogDirSizes> {
  const { errorCode, results } = await kafka.request(DescribeLogDirs, { topics: null }, { nodeId });
  if (errorCode !== 0 || results.length === 0) throw new KafkaError(errorCode, 'reading sizes');
  const sizes = new Map<string, number>();
  for (const { name: topic, partitions } of results.flatMap(({ topics }) => topics)) {
    for (const { partitionIndex: partition, partitionSize, isFutureKey } of partitions) {
      if (!isFutureKey) sizes.set(partitionKey({ topic, partition }), Number(partitionSize));
    }
  }
  const total = (field: 'totalBytes' | 'usableBytes'): number | null =>
    results.some((directory) => directory[field] < 0)
      ? null
      : results.reduce((sum, directory) => sum + Number(directory[field]), 0);
  return { sizes, diskBytes: total('totalBytes'), freeBytes: total('usableBytes') };
}
