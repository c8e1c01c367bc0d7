import { topicMatches } from '@kafka-gatekeeper/crds';
import { KafkaClient, type ConnectionOptions } from '@kafka-gatekeeper/wire';
import { LogSnapshot } from './snapshot.ts';

export interface ReleaseOptions {
  readonly upstream: ConnectionOptions;
  readonly topicPrefix: string;
  readonly topic: string;
}

/** Ends the withholding on a topic. Returns false if it had ended before. */
export async function release({ upstream, topicPrefix, topic }: ReleaseOptions): Promise<boolean> {
  const kafka = new KafkaClient(upstream);
  try {
    const log = await LogSnapshot.read(kafka, topicPrefix);
    const [rule] = await log.rulesInForce(
      ({ action, topics }) =>
        action === 'Quarantine' && topics.some((pattern) => topicMatches(pattern, topic)),
    );
    if (rule) {
      throw new Error(
        `${rule.name} still quarantines ${topic}, in the proxy on ${rule.host}: change or delete that rule first`,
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
