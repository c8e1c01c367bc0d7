import type { Consumer, ConsumerConfig, ConsumerRunConfig, Kafka, KafkaMessage } from 'kafkajs';
import { digestContent } from '../content.ts';
import { DEFAULT_GRID, reportKey } from '../format.ts';
import type { Recorder } from '../recorder.ts';
import { HashedBatch } from '../summary.ts';

export function reportingConsumer(
  kafka: Kafka,
  config: ConsumerConfig,
  client: string,
  recorder: Recorder,
): Consumer {
  const consumer = kafka.consumer(config);
  /**
   * The offset that each partition's next message is expected at. It is cleared at a rebalance, so
   * that offsets which another member read are not reported as a jump by this consumer.
   */
  const next = new Map<string, number>();
  consumer.on(consumer.events.GROUP_JOIN, () => next.clear());

  /**
   * Hashes the message before a handler can change it. The returned function reports the message.
   */
  function prepare(topic: string, partition: number, message: KafkaMessage): () => void {
    const digests = digestContent([message]);
    const begin = Number(message.offset);
    return () => {
      const key = reportKey(topic, partition);
      const skippedFrom = (next.get(key) ?? begin) < begin ? next.get(key) : undefined;
      next.set(key, begin + 1);
      recorder.cover(
        { tier: 'consumer', topic, partition, client, group: config.groupId },
        { begin, end: begin + 1, batch: new HashedBatch(digests, begin), skippedFrom },
        DEFAULT_GRID,
      );
    };
  }

  function reporting(run: ConsumerRunConfig): ConsumerRunConfig {
    const { eachMessage, eachBatch, eachBatchAutoResolve = true } = run;
    return {
      ...run,
      eachMessage:
        eachMessage &&
        (async (payload) => {
          const report = prepare(payload.topic, payload.partition, payload.message);
          await eachMessage(payload);
          report();
        }),
      eachBatch:
        eachBatch &&
        (async (payload) => {
          const { topic, partition, messages } = payload.batch;
          const waiting = messages.map((message) => ({
            offset: Number(message.offset),
            report: prepare(topic, partition, message),
          }));
          let done = 0;
          const reportThrough = (offset: number): void => {
            while (done < waiting.length && waiting[done]!.offset <= offset)
              waiting[done++]!.report();
          };
          await eachBatch({
            ...payload,
            resolveOffset(offset) {
              payload.resolveOffset(offset);
              reportThrough(Number(offset));
            },
          });
          if (eachBatchAutoResolve) reportThrough(Infinity);
        }),
    };
  }

  return { ...consumer, run: (run = {}) => consumer.run(reporting(run)) };
}
