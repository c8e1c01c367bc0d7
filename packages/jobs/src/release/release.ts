import { KafkaClient, type ConnectionOptions } from '@kafka-gatekeeper/kafka';
import { checkPrefix } from '../quarantine-log/other-logs.ts';
import { appliesTo, QuarantineLogTable } from '../quarantine-log/log-table.ts';
import { findSettled } from './settled.ts';

export interface ReleaseOptions {
  readonly upstream: ConnectionOptions;
  readonly topicPrefix: string;
  readonly topic: string;
  /** Also releases the records that were replayed or discarded. */
  readonly all?: boolean;
}

/**
 * Ends the withholding on a topic. Returns how many of its records stay withheld because they have a
 * fate, or undefined if it had ended before.
 */
export async function release(options: ReleaseOptions): Promise<{ kept: number } | undefined> {
  const { upstream, topicPrefix, topic, all } = options;
  const kafka = new KafkaClient(upstream);
  try {
    const log = await QuarantineLogTable.read(kafka, topicPrefix);
    if (!log.knows(topic)) await checkPrefix(kafka, topicPrefix, [topic]);
    const [rule] = await log.rulesInForce(
      (each) => each.action === 'Quarantine' && appliesTo(each, topic),
    );
    if (rule) {
      throw new Error(
        `${rule.name} still quarantines ${topic}, in the proxy on ${rule.host}: change the action of the rule and of its checks, or delete it, and see that the proxy has loaded the change`,
      );
    }
    const entry = log.entryOf(topic);
    if (entry === undefined) {
      throw new Error(
        `${topicPrefix}.quarantine has no entry for ${topic}: check --topic and --topic-prefix`,
      );
    }
    if (entry.releasedAt !== undefined && !(all && entry.settled)) return undefined;
    const { kept, ...changes } = all
      ? { kept: 0, settled: undefined }
      : await findSettled(options, entry);
    await log.setEntry(topic, { ...entry, ...changes, releasedAt: Date.now() });
    return { kept };
  } finally {
    kafka.close();
  }
}
