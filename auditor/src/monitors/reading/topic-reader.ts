/** The one reader of a monitored topic. It works in short turns, so that topics share the thread. */
import { randomBytes } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { qualifiedName } from '@kafka-gatekeeper/crds';
import {
  hasCode,
  isRetriable,
  leadersOf,
  offsetsOfTopic,
  readByTime,
  type LedTopic,
  type TopicBatch,
} from '@kafka-gatekeeper/kafka';
import {
  lookBackMs,
  TopicMonitors,
  type Mark,
  type MemoryBudget,
  type MonitoredRule,
  type TopicState,
} from '@kafka-gatekeeper/monitors';
import type { SeriesView } from '@kafka-gatekeeper/monitors/view';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import { ErrorCode, messageOf, WireError } from '@kafka-gatekeeper/wire';
import type { Heartbeats } from '../outages/heartbeats.ts';
import { Interruptions } from '../outages/spans.ts';
import { asBehind, monitoredRulesOf, placeholders } from '../series.ts';
import type { SharedState } from '../shared-state.ts';
import {
  addedSince,
  declaredRoster,
  joinedState,
  rosterOf,
  shareTimeline,
  type Roster,
} from './late-look-back.ts';
import { MarkQueue, type MarkListener } from './mark-queue.ts';
import { RecordFeeder, type FeederContext } from './record-feeder.ts';
import { RegistryNeed } from './registry-need.ts';
import { SchemaNotAtHand } from './schema-waits.ts';
import { startingPoint } from './starting-point.ts';

const TURN_MS = 2000;
/** A slower answer would date its records too early, and their sources would seem silent since. */
const SLOWEST_MARK_MS = 5000;
/** The monitors that would take an outage for a fault of the source. */
const NEED_PRODUCERS = new Set(['freshness', 'volume', 'sum']);

export interface ReaderContext extends FeederContext {
  readonly budget: MemoryBudget;
  readonly heartbeats: Pick<Heartbeats, 'uptime' | 'trouble'>;
  /** When the cluster as a whole did not answer. A reader may have started only after that. */
  readonly kafkaAway: Interruptions;
  rules(): RuleSet;
  load: SharedState['load'];
  onRecords(count: number): void;
}

/** Some monitors, and what gives them records. */
interface Track {
  monitors: TopicMonitors;
  feeder: RecordFeeder;
}

/** What belongs to one topic id. A topic that is deleted and created again starts afresh. */
interface Reading extends Track {
  readonly topicId: string;
  readonly marks: MarkQueue;
  rules: RuleSet;
  leaderEpochs: readonly number[];
  /** The monitors that have had their look-back. */
  roster: Roster;
  /** The monitors that still need one. */
  added: MonitoredRule[];
  /** Where those are reading the past. */
  late?: Track;
}

export function rulesForMonitors(rules: RuleSet, topic: string): MonitoredRule[] {
  return monitoredRulesOf(rules, topic).map(({ metadata, spec }) => ({
    name: qualifiedName(metadata),
    spec,
  }));
}

export class TopicReader {
  readonly topic: string;
  readonly #context: ReaderContext;
  /** When we could not read the topic, for any cause. */
  readonly #unreadable = new Interruptions();
  /** When a partition's leader did not answer, so that producers could not write either. */
  readonly #unreachable = new Interruptions();
  readonly #registryNeed = new RegistryNeed();
  #reading: Reading | undefined;
  #openTransaction: string | undefined;

  constructor(topic: string, context: ReaderContext) {
    this.topic = topic;
    this.#context = context;
  }

  /** Undefined until the topic has been found and its state loaded. */
  get reading(): Pick<Reading, 'topicId' | 'monitors'> | undefined {
    return this.#reading;
  }

  /** Reads for a short time. Resolves to whether there is more to read at once. */
  async turn(): Promise<boolean> {
    const time = Date.now();
    try {
      const [topic, ends] = await this.#survey(time);
      if (this.#reading?.topicId !== topic.topicId) {
        this.close();
        this.#reading = await this.#begin(topic, ends);
        // A stored state may be newer than these ends, so the next turn asks again.
        this.#unreadable.succeeded(time, Date.now());
        return true;
      }
      this.#update(this.#reading, topic);
      const more = await this.#read(this.#reading, topic, ends);
      const { trouble } = this.#reading.feeder;
      if (trouble) this.#noteUnreadable(time, trouble);
      else this.#unreadable.succeeded(time, Date.now());
      return more;
    } catch (error) {
      this.#noteUnreadable(time, causeOf(error));
      return false;
    }
  }

