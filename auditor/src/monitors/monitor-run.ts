/**
 * The monitors of one auditor. It finds the monitored topics, reads those that are its share, and
 * shows the others from what their readers have stored.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { topicMatches } from '@kafka-gatekeeper/crds';
import { ensureTopic, isRetriable, KafkaClient, missingTopics } from '@kafka-gatekeeper/kafka';
import { stayInGroup } from '@kafka-gatekeeper/kafka/group-member';
import { namedTopics, topicsMatching } from '@kafka-gatekeeper/kafka/topic-patterns';
import { MemoryBudget } from '@kafka-gatekeeper/monitors';
import type { SeriesId, SeriesView } from '@kafka-gatekeeper/monitors/view';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import { ThrottledLog, type Logger } from '@kafka-gatekeeper/service';
import { monitorStateTopic } from '@kafka-gatekeeper/stored/monitor-state';
import { messageOf } from '@kafka-gatekeeper/wire';
import { QuarantineMarks } from '../log-reader/quarantine-marks.ts';
import type { MonitorOptions, Report } from './messages.ts';
import { Heartbeats } from './outages/heartbeats.ts';
import { Interruptions } from './outages/spans.ts';
import { Readers } from './reading/readers.ts';
import { rulesForMonitors } from './reading/topic-reader.ts';
import { VIEW_STALE_MS } from './reading/topic-saver.ts';
import { asBehind, monitoredRules, monitoredRulesOf, placeholders } from './series.ts';
import type { RegistryHealth } from './reading/schema-waits.ts';
import { SharedState } from './shared-state.ts';

const SURVEY_EVERY_MS = 5000;
const RESURVEY_MS = 500;
/** A rule that is deleted by mistake and soon put back finds its history again. */
const FORGET_AFTER_MS = 3_600_000;
const ACKNOWLEDGE_WITHIN_MS = 20_000;

export class MonitorRun {
  readonly #options: MonitorOptions;
  readonly #log: Logger;
  readonly #warnings: ThrottledLog;
  readonly #abort = new AbortController();
  readonly #kafka: KafkaClient;
  readonly #budget: MemoryBudget;
  readonly #kafkaAway = new Interruptions();
  readonly #heartbeats: Heartbeats;
  readonly #readers: Readers;
  readonly #startedAt = Date.now();
  /** When each stored topic was first found to have no monitors. */
  readonly #unwantedSince = new Map<string, number>();
  #rules: RuleSet;
  #shared: SharedState | undefined;
  /** The monitored topics, as of the last survey. */
  #found: readonly string[] | undefined;
  #shards = 1;
  #assigned: readonly number[] = [];
  #membership: Promise<void> | undefined;
  /** Why no topic may be being read at all. */
  #trouble: { cause: string; at: number } | undefined;
  #surveyAt = 0;
  #records = 0;

  constructor(options: MonitorOptions, rules: RuleSet, log: Logger, registry?: RegistryHealth) {
    const { connection, topicPrefix } = options;
    this.#options = options;
    this.#rules = rules;
    this.#log = log;
    this.#warnings = new ThrottledLog(log);
    this.#budget = new MemoryBudget(options.monitorMemoryBytes);
    const kafka = new KafkaClient(connection);
    this.#kafka = kafka;
    const { signal } = this.#abort;
    this.#heartbeats = new Heartbeats({ connection, kafka, topicPrefix, signal });
    this.#readers = new Readers({
      kafka,
      marks: new QuarantineMarks(kafka, topicPrefix, () => this.#rules),
      budget: this.#budget,
      heartbeats: this.#heartbeats,
      kafkaAway: this.#kafkaAway,
      log: this.#warnings,
      registry,
      rules: () => this.#rules,
      shared: () => this.#shared!,
      load: (topic) => this.#shared!.load(topic),
      onRecords: (count) => (this.#records += count),
      onTrouble: this.#onTrouble,
    });
  }

