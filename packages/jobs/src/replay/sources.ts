/** Finds the source topics to replay, and what the cluster and the gateway know about each. */
import {
  QUARANTINE_VERSION,
  clientIdWithKey,
  type QuarantineEntry,
} from '@kafka-gatekeeper/stored';
import { qualifiedName } from '@kafka-gatekeeper/crds';
import { enforcedRules, withholdingRules, type RuleSet } from '@kafka-gatekeeper/rules';
import {
  describeTopics,
  KafkaClient,
  partitionRanges,
  type ConnectionOptions,
  type PartitionRange,
} from '@kafka-gatekeeper/kafka';
import { ErrorCode, KafkaError } from '@kafka-gatekeeper/wire';
import { checkPrefix } from '../quarantine-log/other-logs.ts';
import { appliesTo, QuarantineLogTable, type RuleInForce } from '../quarantine-log/log-table.ts';
import { topicsMatching } from '@kafka-gatekeeper/kafka/topic-patterns';
import { addProblem, type ReplaySummary } from './summary.ts';
import type { SourceTopic } from './topic-replay.ts';

export interface ReplayScope {
  readonly upstream: ConnectionOptions;
  readonly topicPrefix: string;
  /** Limits the replay to this dead-letter topic, and to the source topics whose rules name it. */
  readonly topic?: string;
  readonly sourceTopic?: string;
}

export function letterTopicsOf(rules: RuleSet, topic: string): string[] {
  return rules.forTopic(topic)?.rules.flatMap(({ spec }) => spec.deadLetter?.topic ?? []) ?? [];
}

export async function findSources(
  kafka: KafkaClient,
  rules: RuleSet,
  scope: ReplayScope,
  summary: ReplaySummary,
  { comparesRules }: { comparesRules: boolean },
): Promise<SourceTopic[]> {
  const log = await QuarantineLogTable.read(kafka, scope.topicPrefix);
  const existing = await existingTopics(kafka, await topicsInScope(kafka, rules, scope));
  const unknown = [...existing.keys()].filter((name) => !log.knows(name));
  await checkPrefix(kafka, scope.topicPrefix, unknown);
  const names = [...existing.keys()].filter(
    (name) =>
      log.entryOf(name) ||
      withholdingRules(rules, name).length > 0 ||
      letterTopicsOf(rules, name).length > 0,
  );
  if (names.length === 0) {
    const which = scope.sourceTopic ?? 'the topics of these rules';
    throw new Error(
      `nothing was quarantined on ${which}, and no rule has a deadLetter.topic there`,
    );
  }

  const missing = comparesRules
    ? await log.rulesInForce((rule) => names.some((name) => lacks(rules, rule, name)))
    : [];
  const settings = await describeTopics(kafka, names);
  const sources: SourceTopic[] = [];
  for (const name of names) {
    const topicId = existing.get(name)!;
    const ranges = await partitionRanges(kafka, name);
    const entry = log.entryOf(name) ?? entryByRules(rules, name, topicId, ranges);
    const described = settings.get(name);
    const other = missing.find((rule) => lacks(rules, rule, name));
    const source: SourceTopic = {
      name,
      topicId,
      ranges,
      compacted: described instanceof Error ? undefined : described?.compacted,
      entry,
      validator: rules.forTopic(name),
      otherRules: other !== undefined,
      reader: new KafkaClient({
        ...scope.upstream,
        clientId: clientIdWithKey(entry?.replayKey ?? ''),
      }),
    };
    if (other) addProblem(summary, describeOtherRule(name, other));
    const refuses = source.compacted || source.validator?.strictestAction === 'Reject';
    if (refuses && letterTopicsOf(rules, name).length === 0) {
      summary.notes.push(
        `Bad records of ${name} are refused, and only a deadLetter.topic would keep them.`,
      );
    }
    sources.push(source);
  }
  return sources;
}

/** Whether a rule that a proxy enforces on the topic is missing from `rules`, or differs there. */
function lacks(rules: RuleSet, inForce: RuleInForce, topic: string): boolean {
  if (!appliesTo(inForce, topic)) return false;
  const given = enforcedRules(rules.forTopic(topic)?.rules ?? []);
  return !given.some(({ digest }) => digest === inForce.digest);
}

function describeOtherRule(topic: string, { host, name }: RuleInForce): string {
  return (
    `Nothing was sent to ${topic}: the proxy on ${host} enforces ${name}, and --rules ` +
    'lacks that rule or has another version of it or of its lists. Give both the same rules.'
  );
}

async function topicsInScope(
  kafka: KafkaClient,
  rules: RuleSet,
  scope: ReplayScope,
): Promise<string[]> {
  const patterns = scope.sourceTopic
    ? [scope.sourceTopic]
    : rules.rules.flatMap(({ spec }) => spec.topics);
  const names = await topicsMatching(kafka, patterns, scope.topicPrefix);
  return names.filter((name) => !scope.topic || letterTopicsOf(rules, name).includes(scope.topic));
}

/** The ids of the topics that exist, by name. Throws if none of the topics exists. */
async function existingTopics(kafka: KafkaClient, names: string[]): Promise<Map<string, string>> {
  if (names.length === 0)
    throw new Error('the cluster has no topic that these rules and flags select');
  const ids = new Map<string, string>();
  for (const { name, topicId, errorCode } of (await kafka.metadata(names)).topics) {
    if (errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION) continue;
    if (errorCode !== 0) throw new KafkaError(errorCode, `looking up ${name}`);
    ids.set(name!, topicId);
  }
  if (ids.size === 0) throw new Error(`the cluster has no topic named ${names.join(' or ')}`);
  return ids;
}

/**
 * Makes up an entry for a topic that has none in the quarantine log. Under it, an existing record
 * counts as withheld only if its mark names one of the topic's withholding rules.
 */
function entryByRules(
  rules: RuleSet,
  topic: string,
  topicId: string,
  ranges: readonly PartitionRange[],
): QuarantineEntry | undefined {
  const earlierRules = withholdingRules(rules, topic).map(({ metadata }) =>
    qualifiedName(metadata),
  );
  if (earlierRules.length === 0) return undefined;
  const from = ranges.map(({ end }) => end);
  return { version: QUARANTINE_VERSION, topicId, from, earlierRules, replayKey: '' };
}
