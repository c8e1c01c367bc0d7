/**
 * Only a client that may write to a topic can make the proxy look up a schema or hold a request. The
 * broker alone knows who may, so it is asked first, with a Produce request whose batches are empty.
 */
import {
  decodeResponse,
  encodeRequest,
  ErrorCode,
  Produce,
  type ProduceResponse,
} from '@kafka-gatekeeper/wire';
import type { BatchPlan, ProduceContext } from './batch-plan.ts';
import { PartitionMap } from './partition-map.ts';

export type Partition = Pick<BatchPlan, 'topic' | 'partition'>;

/** A broker checks its ACLs for an empty batch too, and then answers INVALID_RECORD. */
export const NO_RECORDS = Buffer.alloc(0);

/**
 * The errors that a broker can give before it has authorised a write. Any other answer shows that
 * the topic exists, and that the client passed the ACL check.
 */
const BEFORE_AUTHORISATION = new Set<number>([
  ErrorCode.TOPIC_AUTHORIZATION_FAILED,
  ErrorCode.CLUSTER_AUTHORIZATION_FAILED,
  ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
  ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
  ErrorCode.INVALID_TOPIC_EXCEPTION,
]);

export function noteAuthorised({ authorised }: ProduceContext, response: ProduceResponse): void {
  for (const { name, partitionResponses } of response.responses) {
    if (partitionResponses.some(({ errorCode }) => !BEFORE_AUTHORISATION.has(errorCode)))
      authorised.add(name);
  }
}

/** Resolves to false if the connection ends first, which is what a client with no login gets. */
export async function askToAuthorise(
  context: ProduceContext,
  partitions: readonly Partition[],
  timeoutMs: number,
): Promise<boolean> {
  const { connection, header, waits } = context;
  const topicData = [...Map.groupBy(partitions, ({ topic }) => topic)].map(([name, batches]) => ({
    name,
    partitionData: batches.map(({ partition }) => ({ index: partition, records: NO_RECORDS })),
  }));
  const request = encodeRequest(Produce, header, { acks: 1, timeoutMs, topicData });
  const response = await connection.askBroker(request, (frame) =>
    decodeResponse(Produce, header.version, frame),
  );
  if (response === undefined) return false;

  noteAuthorised(context, response);
  const denials = (waits.denials ??= new PartitionMap());
  // A partition that the broker leaves out must not be asked about for ever.
  for (const { topic, partition } of partitions)
    denials.set(topic, partition, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
  for (const { name, partitionResponses } of response.responses) {
    for (const { index, errorCode } of partitionResponses) denials.set(name, index, errorCode);
  }
  return true;
}

/**
 * A denied batch goes to the broker empty. If the topic or the ACL has been created in between, the
 * broker's answer is about that empty batch, so the producer is given the earlier one.
 */
export function repeatDenials(response: ProduceResponse, plans: readonly BatchPlan[]): void {
  const denials = new PartitionMap<number>();
  for (const { topic, partition, denial } of plans) {
    if (denial !== undefined) denials.set(topic, partition, denial);
  }
  for (const { name, partitionResponses } of response.responses) {
    for (const answer of partitionResponses) {
      const denial = denials.get(name, answer.index);
      if (denial === undefined || BEFORE_AUTHORISATION.has(answer.errorCode)) continue;
      answer.errorCode = denial;
      answer.errorMessage = null;
      answer.baseOffset = -1n;
    }
  }
}