  /** Runs until `stop`. */
  async run(): Promise<void> {
    while (!this.#abort.signal.aborted) {
      if (Date.now() >= this.#surveyAt) await this.#survey();
      await delay(100);
    }
  }

  /** Stores the state before it leaves the group, so that the next reader goes on from there. */
  async stop(): Promise<void> {
    await this.#readers.stop();
    this.#abort.abort();
    await this.#membership;
    this.#kafka.close();
  }

  setRules(rules: RuleSet): void {
    this.#rules = rules;
    this.#surveyAt = 0;
  }

  report(): Report {
    const now = Date.now();
    const topics = this.#topics();
    return {
      series: [...topics.flatMap((topic) => this.#viewOf(topic, now)), ...this.#unmatched(topics)],
      usedBytes: this.#budget.usedBytes,
      topics: this.#readers.size,
      unsavedTopics: this.#readers.unsaved,
      records: this.#records,
    };
  }

  /** The series' windows. Those of another replica's topic come from its stored state. */
  windowsOf(id: SeriesId): SeriesView['windows'] {
    const live = this.#readers.of(id.topic)?.reading?.monitors;
    const series = live
      ? live.viewOf(id, Date.now())
      : this.#shared?.seriesOf(id, rulesForMonitors(this.#rules, id.topic));
    return series?.windows ?? [];
  }

  /** Resolves when the topic's reader, in whichever replica, has stored the effect. */
  async acknowledge(id: SeriesId, by: string): Promise<void> {
    if (!this.#shared?.loaded) throw new Error("the monitors' state has not been read yet");
    const isDone = await this.#shared.acknowledge(id, by);
    this.#log.info({ ...id, by }, 'an owner is acknowledged as gone');
    const deadline = Date.now() + ACKNOWLEDGE_WITHIN_MS;
    while (!isDone()) {
      if (Date.now() > deadline)
        throw new Error(
          'the acknowledgement is stored, and applies once an auditor reads the topic',
        );
      await delay(50);
    }
  }

  async #survey(): Promise<void> {
    const askedAt = Date.now();
    this.#surveyAt = askedAt + SURVEY_EVERY_MS;
    try {
      const spec = monitorStateTopic(this.#options.topicPrefix);
      const { topicId, partitions } = await ensureTopic(this.#kafka, spec);
      this.#kafkaAway.succeeded(askedAt, Date.now());
      this.#shards = Math.min(partitions, spec.partitions);
      if (!this.#shared || this.#shared.ended) this.#follow(spec.name, topicId);
      const shared = this.#shared!;
      if (!shared.loaded) {
        this.#surveyAt = 0;
        return;
      }
      this.#membership ??= this.#join(spec.name, shared);
      this.#found = await this.#findTopics(shared);
      this.#shareOut();
      await this.#forgetUnwanted(shared);
    } catch (error) {
      this.#surveyAt = Date.now() + RESURVEY_MS;
      if (isRetriable(error)) this.#kafkaAway.failed(askedAt, messageOf(error));
      this.#onTrouble(error);
    }
  }

  /** If the topic was replaced, the readers go on from their memory and store their state anew. */
  #follow(name: string, topicId: string): void {
    const { connection } = this.#options;
    const { signal } = this.#abort;
    const onTrouble = this.#onTrouble;
    const context = { connection, kafka: this.#kafka, log: this.#warnings, signal, onTrouble };
    this.#shared = new SharedState(context, name, topicId);
  }

  #join(topic: string, shared: SharedState): Promise<void> {
    // An outage may have begun while no auditor was running.
    const times = [...shared.views.values()].map(({ time }) => time);
    void this.#heartbeats.follow(times.reduce((a, b) => Math.min(a, b), Date.now()));
    // If two auditors both believe that they own a topic, each stores a state that fits its own
    // offsets. Either one is right to go on from.
    return stayInGroup({
      connection: this.#options.connection,
      groupId: `${this.#options.topicPrefix}.monitors`,
      topic,
      signal: this.#abort.signal,
      onAssigned: (partitions) => {
        this.#assigned = partitions;
        this.#shareOut();
      },
      onTrouble: this.#onTrouble,
    });
  }

  async #findTopics(shared: SharedState): Promise<string[]> {
    const listed = await topicsMatching(this.#kafka, this.#patterns(), this.#options.topicPrefix);
    // Kafka does not list a topic whose ACL has been taken away. That one must not just vanish.
    const unlisted = [...shared.topics().difference(new Set(listed))].filter(this.#isMonitored);
    const deleted = await missingTopics(this.#kafka, unlisted);
    return [...listed, ...unlisted.filter((topic) => !deleted.has(topic))];
  }

  #shareOut(): void {
    this.#readers.keep(new Set(this.#topics().filter((topic) => this.#isOurs(topic))));
  }

  async #forgetUnwanted(shared: SharedState): Promise<void> {
    const unwanted = shared.topics().difference(new Set(this.#topics()));
    for (const topic of this.#unwantedSince.keys()) {
      if (!unwanted.has(topic)) this.#unwantedSince.delete(topic);
    }
    for (const topic of unwanted) {
      const since = this.#unwantedSince.get(topic) ?? Date.now();
      this.#unwantedSince.set(topic, since);
      if (this.#isOurs(topic) && Date.now() - since > FORGET_AFTER_MS) await shared.forget(topic);
    }
  }

  #patterns(): string[] {
    return monitoredRules(this.#rules).flatMap(({ spec }) => spec.topics);
  }

  #topics(): string[] {
    const found = this.#found?.filter(this.#isMonitored) ?? [];
    return [...new Set([...namedTopics(this.#patterns()), ...found])].sort();
  }

  readonly #isMonitored = (topic: string): boolean =>
    monitoredRulesOf(this.#rules, topic).length > 0;

  #isOurs(topic: string): boolean {
    return this.#assigned.includes(crc32(topic) % this.#shards);
  }

  #viewOf(topic: string, now: number): readonly SeriesView[] {
    const live = this.#readers.of(topic)?.view(now);
    if (live) return live;
    const stored = this.#shared?.views.get(topic);
    const away = this.#kafkaAway.lasting(now);
    if (stored && !away && now - stored.time <= VIEW_STALE_MS) return stored.series;
    const summary = this.#whyUnread(now);
    if (stored) return stored.series.map((each) => asBehind(each, stored.time, summary));
    return monitoredRulesOf(this.#rules, topic).flatMap((rule) =>
      placeholders(rule, topic, { state: 'behind', since: this.#startedAt, summary }),
    );
  }

  #whyUnread(now: number): string {
    const isRecent = this.#trouble && now - this.#trouble.at < VIEW_STALE_MS;
    const cause = isRecent ? `: ${this.#trouble!.cause}` : '.';
    return `No auditor is reading the topic at present${cause}`;
  }

  /** The monitors of the rules that match no topic at all, under their first pattern. */
  #unmatched(topics: readonly string[]): SeriesView[] {
    const since = this.#startedAt;
    const why = this.#found
      ? ({
          state: 'waiting',
          since,
          summary: 'No topic that the auditor may read matches.',
        } as const)
      : ({ state: 'behind', since, summary: this.#whyUnread(Date.now()) } as const);
    return monitoredRules(this.#rules).flatMap((rule) => {
      const patterns = rule.spec.topics;
      const matches = (topic: string): boolean => patterns.some((it) => topicMatches(it, topic));
      return topics.some(matches) ? [] : placeholders(rule, patterns[0]!, why);
    });
  }

  readonly #onTrouble = (error: unknown): void => {
    if (this.#abort.signal.aborted) return;
    const cause = messageOf(error);
    this.#trouble = { cause, at: Date.now() };
    this.#warnings.write('warn', { cause }, 'the monitors are held up, and will try again', cause);
  };
}
