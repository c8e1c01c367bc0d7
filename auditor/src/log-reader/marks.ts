/** Tells a record that the gateway withholds from one that only carries a mark, as a mirror's copy does. */
import {
  ENTRY_KEY,
  markCounts,
  parseQuarantineEntry,
  quarantineTopic,
  type MarkedRecord,
} from '@kafka-gatekeeper/stored';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import { readTable, type KafkaClient } from '@kafka-gatekeeper/kafka';

/** A proxy marks nothing until its entry has been in the quarantine log for longer than this. */
const FRESH_MS = 1000;

export class Marks {
  readonly #kafka: KafkaClient;
  readonly #logTopic: string;
  readonly #rules: () => RuleSet | undefined;
  #read: { at: number; table: Promise<Map<string, string>> } | undefined;

  constructor(kafka: KafkaClient, topicPrefix: string, rules: () => RuleSet | undefined) {
    this.#kafka = kafka;
    this.#logTopic = quarantineTopic(topicPrefix).name;
    this.#rules = rules;
  }

  /** Whether each marked record of the topic is withheld, as things stand now. */
  async of(topic: string): Promise<(record: MarkedRecord) => boolean> {
    if (this.#read === undefined || performance.now() - this.#read.at > FRESH_MS) {
      this.#read = { at: performance.now(), table: readTable(this.#kafka, this.#logTopic) };
    }
    const value = (await this.#read.table).get(ENTRY_KEY + topic);
    if (value !== undefined) {
      const entry = parseQuarantineEntry(topic, value);
      return (record) => markCounts(entry, record);
    }
    // A proxy that cannot use the log withholds by its rules alone.
    const action = this.#rules()?.forTopic(topic)?.strictestAction;
    return () => action === 'Quarantine' || action === 'Reject';
  }
}
