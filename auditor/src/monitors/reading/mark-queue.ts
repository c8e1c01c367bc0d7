/**
 * Holds a topic's marks back until it is known whether producers could write before them. Monitors
 * judge only up to their latest mark, so they never take an outage of ours for a silent source.
 */
import type { Mark, TimelineState, TopicMonitors } from '@kafka-gatekeeper/monitors';
import type { GatewayUptime } from '../outages/gateway-uptime.ts';
import type { Span } from '../outages/spans.ts';

const MOST_WAITING = 120;

export type MarkListener = Pick<TopicMonitors, 'mark' | 'outage' | 'readUpTo'>;

export class MarkQueue {
  /** The offsets of the latest mark that the monitors have been given. */
  ends: readonly number[] = [];
  /** The topic is known to have got records after this time, or to have been open to them. */
  grewAfter = 0;
  readonly #topic: string;
  readonly #monitors: MarkListener;
  readonly #waiting: Mark[] = [];
  #latest: Mark | undefined;
  #givenUntil: number;

  constructor(topic: string, monitors: MarkListener, stored?: TimelineState) {
    this.#topic = topic;
    this.#monitors = monitors;
    this.#givenUntil = monitors.readUpTo;
    if (stored) this.#restore(stored);
  }

  add(mark: Mark): void {
    const before = this.#latest;
    this.#latest = mark;
    if (before?.offsets.some((end, at) => mark.offsets[at]! > end)) this.grewAfter = before.time;
    // Without the marks between two others, records are placed by their own timestamps.
    if (this.#waiting.length >= MOST_WAITING) this.#waiting.pop();
    this.#waiting.push(mark);
  }

  /** Gives the monitors the marks that may go, each after the outages that came before it. */
  release(gateway: GatewayUptime, kafkaAway: readonly Span[]): void {
    const outages = [...kafkaAway, ...gateway.spans(this.#topic, this.grewAfter)];
    while (this.#waiting.length > 0 && this.#waiting[0]!.time <= gateway.knownUntil) {
      const mark = this.#waiting.shift()!;
      for (const { from, to } of outages) {
        if (to > this.#givenUntil && from <= mark.time)
          this.#monitors.outage(Math.max(from, this.#givenUntil), Math.min(to, mark.time));
      }
      this.#monitors.mark(mark);
      this.#givenUntil = mark.time;
      this.ends = mark.offsets;
    }
  }

  /**
   * If the last reader gave its newest mark with no outage, then a proxy was running at that time,
   * or the topic had been found to need none. A restart must not excuse its silence anew.
   */
  #restore({ origin, marks, outages }: TimelineState): void {
    const newest = marks.at(-1)!;
    if (newest.time === origin) return;
    this.#latest = newest;
    if (outages.every(([, to]) => to < newest.time)) this.grewAfter = newest.time;
  }
}
