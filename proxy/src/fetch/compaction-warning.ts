import { topicMatches } from '@kafka-gatekeeper/crds';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import { DescribeConfigs, messageOf, type KafkaClient } from '@kafka-gatekeeper/wire';
import type { Logger } from '@kafka-gatekeeper/service';

const TOPIC_RESOURCE = 2;

/** A quarantined record is stored, so compaction still lets it replace its key's last good value. */
export async function warnOfCompaction(
  kafka: KafkaClient,
  rules: RuleSet,
  log: Logger,
): Promise<void> {
  const patterns = rules.rules.flatMap(({ spec }) =>
    spec.action === 'Quarantine' ? spec.topics : [],
  );
  if (patterns.length === 0) return;
  try {
    const resources = (await kafka.metadata()).topics
      .filter(({ name }) => patterns.some((pattern) => topicMatches(pattern, name ?? '')))
      .map(({ name }) => ({
        resourceType: TOPIC_RESOURCE,
        resourceName: name!,
        configurationKeys: ['cleanup.policy'],
      }));
    const { results } = await kafka.request(DescribeConfigs, { resources });
    for (const { resourceName: topic, configs } of results) {
      if (!configs.some(({ value }) => value?.includes('compact'))) continue;
      log.warn(
        { topic },
        "on a compacted topic, a quarantined record still replaces its key's last good value: use Reject",
      );
    }
  } catch (error) {
    log.warn({ cause: messageOf(error) }, 'cannot tell whether a quarantined topic is compacted');
  }
}
