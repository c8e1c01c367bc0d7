import { hasMonitors } from '@kafka-gatekeeper/crds';
import type { Candidate, Feed, MonitoredRule, TopicOptions } from './api.ts';
import { Freshness } from './freshness.ts';
import { plainRow, type Row } from './monitor.ts';
import { RuleMonitors, type Running, type TopicContext } from './rule-monitors.ts';
import type { Mark, TopicState } from './state.ts';
import { MINUTE } from './time.ts';
import { Timeline } from './timeline.ts';
import type { SeriesId, SeriesView } from './view.ts';
import { spanText } from './words.ts';

/**
 * Committed records can be read only up to the oldest open transaction. A broker lets one last 15
 * minutes by default (`transaction.max.timeout.ms`), and needs a moment more to abort it.
 */
const BEHIND_AFTER_MS = 16 * MINUTE;
/** A verdict that is older than this says how old it is. */
const RECENT_MS = MINUTE;

/** The monitors of one topic. Its reader feeds it marks and records, and shows its view. */
export class TopicMonitors {
  readonly #topic: string;
  readonly #timeline: Timeline;
  readonly #context: TopicContext;
  #rules: RuleMonitors[];

  constructor(options: TopicOptions) {
    const { topic, rules, budget, secret, from } = options;
    const { behindAfterMs = BEHIND_AFTER_MS, holdMs = 15 * MINUTE } = options;
    const saved = 'rules' in from ? from.rules : [];
    this.#topic = topic;
    this.#timeline = new Timeline(from);
    this.#context = { timeline: this.#timeline, budget, secret, behindAfterMs, holdMs };
    this.#rules = rules.filter(hasMonitors).map((rule) => {
      const earlier = saved.find(({ name }) => name === rule.name);
      return new RuleMonitors(rule, this.#context, earlier);
    });
  }

  /** One for each rule with monitors. `configure` replaces them. */
  get feeds(): readonly Feed[] {
    return this.#rules;
  }

  /** The time up to which every partition has been read and judged. */
  get readUpTo(): number {
    return this.#timeline.readUpTo;
  }

  /** Takes changed rules. A monitor whose meaning is the same keeps its state. */
  configure(rules: readonly MonitoredRule[]): void {
    const wanted = rules.filter(hasMonitors);
    const earlier = new Map(this.#rules.map((each) => [each.rule, each]));
    for (const [name, each] of earlier) {
      if (!wanted.some((rule) => rule.name === name)) each.close();
    }
    this.#rules = wanted.map(
      (rule) => new RuleMonitors(rule, this.#context, earlier.get(rule.name)?.handOver()),
    );
  }

  /** The next offset to read. After a restart it goes back, to fill the tables of `unique`. */
  nextOffset(partition: number): number {
    return this.#timeline.nextOffset(partition);
  }

  /** Takes the high watermarks, with the time just before they were asked for. */
  mark(ends: Mark): void {
    this.#timeline.mark(ends);
    this.#advance();
  }

  /** Says that every record before `offset` has been added, or is not to be counted. */
  readTo(partition: number, offset: number): void {
    this.#timeline.readTo(partition, offset);
    this.#advance();
  }

  /** Says that reading goes on at `offset`, because the log was deleted or truncated. */
  skipTo(partition: number, offset: number): void {
    if (offset < this.nextOffset(partition)) {
      this.#timeline.truncate(partition, offset);
      for (const rule of this.#rules) rule.truncate(partition, offset);
    } else this.#timeline.skipForward(partition, offset);
    this.#advance();
  }

  /** Says that producers may have been unable to write. Call it before the mark that follows. */
  outage(from: number, to: number): void {
    this.#timeline.outages.add(from, to);
  }

  /** The pairs of records to read and resolve. A pair is listed until it is resolved. */
  candidates(): Candidate[] {
    return this.#rules.flatMap((rule) => rule.candidates());
  }

  /**
   * Makes all of a rule's monitors forget an owner until its next record. Returns false if the
   * series is unknown, or the rule lists the owner as one that must send.
   */
  acknowledgeGone(id: SeriesId): boolean {
    const { owner } = id;
    const monitor = this.#find(id)?.monitor;
    if (owner === null || !monitor || monitor.rows(0, owner).length === 0) return false;
    const listed = (each: unknown): boolean => each instanceof Freshness && each.lists(owner);
    if (listed(monitor)) return false;
    for (const each of this.#rules.find(({ rule }) => rule === id.rule)!.running) {
      if (!listed(each.monitor)) each.monitor.forget(owner);
    }
    return true;
  }

  /** Every series, each with at most `windows` of its newest windows. */
  view(now: number, windows = 0): SeriesView[] {
    return this.#rules.flatMap(({ rule, running }) =>
      running.flatMap((each) =>
        each.monitor.rows(windows).map((row) => this.#show(rule, each, row, now)),
      ),
    );
  }

  /** One series with all the windows of its chart. */
  viewOf(id: SeriesId, now: number): SeriesView | undefined {
    const running = this.#find(id);
    const rows = running?.monitor.rows(Infinity, id.owner) ?? [];
    const row = rows.find(({ owner }) => owner === id.owner) ?? rows[0];
    return row && this.#show(id.rule, running!, row, now);
  }

  /**
   * The state with the offsets that it covers. A copy would double the memory, so it shares its
   * parts with the monitors: store it before they are given anything more.
   */
  save(): TopicState {
    const rules = this.#rules.map((rule) => rule.save());
    return { topic: this.#topic, ...this.#timeline.save(), rules };
  }

  /** Gives the memory back to the budget. */
  close(): void {
    for (const rule of this.#rules.splice(0)) rule.close();
  }

  #find({ rule, monitor }: SeriesId): Running | undefined {
    const running = this.#rules.find((each) => each.rule === rule)?.running;
    return running?.find(({ name }) => name === monitor);
  }

  #advance(): void {
    let [previous] = this.#timeline.marks;
    for (let mark = this.#timeline.pass(); mark; mark = this.#timeline.pass()) {
      for (const { running } of this.#rules) {
        for (const { monitor } of running) monitor.advance(mark, previous!);
      }
      previous = mark;
    }
  }

  #show(rule: string, { name, kind, per }: Running, row: Row, now: number): SeriesView {
    const fieldValues = kind === 'sum' || kind === 'outlier';
    const series = { rule, monitor: name, topic: this.#topic, kind, per, fieldValues };
    const lag = now - this.readUpTo;
    // The lag is negative if the reader's own clock was set back.
    if (Math.abs(lag) <= this.#context.behindAfterMs) {
      const age = lag > RECENT_MS ? ` The topic has been read up to ${spanText(lag)} ago.` : '';
      return { ...series, ...row, summary: row.summary + age };
    }
    const summary = `The topic has been read up to ${spanText(lag)} ago, so nothing is judged now.`;
    const behind = plainRow({ owner: row.owner, since: this.readUpTo }, 'behind', summary);
    return { ...series, ...behind, windows: row.windows };
  }
}
