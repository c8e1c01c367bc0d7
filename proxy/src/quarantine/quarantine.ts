/**
 * Prepares topics for quarantine: learns their settings, and gives each an entry in the quarantine
 * log. Existing topics are prepared ahead of time, and any other topic at its first bad record.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { enforces, type RuleNotice } from '@kafka-gatekeeper/crds';
import { quarantines, type RuleSet } from '@kafka-gatekeeper/rules';
import { waitAtMost, type Logger } from '@kafka-gatekeeper/service';
import { KafkaClient, offsetOf, retrying, type PartitionId } from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { ProxyConfig } from '../config.ts';
import { Announcement } from './announcement.ts';
import { QuarantineLog } from './log.ts';
import {
  COMPACTED,
  logUnavailable,
  noticesOf,
  OBSTACLE_REASONS,
  policyUnknown,
  type Obstacle,
} from './obstacles.ts';
import { SettingsCache } from './settings-cache.ts';
import { namedTopics, topicsMatching } from '@kafka-gatekeeper/kafka/topic-patterns';
import { Withholding } from './withholding.ts';

const PREPARE_ALL_EVERY_MS = 30_000;
/**
 * If a topic's settings are older than this, a batch that needs them waits for a refresh, so that a
 * new cleanup policy soon applies.
 */
const FRESH_MS = 5000;
const FIRST_ANSWER_MS = 5000;
/** How long to wait for the cluster when the proxy can go on without its answer. */
const REFRESH_MS = 1000;
const ENTRIES_AT_ONCE = 50;

export class Quarantine {
  readonly withholding: Withholding;
  readonly settings: SettingsCache;
  readonly #topicPrefix: string;
  readonly #kafka: KafkaClient;
  readonly #log: QuarantineLog;
  readonly #announcement: Announcement;
  readonly #rules: () => RuleSet;
  readonly #logger: Logger;
  /** For each topic, why and when the last attempt to give it a quarantine log entry failed. */
  readonly #entryFailures = new Map<string, { cause: string; at: number }>();
  readonly #logged = new Map<string, Obstacle['reason']>();
  #timer: NodeJS.Timeout | undefined;

