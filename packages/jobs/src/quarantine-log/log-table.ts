/** The quarantine log as `replay` and `release` use it: read to its end on demand, into a table. */
import { setTimeout as delay } from 'node:timers/promises';
import {
  ENTRY_KEY,
  parseQuarantineEntry,
  PROXY_KEY,
  proxyRules,
  quarantineTopic,
  type ProxyRules,
  type QuarantineEntry,
} from '@kafka-gatekeeper/stored';
import { topicMatches } from '@kafka-gatekeeper/crds';
import { readTable, retryFor, TopicWriter, type KafkaClient } from '@kafka-gatekeeper/kafka';
import type { NewRecord } from '@kafka-gatekeeper/wire';

/**
 * How long to wait for running proxies to announce their rules again, and for a write to succeed.
 */
const ANSWER_MS = 10_000;
const POLL_MS = 200;

export type RuleInForce = ProxyRules['rules'][number] & { readonly host: string };

export function appliesTo({ topics }: RuleInForce, topic: string): boolean {
  return topics.some((pattern) => topicMatches(pattern, topic));
}

export class QuarantineLogTable {
  readonly #kafka: KafkaClient;
  readonly #name: string;
  #table: Map<string, string>;
  /** The rules that each proxy has announced in the quarantine log, parsed when first needed. */
  #parsed: Map<string, RuleInForce[]> | undefined;

  static async read(kafka: KafkaClient, topicPrefix: string): Promise<QuarantineLogTable> {
    const { name } = quarantineTopic(topicPrefix);
    return new QuarantineLogTable(kafka, name, await readTable(kafka, name));
  }

  private constructor(kafka: KafkaClient, name: string, table: Map<string, string>) {
    this.#kafka = kafka;
    this.#name = name;
    this.#table = table;
  }

  entryOf(topic: string): QuarantineEntry | undefined {
    const value = this.#table.get(ENTRY_KEY + topic);
    return value === undefined ? undefined : parseQuarantineEntry(topic, value);
  }

  /**
   * Whether the quarantine log has an entry for the topic, or a proxy has announced a rule for it.
   */
  knows(topic: string): boolean {
    if (this.#table.has(ENTRY_KEY + topic)) return true;
    return this.#announced.values().some((rules) => rules.some((rule) => appliesTo(rule, topic)));
  }

  /** The rules that proxies have announced for the topic. A proxy may have stopped since. */
  announcedFor(topic: string): RuleInForce[] {
    return [...this.#announced.values()].flat().filter((rule) => appliesTo(rule, topic));
  }

  setEntry(topic: string, entry: QuarantineEntry): Promise<void> {
    return this.#write([
      { key: Buffer.from(ENTRY_KEY + topic), value: Buffer.from(JSON.stringify(entry)) },
    ]);
  }

  /**
   * The matching rules that running proxies enforce. An announcement may be left from a dead proxy,
   * so the matching announcements are erased, and only those that a proxy writes again count.
   */
  async rulesInForce(matches: (rule: RuleInForce) => boolean): Promise<RuleInForce[]> {
    const keys = [...this.#announced]
      .filter(([, rules]) => rules.some(matches))
      .map(([key]) => key);
    if (keys.length === 0) return [];
    await this.#write(keys.map((key) => ({ key: Buffer.from(key), value: null })));
    const deadline = performance.now() + ANSWER_MS;
    do {
      await delay(POLL_MS);
      this.#table = await readTable(this.#kafka, this.#name);
      this.#parsed = undefined;
    } while (!keys.every((key) => this.#table.has(key)) && performance.now() < deadline);
    return [...this.#announced.values()].flat().filter(matches);
  }

  get #announced(): Map<string, RuleInForce[]> {
    if (this.#parsed) return this.#parsed;
    const keys = [...this.#table.keys()].filter((key) => key.startsWith(PROXY_KEY));
    return (this.#parsed = new Map(keys.map((key) => [key, this.#rulesOf(key)])));
  }

  #rulesOf(key: string): RuleInForce[] {
    const announced = proxyRules.safeParse(JSON.parse(this.#table.get(key)!)).data;
    if (!announced)
      throw new Error(`${this.#name} has ${key} from a newer version: upgrade this command`);
    return announced.rules.map((rule) => ({ ...rule, host: announced.host }));
  }

  #write(records: NewRecord[]): Promise<void> {
    return new TopicWriter(this.#kafka, this.#name, { retry: retryFor(ANSWER_MS) }).write(records);
  }
}
