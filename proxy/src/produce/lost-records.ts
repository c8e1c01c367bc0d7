/** A producer with acks=0 never learns that its records were dropped, so the proxy must tell. */
import { Produce, Reader, readRequestHeader, splitBatches } from '@kafka-gatekeeper/wire';
import type { ProduceContext } from './batch-plan.ts';

type Sender = Pick<ProduceContext, 'gateway' | 'client' | 'authorised'>;

export function countLost(
  { gateway, client, authorised }: Sender,
  lost: { topic: string; records: number; cause: string },
): void {
  // A client that the broker has authorised for nothing must not raise the alert.
  if (authorised.size > 0) gateway.metrics.lostRecords.inc(lost.records);
  const fields = { client: client.address, ...lost };
  gateway.log.write('error', fields, 'dropped records that were sent with acks=0');
}

/** Counts all the records of a Produce request. Throws a WireError if it cannot be read. */
export function countLostRequest(sender: Sender, frame: Buffer): void {
  const { version, bodyStart } = readRequestHeader(frame, Produce);
  const { topicData } = Produce.request.read(new Reader(frame, bodyStart), version);
  const { maxBatchRecords } = sender.gateway.limits;
  for (const { name: topic, partitionData } of topicData) {
    let records = 0;
    for (const data of partitionData) {
      const batches = data.records ? splitBatches(data.records, maxBatchRecords).batches : [];
      // Before Kafka 0.11, each message stood where a batch does now.
      for (const batch of batches) records += batch.magic < 2 ? 1 : Math.max(batch.count, 0);
    }
    countLost(sender, { topic, records, cause: 'the connection is closing' });
  }
}
