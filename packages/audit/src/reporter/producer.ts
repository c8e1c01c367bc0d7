import type {
  Kafka,
  Message,
  Producer,
  ProducerBatch,
  ProducerConfig,
  RecordMetadata,
} from 'kafkajs';
import { digestContent } from '../content.ts';
import { DEFAULT_GRID } from '../format.ts';
import type { Recorder } from '../recorder.ts';
import { HashedBatch } from '../summary.ts';
import { defaultPartitioner } from './partitioner.ts';

type Sender = Pick<Producer, 'send' | 'sendBatch'>;

/**
 * Makes a producer that records what it has sent. A Produce response gives only each partition's
 * first offset, so the partitioner is wrapped to remember which messages went to which partition.
 */
export function reportingProducer(
  kafka: Kafka,
  config: ProducerConfig,
  client: string,
  recorder: Recorder,
): Producer {
  const chosen = new WeakMap<Message, number>();
  const choose = (config.createPartitioner ?? defaultPartitioner)();
  const producer = kafka.producer({
    ...config,
    // kafkajs calls the partitioner again on each retry, and must get the same answer.
    createPartitioner: () => (args) => {
      if (!chosen.has(args.message)) chosen.set(args.message, choose(args));
      return chosen.get(args.message)!;
    },
  });

  function record(
    batch: ProducerBatch,
    results: RecordMetadata[],
    conditional: true | undefined,
  ): void {
    for (const { topicName: topic, partition, baseOffset = -1 } of results) {
      const answers = results.filter(
        (result) => result.topicName === topic && result.partition === partition,
      );
      const begin = Number(baseOffset);
      // A partition is not reported if it has no offset, or if a retry on a new leader gave it two
      // results, since the records may then be stored twice.
      if (begin < 0 || answers.length > 1) continue;
      const own = (batch.topicMessages ?? [])
        .flatMap((entry) => (entry.topic === topic ? entry.messages : []))
        .filter((message) => chosen.get(message) === partition);
      recorder.cover(
        { tier: 'producer', topic, partition, client, conditional },
        { begin, end: begin + own.length, batch: new HashedBatch(digestContent(own), begin) },
        DEFAULT_GRID,
      );
    }
  }

  function reporting(sender: Sender, conditional?: true): Sender {
    const sendBatch: Sender['sendBatch'] = async (given) => {
      // The messages are copied, since an application may pass one message object twice.
      const topicMessages = given.topicMessages?.map(({ topic, messages }) => {
        return { topic, messages: messages?.map((message) => ({ ...message })) };
      });
      const batch = { ...given, topicMessages };
      const results = await sender.sendBatch(batch);
      record(batch, results, conditional);
      return results;
    };
    return {
      sendBatch,
      send: ({ topic, messages, ...rest }) =>
        sendBatch({ ...rest, topicMessages: [{ topic, messages }] }),
    };
  }

  return {
    ...producer,
    ...reporting(producer),
    async transaction() {
      const transaction = await producer.transaction();
      return { ...transaction, ...reporting(transaction, true) };
    },
  };
}
