/**
 * With a wrong --topic-prefix, a command would see no running proxy and no earlier replay. So if
 * its own quarantine log does not mention a topic, the command checks the logs of the other
 * gateways.
 */
import { ENTRY_KEY, PROXY_KEY, quarantineTopic } from '@kafka-gatekeeper/stored';
import { hasCode, readRanges, partitionRanges, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import { QuarantineLogTable } from './log-table.ts';

const SUFFIX = quarantineTopic('').name;

/**
 * Throws if another gateway's quarantine log knows one of the topics. Pass only topics that the log
 * under `topicPrefix` does not know.
 */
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
    const log = await QuarantineLogTable.read(kafka, prefix);
    const topic = topics.find((each) => log.knows(each));
    if (topic === undefined) continue;
    throw new Error(
      `the gateway of ${topic} does not have the topic prefix ${topicPrefix}: pass --topic-prefix ${prefix}`,
    );
  }
}

/**
 * Whether the topic is a quarantine log, judged by the key of its first record. No more is read,
 * because a user's topic may have a similar name and be very large.
 */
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