  /** Undefined while the reader has only just started, and has nothing to say. */
  view(now: number): SeriesView[] | undefined {
    const failure = this.#unreadable.lasting(now);
    if (failure) {
      const { since, cause: summary } = failure;
      if (this.#reading)
        return this.#reading.monitors.view(now, 0).map((each) => asBehind(each, since, summary));
      return monitoredRulesOf(this.#context.rules(), this.topic).flatMap((rule) =>
        placeholders(rule, this.topic, { state: 'behind', since, summary }),
      );
    }
    return this.#reading?.monitors.view(now, 0).map((each) => this.#withCause(each));
  }

  close(): void {
    this.#reading?.monitors.close();
    this.#reading?.late?.monitors.close();
    this.#reading = undefined;
  }

  #noteUnreadable(time: number, cause: string): void {
    this.#unreadable.failed(time, cause);
    const fields = { topic: this.topic, cause };
    if (this.#unreadable.lasting(Date.now()))
      this.#context.log.write('warn', fields, 'cannot read a monitored topic', this.topic);
  }

  #withCause(series: SeriesView): SeriesView {
    const { uptime, trouble } = this.#context.heartbeats;
    if (series.state === 'behind') {
      const unheard = trouble && `The proxies' heartbeats cannot be read: ${trouble}`;
      return { ...series, summary: unheard ?? this.#openTransaction ?? series.summary };
    }
    const isCutOff = uptime.cutsOff(this.topic, this.#reading!.marks.grewAfter);
    if (!isCutOff || !NEED_PRODUCERS.has(series.kind)) return series;
    return asBehind(series, uptime.downSince!, 'No proxy is running, so silence proves nothing.');
  }

  async #survey(time: number): Promise<[LedTopic, Mark]> {
    const { kafka } = this.#context;
    try {
      const topic = await leadersOf(kafka, this.topic);
      const offsets = await offsetsOfTopic(kafka, topic, 'latest');
      this.#unreachable.succeeded(time, Date.now());
      return [topic, { time, offsets }];
    } catch (error) {
      // A refusal, as for a missing ACL, does not stop the producers.
      if (isRetriable(error)) this.#unreachable.failed(time, messageOf(error));
      throw error;
    }
  }

  /** Brings the monitors into line with the topic and the rules, as they are now. */
  #update(reading: Reading, topic: LedTopic): void {
    const rules = this.#context.rules();
    if (rules !== reading.rules) {
      reading.monitors.configure(rulesForMonitors(rules, this.topic));
      reading.feeder = new RecordFeeder(this.#context, reading.monitors, rules, this.#registryNeed);
      reading.rules = rules;
      this.#planLookBack(reading);
    }
    // A broker that has missed an election would report an old end, which looks like a truncation.
    const epochs = topic.partitions.map(({ leaderEpoch }) => leaderEpoch);
    if (reading.leaderEpochs.some((known, partition) => !(epochs[partition]! >= known)))
      throw new Error("a broker's metadata is out of date");
    reading.leaderEpochs = epochs;
  }

  async #begin(topic: LedTopic, ends: Mark): Promise<Reading> {
    const rules = this.#context.rules();
    const monitored = rulesForMonitors(rules, this.topic);
    const stored = await this.#context.load(this.topic);
    const state = stored.topicId === topic.topicId ? stored.state : undefined;
    const from =
      state ?? (await startingPoint(this.#context.kafka, topic, ends, lookBackMs(monitored)));
    const track = this.#track(rules, monitored, from);
    const both = (): Track[] => (reading.late ? [reading, reading.late] : [reading]);
    const listener: MarkListener = {
      readUpTo: track.monitors.readUpTo,
      mark: (mark) => both().forEach(({ monitors }) => monitors.mark(mark)),
      outage: (...span) => both().forEach(({ monitors }) => monitors.outage(...span)),
    };
    const reading: Reading = {
      ...track,
      topicId: topic.topicId,
      marks: new MarkQueue(this.topic, listener, state),
      rules,
      leaderEpochs: [],
      roster: state ? rosterOf(state.rules) : declaredRoster(monitored),
      added: [],
    };
    this.#planLookBack(reading);
    return reading;
  }

  #track(rules: RuleSet, monitored: MonitoredRule[], from: TopicState | Mark): Track {
    const { topic } = this;
    const { budget } = this.#context;
    const secret = randomBytes(16).toString('hex');
    const monitors = new TopicMonitors({ topic, rules: monitored, budget, secret, from });
    return {
      monitors,
      feeder: new RecordFeeder(this.#context, monitors, rules, this.#registryNeed),
    };
  }

  async #read(reading: Reading, topic: LedTopic, ends: Mark): Promise<boolean> {
    const { heartbeats, kafkaAway } = this.#context;
    const { monitors, marks, feeder } = reading;
    for (const [partition, end] of ends.offsets.entries()) {
      if (monitors.nextOffset(partition) <= end) continue;
      this.#skip(monitors, partition, end, 'truncated');
      this.#planLookBack(reading);
    }
    feeder.excuseUnreadTime();
    if (Date.now() - ends.time <= SLOWEST_MARK_MS) marks.add(ends);
    const away = [...kafkaAway.spans(ends.time), ...this.#unreachable.spans(ends.time)];
    marks.release(heartbeats.uptime, away);

    const isDone = await this.#readTowards(reading, topic, marks.ends);
    await feeder.confirmDuplicates(topic, performance.now() + TURN_MS);
    if (!isDone) return true;

    const held = marks.ends.findIndex((end, partition) => monitors.nextOffset(partition) < end);
    this.#openTransaction =
      held < 0
        ? undefined
        : `Partition ${held} has an open transaction at offset ${monitors.nextOffset(held)}.`;
    return reading.added.length > 0 && this.#lookBack(reading, topic);
  }

  /** Reads for a short time. Resolves to whether it has read all that can be read before `ends`. */
  async #readTowards(track: Track, topic: LedTopic, ends: readonly number[]): Promise<boolean> {
    const { kafka } = this.#context;
    const { monitors } = track;
    const until = performance.now() + TURN_MS;
    const begins = topic.partitions.map(({ partition }) => monitors.nextOffset(partition));
    try {
      for await (const each of readByTime(kafka, topic, begins, ends)) {
        await this.#add(track, topic, each);
        if (performance.now() > until) return false;
      }
      return true;
    } catch (error) {
      if (!hasCode(error, ErrorCode.OFFSET_OUT_OF_RANGE)) throw error;
      const starts = await offsetsOfTopic(kafka, topic, 'earliest');
      const deleted = [...starts.entries()].filter(
        ([at, start]) => monitors.nextOffset(at) < start,
      );
      // Otherwise the log was truncated, which the next turn finds out from its ends.
      if (deleted.length === 0) throw error;
      for (const [partition, start] of deleted) this.#skip(monitors, partition, start, 'deleted');
      return false;
    }
  }

  /** Finds the monitors that need a look-back. One that is under way starts again. */
  #planLookBack(reading: Reading): void {
    const monitored = rulesForMonitors(reading.rules, this.topic);
    reading.late?.monitors.close();
    reading.late = undefined;
    reading.added = addedSince(reading.roster, monitored);
    if (reading.added.length === 0) reading.roster = declaredRoster(monitored);
  }

