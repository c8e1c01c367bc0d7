/** Which marks count. That follows the quarantine log, so it outlives the rule that made a mark. */
import { randomUUID } from 'node:crypto';
import {
  ENTRY_KEY,
  markCounts,
  QUARANTINE_VERSION,
  type MarkedRecord,
  type QuarantineEntry,
} from '@kafka-gatekeeper/stored';
import { qualifiedName } from '@kafka-gatekeeper/crds';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import { lookUpTopic, offsetOf, retrying, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { ErrorCode, KafkaError, Metadata } from '@kafka-gatekeeper/wire';
import { LEASE_MS, type QuarantineLog } from './log.ts';
import { withholdingRules, withholdsAnywhere } from './rules.ts';

const PATIENCE_MS = 5000;

export class Withholding {
  readonly #log: QuarantineLog;
  readonly #kafka: KafkaClient;
  readonly #rules: () => RuleSet;
  /** A proxy that kept no log may have marked records under these, before this one started. */
  readonly #rulesAtStart: RuleSet;
  readonly #beginning = new Map<string, Promise<void>>();

  constructor(log: QuarantineLog, kafka: KafkaClient, rules: () => RuleSet) {
    this.#log = log;
    this.#kafka = kafka;
    this.#rules = rules;
    this.#rulesAtStart = rules();
  }

  /** Another replica may be marking a topic that this one has not heard of. */
  get inDoubt(): boolean {
    return !this.#log.isCurrent && !this.#log.denied;
  }

  get anywhere(): boolean {
    return this.#log.withholdsAnywhere || withholdsAnywhere(this.#rules());
  }

  /** Whether any mark on the topic may count. */
  covers(topic: string): boolean {
    if (this.#log.markableFrom(topic) !== undefined) return true;
    return this.#withoutEntry(topic) !== undefined;
  }

  counts(topic: string, record: MarkedRecord): boolean {
    const entry = this.#log.entryOf(topic);
    if (entry) return markCounts(entry, record);
    const counted = this.#withoutEntry(topic);
    if (counted === undefined) return false;
    return counted === 'all' || record.rules().some((rule) => counted.includes(rule));
  }

  /** Whether the client has shown that it may read the log, and so is served withheld records. */
  letsThrough(topic: string, replayKey: string | undefined): boolean {
    return Boolean(replayKey) && this.#log.entryOf(topic)?.replayKey === replayKey;
  }

  async endDoubt(): Promise<void> {
    await this.#log.until(() => !this.inDoubt, LEASE_MS);
    if (this.inDoubt) throw new Error(this.#log.failure ?? `${this.#log.name} does not answer`);
  }

  /** The id that the topic has now. Undefined if the gateway's own login may not see it. */
  async topicIdOf(topic: string): Promise<string | undefined> {
    const request = { topics: [{ name: topic }], allowAutoTopicCreation: false };
    const { topics } = await this.#kafka.request(Metadata, request, { timeoutMs: PATIENCE_MS });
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

  /** Whether the topic may hold marks from before there was a log, which an entry must keep. */
  predatesLog(topic: string): boolean {
    return !this.#log.denied && this.#withoutEntry(topic) === 'all';
  }

  /** The marks that count on a topic with no entry: all, those that name certain rules, or none. */
  #withoutEntry(topic: string): 'all' | string[] | undefined {
    if (this.#log.entryOf(topic) || withholdingRules(this.#rules(), topic).length === 0)
      return undefined;
    if (this.#log.denied) return 'all';
    const earlier = withholdingRules(this.#rulesAtStart, topic);
    if (earlier.length === 0) return undefined;
    // Where another proxy made the log, only a mark's rule can tell ours from a mirror's.
    return this.#log.isNew === false
      ? earlier.map(({ metadata }) => qualifiedName(metadata))
      : 'all';
  }

  async #writeEntry(topic: string): Promise<void> {
    const log = this.#log;
    if (log.denied) throw new Error(log.failure);
    // The offsets come first. If no entry shows after that, nobody has marked a record below them,
    // so it does not matter whose entry wins when two replicas write at once.
    const { topicId, ends } = await retrying(PATIENCE_MS, () => this.#endOffsets(topic));
    await this.endDoubt();
    if (log.denied) throw new Error(log.failure);
    const hasEntry = (): boolean => log.markableFrom(topic) !== undefined;
    if (hasEntry()) return;

    const counted = this.#withoutEntry(topic);
    const entry: QuarantineEntry = {
      version: QUARANTINE_VERSION,
      topicId,
      from: counted === 'all' ? [] : ends,
      earlierRules: Array.isArray(counted) ? counted : [],
      replayKey: randomUUID(),
    };
    await log.write([[ENTRY_KEY + topic, entry]]);
    await log.until(() => hasEntry() || log.denied, PATIENCE_MS);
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