  constructor(config: ProxyConfig, rules: () => RuleSet, logger: Logger) {
    this.#topicPrefix = config.topicPrefix;
    // The quarantine has a client of its own, because a write waits for the in-sync replicas and
    // must not delay broker discovery.
    this.#kafka = new KafkaClient(config.upstream);
    this.#log = new QuarantineLog(config, this.#kafka, logger);
    this.#announcement = new Announcement(this.#log);
    this.#rules = rules;
    this.#logger = logger;
    this.withholding = new Withholding(this.#log, this.#kafka, rules);
    this.settings = new SettingsCache(this.#kafka);
  }

  /** Resolves once the existing topics are prepared, or after a few seconds at most. */
  async start(): Promise<void> {
    this.#log.start();
    this.#timer = setInterval(() => void this.prepareAll(), PREPARE_ALL_EVERY_MS);
    await this.#log.until(() => !this.withholding.logIsStale, FIRST_ANSWER_MS);
    await waitAtMost(FIRST_ANSWER_MS, this.prepareAll());
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await waitAtMost(REFRESH_MS, this.#announcement.withdraw());
    this.#log.close();
    this.#kafka.close();
  }

  /** Prepares all the topics that the rules act on. Never rejects. */
  async prepareAll(): Promise<void> {
    const rules = this.#rules();
    const announced = this.#announcement.announce(rules);
    const topics = await this.#enforcedTopics(rules);
    await this.settings.refresh(topics);
    const needEntries = topics.filter(
      (topic) =>
        !this.settings.of(topic)?.missing &&
        (quarantines(rules, topic) || this.withholding.predatesLog(topic)),
    );
    for (let at = 0; at < needEntries.length; at += ENTRIES_AT_ONCE) {
      const some = needEntries.slice(at, at + ENTRIES_AT_ONCE);
      await Promise.all(some.map((topic) => this.#beginWithholding(topic)));
    }
    for (const topic of new Set([...this.settings.topics, ...this.#logged.keys()]))
      this.#logIfNew(topic);
    await announced;
  }

  /** Whether the topic's bad records can be handled now, without waiting for `prepare`. */
  isPrepared(topic: string): boolean {
    const now = performance.now();
    const known = this.settings.of(topic);
    if (known === undefined || known.missing || now - known.askedAt > FRESH_MS) return false;
    if (!this.#mayQuarantine(topic)) return true;
    const markableFrom = this.#log.markableFrom(topic);
    if (markableFrom !== undefined) return markableFrom <= now;
    return now - (this.#entryFailures.get(topic)?.at ?? -Infinity) < FRESH_MS;
  }

  /**
   * Refreshes a topic's settings, and readies it for quarantine if a rule asks for that. It takes
   * seconds at most and never rejects: `obstacle` tells what went wrong.
   */
  async prepare(topic: string): Promise<void> {
    await this.#refreshSettings(topic);
    if (this.#mayQuarantine(topic)) {
      await waitAtMost(2 * FIRST_ANSWER_MS, this.#beginWithholding(topic));
      // A timer may fire a moment early.
      while (this.#leaseLeft(topic) > 0) await delay(Math.ceil(this.#leaseLeft(topic)));
    }
    this.#logIfNew(topic);
  }

  /** Why the topic's bad records cannot be quarantined now, if they cannot. */
  obstacle(topic: string): Obstacle | undefined {
    const markable = this.#log.markableFrom(topic) !== undefined && this.#leaseLeft(topic) <= 0;
    return this.#lastingObstacle(topic) ?? (markable ? undefined : logUnavailable(this.#log.name));
  }

  /** For each topic on which Quarantine acts as Reject, the reason why. */
  #obstacles(): Map<string, Obstacle> {
    const found = new Map<string, Obstacle>();
    for (const topic of this.settings.topics) {
      const obstacle = this.#reportedObstacle(topic);
      if (obstacle) found.set(topic, obstacle);
    }
    return found;
  }

  notices(): RuleNotice[] {
    return noticesOf(this.#rules(), this.#obstacles());
  }

  obstacleCounts(): Record<string, number> {
    const byReason = Map.groupBy(this.#obstacles().values(), ({ reason }) => reason);
    return Object.fromEntries(
      OBSTACLE_REASONS.map((reason) => [reason, byReason.get(reason)?.length ?? 0]),
    );
  }

  /** The partition's high watermark, or undefined if the leader does not answer within a second. */
  async endOffset(partition: PartitionId): Promise<number | undefined> {
    let offset: number | undefined;
    const asked = offsetOf(this.#kafka, partition, 'latest').then((end) => (offset = end));
    await waitAtMost(
      REFRESH_MS,
      asked.catch(() => {}),
    );
    return offset;
  }

  #leaseLeft(topic: string): number {
    return (this.#log.markableFrom(topic) ?? 0) - performance.now();
  }

  #mayQuarantine(topic: string): boolean {
    return (
      quarantines(this.#rules(), topic) && this.settings.of(topic)?.settings?.compacted === false
    );
  }

  /** The obstacle to show in the status. Only an existing topic under a Quarantine rule has one. */
  #reportedObstacle(topic: string): Obstacle | undefined {
    const known = this.settings.of(topic);
    if (known === undefined || known.missing || !quarantines(this.#rules(), topic))
      return undefined;
    return this.#lastingObstacle(topic);
  }

  #lastingObstacle(topic: string): Obstacle | undefined {
    const known = this.settings.of(topic);
    if (known?.settings === undefined) return policyUnknown(known?.failure);
    if (known.settings.compacted) return COMPACTED;
    if (this.#log.markableFrom(topic) !== undefined) return undefined;
    const failure = this.#entryFailures.get(topic);
    return failure && logUnavailable(this.#log.name, failure.cause);
  }

  async #refreshSettings(topic: string): Promise<void> {
    const known = this.settings.of(topic);
    if (known && !known.missing) return waitAtMost(REFRESH_MS, this.settings.refresh([topic]));
    // A topic that was just created may not have reached the broker that is asked.
    const asked = retrying(FIRST_ANSWER_MS, async () => {
      await this.settings.refresh([topic]);
      if (this.settings.of(topic)?.isRetriable) throw new Error(`no settings for ${topic} yet`);
    });
    await waitAtMost(
      FIRST_ANSWER_MS,
      asked.catch(() => {}),
    );
  }

  async #beginWithholding(topic: string): Promise<void> {
    try {
      await this.withholding.begin(topic);
      this.#entryFailures.delete(topic);
    } catch (error) {
      this.#entryFailures.set(topic, { cause: messageOf(error), at: performance.now() });
    }
  }

  #enforcedTopics({ rules }: RuleSet): Promise<string[]> {
    const patterns = rules.flatMap(({ spec }) => (enforces(spec) ? spec.topics : []));
    return topicsMatching(this.#kafka, patterns, this.#topicPrefix).catch(() =>
      namedTopics(patterns),
    );
  }

  /**
   * Warns that Quarantine acts as Reject on a topic: once, and again if the reason changes or
   * recurs.
   */
  #logIfNew(topic: string): void {
    const obstacle = this.#reportedObstacle(topic);
    if (obstacle === undefined) return void this.#logged.delete(topic);
    if (this.#logged.get(topic) === obstacle.reason) return;
    this.#logged.set(topic, obstacle.reason);
    this.#logger.warn({ topic, ...obstacle }, 'Quarantine acts as Reject');
  }
}