  /** Reads some of the past for the added monitors. Resolves to whether there is more at once. */
  async #lookBack(reading: Reading, topic: LedTopic): Promise<boolean> {
    const monitored = rulesForMonitors(reading.rules, this.topic);
    try {
      if (!reading.late) {
        const timeline = reading.monitors.save();
        const spanMs = lookBackMs(reading.added);
        const from = await startingPoint(this.#context.kafka, topic, timeline.marks[0]!, spanMs);
        reading.late = this.#track(reading.rules, reading.added, from);
        shareTimeline(reading.late.monitors, timeline);
      }
      const ends = topic.partitions.map(({ partition }) => reading.monitors.nextOffset(partition));
      if (!(await this.#readTowards(reading.late, topic, ends))) return true;
      const joined = joinedState(reading.monitors.save(), reading.late.monitors.save());
      if (!joined) return false;
      reading.monitors.close();
      reading.late.monitors.close();
      Object.assign(reading, this.#track(reading.rules, monitored, joined));
    } catch (error) {
      if (isRetriable(error) || error instanceof SchemaNotAtHand) return false;
      // A past that cannot be read must not hold up the present.
      const fields = { topic: this.topic, cause: messageOf(error) };
      this.#context.log.write('warn', fields, 'added monitors start with no history', this.topic);
    }
    reading.roster = declaredRoster(monitored);
    this.#planLookBack(reading);
    return true;
  }

  async #add({ monitors, feeder }: Track, topic: LedTopic, each: TopicBatch): Promise<void> {
    const { partition, batch } = each;
    const next = batch.lastOffset + 1;
    try {
      if (each.committed) await feeder.add(topic, partition, batch);
      monitors.readTo(partition, next);
      if (each.committed) this.#context.onRecords(batch.count);
    } catch (error) {
      // One batch that cannot be opened must not blind the monitors until retention deletes it.
      if (!(error instanceof WireError)) throw error;
      this.#skip(monitors, partition, next, `unreadable: ${error.message}`);
    }
    // The thread also sends the consumer group's heartbeats.
    await setImmediate();
  }

  #skip(monitors: TopicMonitors, partition: number, to: number, why: string): void {
    const from = monitors.nextOffset(partition);
    const fields = { topic: this.topic, partition, from, to, cause: `the records are ${why}` };
    this.#context.log.write('warn', fields, 'the monitors skip records', `skip ${this.topic}`);
    monitors.skipTo(partition, to);
  }
}

function causeOf(error: unknown): string {
  if (error instanceof SchemaNotAtHand) return `A record waits for its schema: ${error.message}`;
  if (hasCode(error, ErrorCode.TOPIC_AUTHORIZATION_FAILED))
    return `The auditor's user lacks the Read ACL (${messageOf(error)}).`;
  if (hasCode(error, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)) return 'The topic does not exist.';
  return `The topic cannot be read: ${messageOf(error)}`;
}
