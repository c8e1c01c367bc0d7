import { decodeResponse, encodeRequest, Fetch, splitBatches } from '@kafka-gatekeeper/wire';
import { Connection } from './connection.ts';
import type { Target } from './connection.ts';
import { PARTITIONS } from './produce.ts';
import type { Load, LoadTotals } from './produce.ts';

/** From v16 on, a response can name a broker, so the proxy must collect and decode every one. */
const VERSION = 17;

function fetchRequest(
  topicId: string,
  partition: number,
  offset: number,
  maxBytes: number,
): Buffer {
  const partitions = [{ partition, fetchOffset: BigInt(offset), partitionMaxBytes: maxBytes }];
  const body = { maxWaitMs: 0, minBytes: 0, topics: [{ topicId, partitions }] };
  return encodeRequest(Fetch, { version: VERSION, correlationId: 0, clientId: 'bench' }, body);
}

/** One consumer for each partition of a filled topic. Each starts again when it reaches the end. */
export function fetchLoad(topic: string, topicId: string, maxBytes: number): Load {
  async function consume(
    target: Target,
    partition: number,
    until: number,
    done: LoadTotals,
  ): Promise<void> {
    using connection = await Connection.open(target);
    for (let offset = 0; performance.now() < until;) {
      const response = await connection.request(fetchRequest(topicId, partition, offset, maxBytes));
      const fetched = decodeResponse(Fetch, VERSION, response).responses[0]!.partitions[0]!;
      if (fetched.errorCode !== 0)
        throw new Error(`a fetch from ${topic} got code ${fetched.errorCode}`);
      for (const batch of splitBatches(fetched.records!).batches) {
        done.records += batch.count;
        done.bytes += batch.payload.length;
        offset = (batch.lastOffset + 1) % Number(fetched.highWatermark);
      }
    }
  }

  return {
    topic,
    async run(target, seconds) {
      const done = { records: 0, bytes: 0, violations: 0 };
      const until = performance.now() + seconds * 1000;
      await Promise.all(
        Array.from({ length: PARTITIONS }, (_, index) => consume(target, index, until, done)),
      );
      return done;
    },
  };
}
