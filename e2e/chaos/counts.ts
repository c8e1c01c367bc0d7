/** Compares the proxies' violation counters with the bad records that the writers sent. */
import type { ProxyProcess } from '../src/index.ts';
import { BAD_EVERY, type Writer } from './writer.ts';

/** The counts of bad records for the period between two moments at which no record is in flight. */
export interface Stretch {
  rough: boolean;
  sent: number;
  counted: number;
  /** The bounds that docs/reference/metrics.md promises. */
  least: number;
  most: number;
}

export function isMiscounted({ counted, least, most }: Stretch): boolean {
  return counted < least || counted > most;
}

// The Reject topic is left out. After a rejection, each client library decides for itself which
// later batches to send again, so the number of bad records sent is not known.
const TOPICS = ['Observe', 'Mark', 'Quarantine'];

async function scrapeViolations(proxy: ProxyProcess): Promise<number> {
  const metrics = await proxy.metrics();
  return TOPICS.reduce((sum, topic) => sum + metrics.sum('violations_total', { topic }), 0);
}

export class ViolationCounts {
  readonly #proxies: ProxyProcess[];
  readonly #writers: Writer[];
  #ofRetiredProxies = 0;
  #unscraped = 0;
  #before = { sent: 0, delivered: 0, counted: 0 };

  constructor(proxies: ProxyProcess[], writers: Writer[]) {
    this.#proxies = proxies;
    this.#writers = writers.filter(({ plan }) => TOPICS.includes(plan.topic));
  }

  /**
   * Scrapes a proxy and stops it. Violations that it counts after that scrape are lost, so the
   * lower bound allows for them.
   */
  async retire(proxy: ProxyProcess, signal: NodeJS.Signals): Promise<void> {
    const surelyCounted = this.#bad('delivered');
    this.#ofRetiredProxies += await scrapeViolations(proxy);
    await proxy.stop(signal);
    this.#unscraped += this.#bad('sent') - surelyCounted;
  }

  /** Returns the counts since the previous call. The writers must have no records in flight. */
  async endStretch(roughFaults: number): Promise<Stretch> {
    const writers = this.#writers;
    let counted = this.#ofRetiredProxies;
    for (const proxy of this.#proxies) counted += await scrapeViolations(proxy);
    const now = { sent: this.#bad('sent'), delivered: this.#bad('delivered'), counted };

    const since = (key: keyof typeof now): number => now[key] - this.#before[key];
    // After a lost connection, a producer resends what was in flight, and the proxy counts it
    // again. That is at most one burst for each writer.
    const inFlight = writers.reduce((sum, { plan }) => sum + Math.ceil(plan.burst / BAD_EVERY), 0);
    const stretch = {
      rough: roughFaults > 0,
      sent: since('sent'),
      counted: since('counted'),
      least: since('delivered') - this.#unscraped,
      most: since('sent') + roughFaults * inFlight,
    };
    [this.#before, this.#unscraped] = [now, 0];
    return stretch;
  }

  #bad(which: 'sent' | 'delivered'): number {
    return this.#writers.reduce((sum, { bad }) => sum + bad[which], 0);
  }
}
