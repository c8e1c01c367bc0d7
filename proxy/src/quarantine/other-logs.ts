/**
 * Under a wrong --topic-prefix, a command sees no running proxy and no earlier replay. So where its
 * own log says nothing of a topic, it looks at the logs of the other gateways.
 */
import { ENTRY_KEY, PROXY_KEY, quarantineTopic } from '@kafka-gatekeeper/stored';
import { hasCode, readRanges, partitionRanges, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import { LogSnapshot } from './snapshot.ts';

const SUFFIX = quarantineTopic('').name;

/** Throws if one of the topics, which the log of `topicPrefix` does not know, is another gateway's. */
export async function checkPrefix(
  kafka: KafkaClient,
  topicPrefix: string,
  topics: readonly string[],
): Promise<void> {
  if (topics.length === 0) return;
  for (const { name, partitions } of (await kafka.metadata()).topics) {
    if (!name?.endsWith(SUFFIX) || partitions.length !== 1) continue;
    const prefix = name.slice(0, -SUFFIX.length);
    if (prefix === topicPrefix || !(await isQuarantineLog(kafka, name))) continue;
    const log = await LogSnapshot.read(kafka, prefix);
    const topic = topics.find((each) => log.knows(each));
    if (topic === undefined) continue;
    throw new Error(
      `the gateway of ${topic} does not have the topic prefix ${topicPrefix}: pass --topic-prefix ${prefix}`,
    );
  }
}

/** A user's own topic may have such a name, and may be far too large to read. */
async function isQuarantineLog(kafka: KafkaClient, name: string): Promise<boolean> {
  try {
    for await (const [first] of readRanges(kafka, await partitionRanges(kafka, name), {
      maxBytes: 1,
      uncommitted: true,
    })) {
      return [ENTRY_KEY, PROXY_KEY].some((start) => String(first?.key).startsWith(start));
    }
    return false;
  } catch (error) {
    const hidden = [ErrorCode.TOPIC_AUTHORIZATION_FAILED, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION];
    if (hidden.some((code) => hasCode(error, code))) return false;
    throw error;
  }
}
