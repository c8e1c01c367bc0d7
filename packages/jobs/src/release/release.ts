import { KafkaClient, type ConnectionOptions } from '@kafka-gatekeeper/kafka';
import { checkPrefix } from '../quarantine-log/other-logs.ts';
import { appliesTo, QuarantineLogTable } from '../quarantine-log/log-table.ts';

export interface ReleaseOptions {
  readonly upstream: ConnectionOptions;
  readonly topicPrefix: string;
  readonly topic: string;
}

/** Ends the withholding on a topic. Returns false if it had ended before. */
export async function release({ upstream, topicPrefix, topic }: ReleaseOptions): Promise<boolean> {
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
    if (entry.releasedAt !== undefined) return false;
    await log.setEntry(topic, { ...entry, releasedAt: Date.now() });
    return true;
  } finally {
    kafka.close();
  }
}
