/** Finds the source topics of a run, and what the cluster and the gateway know about each. */
import {
  qualifiedName,
  QUARANTINE_VERSION,
  topicMatches,
  type ProxyRules,
  type QuarantineEntry,
} from '@kafka-gatekeeper/crds';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import {
  describeTopics,
  ErrorCode,
  KafkaClient,
  KafkaError,
  spansOf,
  type ConnectionOptions,
  type Span,
} from '@kafka-gatekeeper/wire';
import { clientIdWithKey } from '../quarantine/replay-client.ts';
import { enforcedRules, withholdingRules } from '../quarantine/rules.ts';
import { LogSnapshot } from '../quarantine/snapshot.ts';
import { addProblem, type ReplaySummary } from './summary.ts';
import type { Source } from './topic-replay.ts';

export interface Scope {
  readonly upstream: ConnectionOptions;
  readonly topicPrefix: string;
  /** Only this dead-letter topic, and the source topics whose rules name it. */
  readonly topic?: string;
  readonly sourceTopic?: string;
}

export function letterTopicsOf(rules: RuleSet, topic: string): string[] {
  return rules.forTopic(topic)?.rules.flatMap(({ spec }) => spec.deadLetter?.topic ?? []) ?? [];
}

export async function findSources(
  kafka: KafkaClient,
  rules: RuleSet,
  scope: Scope,
  summary: ReplaySummary,
): Promise<Source[]> {
  const log = await LogSnapshot.read(kafka, scope.topicPrefix);
  const names = (await topicsInScope(kafka, rules, scope)).filter(
    (name) =>
      log.entryOf(name) ||
      withholdingRules(rules, name).length > 0 ||
      letterTopicsOf(rules, name).length > 0,
  );
  if (names.length === 0) {
    const which = scope.sourceTopic ?? 'a topic of these rules';
    throw new Error(
      `nothing was ever quarantined on ${which}, and no rule gives it a deadLetter.topic`,
    );
  }

  const isMissingFor = (rule: ProxyRules['rules'][number], topic: string): boolean =>
    rule.topics.some((pattern) => topicMatches(pattern, topic)) &&
    !enforcedRules(rules.forTopic(topic)?.rules ?? []).some(({ digest }) => digest === rule.digest);
  const missing = await log.rulesInForce((rule) => names.some((name) => isMissingFor(rule, name)));

  const settings = await describeTopics(kafka, names);
  const sources: Source[] = [];
  for (const { name, topicId, errorCode } of (await kafka.metadata(names)).topics) {
    if (errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION && !scope.sourceTopic) continue;
    if (errorCode !== 0) throw new KafkaError(errorCode, `looking up ${name}`);
    const other = missing.find((rule) => isMissingFor(rule, name!));
    if (other) {
      addProblem(
        summary,
        `Nothing was sent to ${name}: the proxy on ${other.host} enforces ${other.name}, and --rules ` +
          'lacks that rule or has another version of it. Give both the same rules.',
      );
    }
    const described = settings.get(name!);
    const spans = await spansOf(kafka, name!);
    const entry = log.entryOf(name!) ?? entryByRules(rules, name!, topicId, spans);
    const clientId = clientIdWithKey(entry?.replayKey ?? '');
    sources.push({
      name: name!,
      topicId,
      spans,
      compacted: described instanceof Error ? undefined : described?.compacted,
      entry,
      validator: rules.forTopic(name!),
      otherRules: other !== undefined,
      reader: new KafkaClient({ ...scope.upstream, clientId }),
    });
  }
  return sources;
}

async function topicsInScope(kafka: KafkaClient, rules: RuleSet, scope: Scope): Promise<string[]> {
  const patterns = scope.sourceTopic
    ? [scope.sourceTopic]
    : rules.rules.flatMap(({ spec }) => spec.topics);
  const names = new Set(patterns.filter((pattern) => !pattern.endsWith('*')));
  if (patterns.some((pattern) => pattern.endsWith('*'))) {
    for (const { name, isInternal } of (await kafka.metadata()).topics) {
      const isOurs = name?.startsWith(`${scope.topicPrefix}.`);
      if (name && !isInternal && !isOurs && rules.forTopic(name)) names.add(name);
    }
  }
  return [...names].filter(
    (name) => !scope.topic || letterTopicsOf(rules, name).includes(scope.topic),
  );
}

/** Where no proxy has written an entry, only the marks that name the topic's own rules count. */
function entryByRules(
  rules: RuleSet,
  topic: string,
  topicId: string,
  spans: readonly Span[],
): QuarantineEntry | undefined {
  const earlierRules = withholdingRules(rules, topic).map(({ metadata }) =>
    qualifiedName(metadata),
  );
  if (earlierRules.length === 0) return undefined;
  const from = spans.map(({ end }) => end);
  return { version: QUARANTINE_VERSION, topicId, from, earlierRules, replayKey: '' };
}
