/**
 * Decides which marked records are withheld from consumers. The quarantine log decides, not the
 * rules, so a record stays withheld after the rule that marked it is gone.
 */
import { randomUUID } from 'node:crypto';
import {
  ENTRY_KEY,
  markCounts,
  QUARANTINE_VERSION,
  type MarkedRecord,
  type QuarantineEntry,
} from '@kafka-gatekeeper/stored';
import { qualifiedName } from '@kafka-gatekeeper/crds';
import { withholdingRules, withholdsAnywhere, type RuleSet } from '@kafka-gatekeeper/rules';
import { lookUpTopic, offsetOf, retrying, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { ErrorCode, KafkaError, Metadata } from '@kafka-gatekeeper/wire';
import { LEASE_MS, type QuarantineLog } from './log.ts';

const TIMEOUT_MS = 5000;

export class Withholding {
  readonly #log: QuarantineLog;
  readonly #kafka: KafkaClient;
  readonly #rules: () => RuleSet;
  /**
   * The rules that this proxy started with. An earlier proxy that had no quarantine log may have
   * marked records under them.
   */
  readonly #rulesAtStart: RuleSet;
  readonly #beginning = new Map<string, Promise<void>>();

  constructor(log: QuarantineLog, kafka: KafkaClient, rules: () => RuleSet) {
    this.#log = log;
    this.#kafka = kafka;
    this.#rules = rules;
    this.#rulesAtStart = rules();
  }

  /**
   * Whether this proxy's copy of the quarantine log is out of date, so that another proxy may be
   * marking a topic that this one does not know of. False if this proxy may not read the log at
   * all.
   */
  get logIsStale(): boolean {
    return !this.#log.isCurrent && !this.#log.denied;
  }

  get anywhere(): boolean {
    return this.#log.withholdsAnywhere || withholdsAnywhere(this.#rules());
  }

  /** Whether any marked record of the topic may be withheld. */
  covers(topic: string): boolean {
    if (this.#log.markableFrom(topic) !== undefined) return true;
    if (this.#log.entryOf(topic)?.settled) return true;
    return this.#withoutEntry(topic) !== undefined;
  }

  counts(topic: string, record: MarkedRecord): boolean {
    const entry = this.#log.entryOf(topic);
    if (entry) return markCounts(entry, record);
    const counted = this.#withoutEntry(topic);
    if (counted === undefined) return false;
    return counted === 'all' || record.rules().some((rule) => counted.includes(rule));
  }

  /**
   * Whether the client is served withheld records. Its key proves that it may read the quarantine
   * log.
   */
  letsThrough(topic: string, replayKey: string | undefined): boolean {
    return Boolean(replayKey) && this.#log.entryOf(topic)?.replayKey === replayKey;
  }

  async waitForCurrentLog(): Promise<void> {
    await this.#log.until(() => !this.logIsStale, LEASE_MS);
    if (this.logIsStale) throw new Error(this.#log.failure ?? `${this.#log.name} does not answer`);
  }

  /** The topic's current id. Undefined if the proxy's own login may not describe the topic. */
  async topicIdOf(topic: string): Promise<string | undefined> {
    const request = { topics: [{ name: topic }], allowAutoTopicCreation: false };
    const { topics } = await this.#kafka.request(Metadata, request, { timeoutMs: TIMEOUT_MS });
    const { errorCode, topicId } = topics[0]!;
    if (errorCode === ErrorCode.TOPIC_AUTHORIZATION_FAILED) return undefined;
    if (errorCode !== 0) throw new KafkaError(errorCode, `looking up ${topic}`);
    return topicId;
  }

  /** Gives the topic an entry in the log, unless it has one. Throws if it cannot. */
  begin(topic: string): Promise<void> {
    if (this.#log.markableFrom(topic) !== undefined) return Promise.resolve();
    let beginning = this.#beginning.get(topic);
    if (beginning === undefined) {
      beginning = this.#writeEntry(topic).finally(() => this.#beginning.delete(topic));
      this.#beginning.set(topic, beginning);
    }
    return beginning;
  }

  /**
   * Whether the topic may hold marks from before the quarantine log existed. Its entry in the log
   * must then keep those records withheld.
   */
  predatesLog(topic: string): boolean {
    return !this.#log.denied && this.#withoutEntry(topic) === 'all';
  }

  /**
   * Which marked records are withheld on a topic that has no entry in the quarantine log: all,
   * those whose mark names one of the returned rules, or none (undefined).
   */
  #withoutEntry(topic: string): 'all' | string[] | undefined {
    if (this.#log.entryOf(topic) || withholdingRules(this.#rules(), topic).length === 0)
      return undefined;
    if (this.#log.denied) return 'all';
    const earlier = withholdingRules(this.#rulesAtStart, topic);
    if (earlier.length === 0) return undefined;
    // If the log already existed, marks may have been mirrored from another cluster. Only the rule
    // that a mark names tells this gateway's marks from those.
    return this.#log.isNew === false
      ? earlier.map(({ metadata }) => qualifiedName(metadata))
      : 'all';
  }

  async #writeEntry(topic: string): Promise<void> {
    const log = this.#log;
    if (log.denied) throw new Error(log.failure);
    // The end offsets are read before the log is checked. If the log still has no entry then, no
    // proxy has marked a record below those offsets. So when two proxies write at once, either
    // entry is right.
    const { topicId, ends } = await retrying(TIMEOUT_MS, () => this.#endOffsets(topic));
    await this.waitForCurrentLog();
    if (log.denied) throw new Error(log.failure);
    const hasEntry = (): boolean => log.markableFrom(topic) !== undefined;
    if (hasEntry()) return;

    const counted = this.#withoutEntry(topic);
    const released = log.entryOf(topic);
    const entry: QuarantineEntry = {
      version: QUARANTINE_VERSION,
      topicId,
      from: counted === 'all' ? [] : ends,
      earlierRules: Array.isArray(counted) ? counted : [],
      replayKey: randomUUID(),
      settled: released?.topicId === topicId ? released.settled : undefined,
    };
    await log.write([[ENTRY_KEY + topic, entry]]);
    await log.until(() => hasEntry() || log.denied, TIMEOUT_MS);
    if (!hasEntry()) throw new Error(log.failure ?? `${log.name} does not show what was written`);
  }

  async #endOffsets(topic: string): Promise<{ topicId: string; ends: number[] }> {
    const { topicId, partitions } = await lookUpTopic(this.#kafka, topic);
    const ends = Array.from({ length: partitions }, (_, partition) =>
      offsetOf(this.#kafka, { topic, partition }, 'latest'),
    );
    return { topicId, ends: await Promise.all(ends) };
  }
}
