/** Works out from the proxies' heartbeats when no proxy was running. It has no I/O and no clock. */
import { QUALITY_HEARTBEAT_MS } from '@kafka-gatekeeper/stored';
import { remember, type Span } from './spans.ts';

/** A proxy that is silent for longer than this has died, or has lost Kafka. */
const LONGEST_SILENCE_MS = 3 * QUALITY_HEARTBEAT_MS;
const MOST_TOPICS = 100_000;
/**
 * A topic that still gets records this long into an outage does not depend on the proxies that we
 * hear from. No transaction lasts as long, so those are not the markers of one that timed out.
 */
const BYPASS_AFTER_MS = 3_600_000;
/** A gateway whose last proxy did not sign off was not retired, so its users are still waiting. */
const BYPASS_AFTER_CRASH_MS = 24 * BYPASS_AFTER_MS;

export interface Heartbeat {
  /** Names one start of one proxy. */
  readonly incarnation: string;
  readonly time: number;
  readonly final: boolean;
  /** The topics to which the proxy has passed records since its last heartbeat. */
  readonly topics: readonly string[];
}

/** The time from a proxy's first heartbeat to the last that followed without a gap. */
interface Run {
  readonly incarnation: string;
  readonly from: number;
  to: number;
  ended: boolean;
}

export class GatewayUptime {
  /** Up to this time it is known whether a proxy was running. */
  knownUntil = 0;
  /** When the last proxy was heard, if none is running now. */
  downSince: number | undefined;
  /** In the order of their first heartbeats. */
  #runs: Run[] = [];
  #lastHeard: number | undefined;
  /** Whether the proxy that was heard last had shut down cleanly. */
  #signedOff = false;
  readonly #past: Span[] = [];
  readonly #carried = new Set<string>();

  add({ incarnation, time, final, topics }: Heartbeat): void {
    if (this.#carried.size < MOST_TOPICS) for (const topic of topics) this.#carried.add(topic);
    const run = this.#runs.findLast((each) => each.incarnation === incarnation);
    if (run && time - run.to <= LONGEST_SILENCE_MS) {
      run.to = Math.max(run.to, time);
      run.ended = final;
    } else {
      this.#runs.push({ incarnation, from: time, to: time, ended: final });
    }
  }

  /** Says that every heartbeat up to `now` has been added. */
  settle(now: number): void {
    const open: Run[] = [];
    for (const run of this.#runs) {
      const lastHeard = this.#lastHeard ?? run.from;
      if (run.from > lastHeard) {
        // The next heartbeat of a proxy that may still be running would close this gap.
        if (open.length > 0) {
          open.push(run);
          continue;
        }
        remember(this.#past, { from: lastHeard, to: run.from });
      }
      if (run.to >= lastHeard) this.#signedOff = run.ended;
      this.#lastHeard = Math.max(lastHeard, run.to);
      if (!run.ended && now - run.to <= LONGEST_SILENCE_MS) open.push(run);
    }
    this.#runs = open;
    // Where no proxy has ever been heard, there is no heartbeat to wait for.
    if (this.#lastHeard === undefined) this.knownUntil = Infinity;
    else this.knownUntil = open.length > 0 ? this.#lastHeard : now;
    this.downSince = open.length > 0 ? undefined : this.#lastHeard;
  }

  /**
   * Whether the topic is cut off by an outage that still lasts. `grewAfter` is a time after which
   * the topic is known to have got records.
   */
  cutsOff(topic: string, grewAfter: number): boolean {
    if (this.downSince === undefined) return false;
    // Some producers of a topic may go around the gateway while others wait for it.
    const bypassAfterMs = this.#signedOff ? BYPASS_AFTER_MS : BYPASS_AFTER_CRASH_MS;
    const patienceMs = this.#carried.has(topic) ? bypassAfterMs : QUALITY_HEARTBEAT_MS;
    return grewAfter <= this.downSince + patienceMs;
  }

  spans(topic: string, grewAfter: number): Span[] {
    if (!this.cutsOff(topic, grewAfter)) return this.#past;
    return [...this.#past, { from: this.downSince!, to: this.knownUntil }];
  }
}
