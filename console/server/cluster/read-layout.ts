/** Asks Kafka for brokers, partitions, sizes and reassignments. Only Metadata has to succeed. */
import {
  brokerStorage,
  ongoingReassignments,
  registeredBrokers,
  type BrokerStorage,
  type KafkaClient,
} from '@kafka-gatekeeper/kafka';
import type { BrokerResponses } from './layout.ts';

export async function queryBrokers(
  kafka: KafkaClient,
  seenBefore: BrokerResponses['known'],
): Promise<BrokerResponses> {
  const metadata = await kafka.metadata();
  const storage = new Map<number, BrokerStorage>();
  const [reassignments, registered] = await Promise.all([
    ongoingReassignments(kafka).catch(() => new Map()),
    registeredBrokers(kafka).catch(() => []),
    Promise.allSettled(
      metadata.brokers.map(async ({ nodeId }) =>
        storage.set(nodeId, await brokerStorage(kafka, nodeId)),
      ),
    ),
  ]);
  return { metadata, known: [...registered, ...seenBefore], storage, reassignments };
}
