/**
 * The monitors' topic, as every auditor follows it: each monitored topic's state and view, and the
 * acknowledgements that wait for the topic's reader.
 */
import {
  follow,
  TopicWriter,
  type ConnectionOptions,
  type KafkaClient,
} from '@kafka-gatekeeper/kafka';
import {
  MemoryBudget,
  TopicMonitors,
  type MonitoredRule,
  type TopicState,
} from '@kafka-gatekeeper/monitors';
import type { SeriesId, SeriesView } from '@kafka-gatekeeper/monitors/view';
import type { ThrottledLog } from '@kafka-gatekeeper/service';
import { jsonOf, whyUnreadable } from '@kafka-gatekeeper/stored';
import { MonitorStates } from '@kafka-gatekeeper/stored/monitor-state';
import {
  encodeGoneOwner,
  encodeView,
  GONE_KEY,
  goneOwner,
  MONITOR_VIEWS_VERSION,
  VIEW_KEY,
  viewPart,
  type GoneOwner,
  type ViewPart,
} from '@kafka-gatekeeper/stored/monitor-views';
import type { NewRecord, StoredRecord } from '@kafka-gatekeeper/wire';

export interface SharedStateContext {
  readonly connection: ConnectionOptions;
  readonly kafka: KafkaClient;
  readonly log: ThrottledLog;
  readonly signal: AbortSignal;
  readonly onTrouble: (error: unknown) => void;
}

export interface StoredView {
  readonly time: number;
  readonly series: readonly SeriesView[];
}

export class SharedState {
  /** Whether the topic has been read to its end once. */
  loaded = false;
  /** Whether following has stopped, because the topic was replaced or has lost records. */
  ended = false;
  readonly views = new Map<string, StoredView>();
  /** By their keys. The topic's reader deletes one when it has stored the effect. */
  readonly acknowledgements = new Map<string, GoneOwner>();
  readonly #context: SharedStateContext;
  readonly #name: string;
  readonly #writer: TopicWriter;
  readonly #states = new MonitorStates();
  readonly #unfinishedViews = new Map<string, ViewPart[]>();
  readonly #viewKeys = new Set<string>();
  #nextOffset = 0;

  constructor(context: SharedStateContext, name: string, topicId: string) {
    this.#context = context;
    this.#name = name;
    this.#writer = new TopicWriter(context.kafka, name);
    // The other partitions stay empty. They are only there for a consumer group to share out.
    void follow({
      ...context,
      topic: name,
      topicId,
      partition: 0,
      from: 0,
      onRecord: (record) => this.#add(record),
      onCaughtUp: () => void (this.loaded = true),
    }).then(() => (this.ended = true));
  }

  topics(): Set<string> {
    return new Set([...this.#states.topics(), ...this.views.keys()]);
  }

  /** Throws if a newer release wrote the state, so that nothing is written over it. */
  async load(topic: string): Promise<{ state?: TopicState; topicId?: string }> {
    const onDamage = (): void => this.#leftOut({ topic }, 'one of its series is damaged');
    const { newerVersion, problem, ...stored } = this.#states.load(topic, { onDamage });
    if (newerVersion !== undefined)
      throw new Error(`a newer release has stored this topic's state, as version ${newerVersion}`);
    if (problem) this.#leftOut({ topic }, problem);
    return stored;
  }

  /** One series with its chart, from a stored state of which no other owner's part is opened. */
  seriesOf(id: SeriesId, rules: readonly MonitoredRule[]): SeriesView | undefined {
    const { topic, owner } = id;
    // An owner's duplicate or outlier may be drawn on the chart of the whole topic.
    const from = this.#states.load(topic, { owners: [owner, null] }).state;
    if (!from) return undefined;
    const own = rules.filter(({ name }) => name === id.rule);
    const budget = new MemoryBudget(Infinity);
    return new TopicMonitors({ topic, rules: own, budget, secret: '', from }).viewOf(
      id,
      Date.now(),
    );
  }

  /** The state shares its parts with the monitors, so they must rest until this resolves. */
  async saveState(state: TopicState, topicId: string): Promise<void> {
    await this.#writer.write(await this.#states.encode(state, topicId));
    this.#states.written(state.topic);
  }

  saveView(topic: string, { time, series }: StoredView): Promise<void> {
    return this.#writer.write(encodeView(topic, time, series));
  }

  /** Resolves to a test of whether the topic's reader has dealt with the acknowledgement. */
  async acknowledge(series: SeriesId, by: string): Promise<() => boolean> {
    const record = encodeGoneOwner(series, by);
    let offset = Infinity;
    await this.#writer.write([record], 0, (stored) => (offset = stored));
    return () => this.#nextOffset > offset && !this.acknowledgements.has(String(record.key));
  }

  /** The keys and series of the acknowledgements that wait for the topic's reader. */
  acknowledgementsOf(topic: string): [key: string, gone: GoneOwner][] {
    return [...this.acknowledgements].filter(([, { series }]) => series.topic === topic);
  }

  async deleteKeys(keys: readonly string[]): Promise<void> {
    await this.#writer.write(
      keys.map((key): NewRecord => ({ key: Buffer.from(key), value: null })),
    );
  }

  async forget(topic: string): Promise<void> {
    await this.#writer.write(this.#states.remove(topic));
    const views = [...this.#viewKeys].filter((key) => key.startsWith(`${VIEW_KEY}${topic}/`));
    await this.deleteKeys([...views, ...this.acknowledgementsOf(topic).map(([key]) => key)]);
  }

  #add(record: StoredRecord): void {
    const key = String(record.key);
    if (key.startsWith(VIEW_KEY)) this.#addView(key, record);
    else if (key.startsWith(GONE_KEY)) this.#addAcknowledgement(key, record);
    else this.#states.add(record);
    this.#nextOffset = record.offset + 1;
  }

  #addView(key: string, record: StoredRecord): void {
    if (record.value === null) {
      this.#viewKeys.delete(key);
      this.views.delete(key.slice(VIEW_KEY.length, key.lastIndexOf('/')));
      return;
    }
    this.#viewKeys.add(key);
    const part = viewPart.safeParse(jsonOf(record)).data;
    if (!part) return this.#unreadable(record);

    // A view counts once all its parts have come, in order. Others are left from an earlier view.
    const { topic, time, index } = part;
    const parts = index === 0 ? [] : this.#unfinishedViews.get(topic);
    if (parts?.length !== index || parts.some((earlier) => earlier.time !== time)) return;
    parts.push(part);
    this.#unfinishedViews.set(topic, parts);
    if (parts.length < part.parts) return;
    this.#unfinishedViews.delete(topic);
    this.views.set(topic, { time, series: parts.flatMap(({ series }) => series) });
  }

  #addAcknowledgement(key: string, record: StoredRecord): void {
    if (record.value === null) return void this.acknowledgements.delete(key);
    const gone = goneOwner.safeParse(jsonOf(record)).data;
    if (gone) this.acknowledgements.set(key, gone);
    else this.#unreadable(record);
  }

  #unreadable(record: StoredRecord): void {
    const place = { topic: this.#name, offset: record.offset };
    this.#leftOut(place, whyUnreadable(record, MONITOR_VIEWS_VERSION));
  }

  #leftOut(place: object, cause: string): void {
    const message = 'left out stored state of the monitors that cannot be read';
    this.#context.log.write('error', { ...place, cause }, message);
  }
}
