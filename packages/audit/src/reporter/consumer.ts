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
  /** Within one assignment nobody else reads a partition, so a jump is this consumer's own. */
  const next = new Map<string, number>();
  consumer.on(consumer.events.GROUP_JOIN, () => next.clear());

  /** Hashes now, before a handler can change the message. Reports when the result is called. */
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
          const waiting = messages.map((it) => ({
            offset: Number(it.offset),
            report: prepare(topic, partition, it),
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
