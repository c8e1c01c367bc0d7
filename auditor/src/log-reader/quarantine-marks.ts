/**
 * A quarantine mark alone does not mean that a record is withheld: a mirror may have copied the
 * record in from another cluster. The quarantine log says which marks the gateway acts on.
 */
import {
  ENTRY_KEY,
  markCounts,
  parseQuarantineEntry,
  quarantineTopic,
  type MarkedRecord,
  type QuarantineEntry,
} from '@kafka-gatekeeper/stored';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import { readTable, type KafkaClient } from '@kafka-gatekeeper/kafka';

/**
 * How long a copy of the quarantine log is reused. That is safe, because a proxy waits longer than
 * this between writing a topic's entry and marking its first record.
 */
const FRESH_MS = 1000;

export class QuarantineMarks {
  readonly #kafka: KafkaClient;
  readonly #logTopic: string;
  readonly #rules: () => RuleSet | undefined;
  #read: { at: number; table: Promise<Map<string, string>> } | undefined;

  constructor(kafka: KafkaClient, topicPrefix: string, rules: () => RuleSet | undefined) {
    this.#kafka = kafka;
    this.#logTopic = quarantineTopic(topicPrefix).name;
    this.#rules = rules;
  }

  /** Returns a test of whether a marked record of the topic is withheld at present. */
  of(topic: string): Promise<(record: MarkedRecord) => boolean> {
    return this.#test(topic, {});
  }

  /** The same, as if there had been no release. Groups have passed those records unseen. */
  everOf(topic: string): Promise<(record: MarkedRecord) => boolean> {
    return this.#test(topic, { releasedAt: undefined });
  }

  async #test(
    topic: string,
    assumed: Partial<QuarantineEntry>,
  ): Promise<(record: MarkedRecord) => boolean> {
    if (this.#read === undefined || performance.now() - this.#read.at > FRESH_MS) {
      this.#read = { at: performance.now(), table: readTable(this.#kafka, this.#logTopic) };
    }
    const value = (await this.#read.table).get(ENTRY_KEY + topic);
    if (value !== undefined) {
      const entry = { ...parseQuarantineEntry(topic, value), ...assumed };
      return (record) => markCounts(entry, record);
    }
    // The topic has no entry in the quarantine log. A proxy that is denied access to that log
    // withholds by its rules alone, so the rules decide here.
    const action = this.#rules()?.forTopic(topic)?.strictestAction;
    return () => action === 'Quarantine' || action === 'Reject';
  }
}
