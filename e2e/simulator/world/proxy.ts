/** One run of a proxy: its connections, and the delays on the way to the report topic. */
import { NEVER, type Disturbance, type Witness } from '../oracle/truth.ts';
import type { Connection } from './connection.ts';
import type { Tap } from './gateway.ts';
import { INTERVAL_MS } from './settings.ts';
import type { World } from './world.ts';

/** The auditor writes a proxy off after eight silent intervals. */
const LONGEST_HARMLESS_SILENCE_MS = 7 * INTERVAL_MS;

export class Proxy implements Witness {
  readonly name: string;
  readonly isOutdated: boolean;
  readonly tap: Tap;
  readonly connections = new Set<Connection>();
  readonly gaps: Disturbance[] = [];
  readonly flushes: { markedAt: number; cutAt: number }[] = [];
  accepted = 0;
  reportedUntil: number;
  /** The proxy's writes to the report topic fail until this time. */
  cutOffUntil = -Infinity;
  readonly #world: World;
  #state: 'serving' | 'stopping' | 'gone' = 'serving';
  #isReporting = false;
  /** The disturbances that last for as long as the proxy serves clients. */
  readonly #disturbances: Disturbance[] = [];
  readonly #untilNextCut: Disturbance[] = [];

  constructor(world: World, isOutdated = false) {
    this.isOutdated = isOutdated;
    this.#world = world;
    world.truth.proxies.push(this);
    this.name = `proxy-${world.serial()}`;
    const overloaded = world.strikes('overload');
    const { grid, trustsAddresses } = world;
    const now = world.skewedClock();
    const options = { name: this.name, intervalMs: INTERVAL_MS, grid, trustsAddresses, now };
    const topicId = (): string => world.logs[0]!.topicId;
    this.tap = world.product.newTap({ ...options, overloaded, isOutdated, topicId });
    world.trace?.(
      `${this.name} starts${overloaded ? ', overloaded' : ''}${isOutdated ? ', outdated' : ''}`,
    );
    if (overloaded) this.#disturb('overloaded proxy');
    if (isOutdated) this.#disturb('outdated proxy');

    // A proxy makes itself known to the auditor before it serves any client.
    world.publish(this.tap.mark());
    world.publish(this.tap.flush(false));
    this.reportedUntil = world.now;
    this.flushes.push({ markedAt: world.now, cutAt: world.now });
    world.after(world.random.between(1, INTERVAL_MS), () => this.#report());
  }

  /** What the proxy has seen since its last flush is never reported. */
  kill(): void {
    this.#world.trace?.(`${this.name} is killed`);
    this.#state = 'gone';
    this.#closeConnections();
    this.#lose();
  }

  /** As on SIGTERM. It gives up if it cannot write its last reports. */
  stop(): void {
    if (this.#world.now < this.cutOffUntil) return this.kill();
    this.#world.trace?.(`${this.name} stops`);
    this.#state = 'stopping';
    this.#drain();
  }

  /** Most requests name a topic, so all between two cuts may be about the old one or the new one. */
  loseTrackOfTopic(): void {
    if (this.#state === 'gone') return;
    const about = { cause: 'topic made again', since: this.reportedUntil, until: NEVER } as const;
    const disturbance = this.#world.disturb(about);
    this.#untilNextCut.push(disturbance);
    this.gaps.push(disturbance);
  }

  #drain(): void {
    const isBusy = this.connections.values().some((connection) => connection.awaitsResponse);
    if (isBusy || this.#isReporting) return this.#world.after(50, () => this.#drain());
    this.#closeConnections();
    this.#state = 'gone';
    this.#world.publish(this.tap.mark());
    this.#world.publish(this.tap.flush(true));
    this.reportedUntil = NEVER;
  }

  #closeConnections(): void {
    for (const connection of this.connections) connection.drop(false);
    this.#end(this.#disturbances);
    this.#end(this.#untilNextCut);
  }

  #end(disturbances: Disturbance[]): void {
    for (const disturbance of disturbances.splice(0)) disturbance.until = this.#world.now;
  }

  #disturb(cause: Disturbance['cause']): void {
    const disturbance = this.#world.disturb({ cause, until: NEVER });
    this.#disturbances.push(disturbance);
    if (cause === 'overloaded proxy') this.gaps.push(disturbance);
  }

  #lose(): void {
    const world = this.#world;
    world.disturb({ cause: 'lost proxy', since: this.reportedUntil });
    world.settleIn(70_000);
  }

  #report(): void {
    if (this.#state !== 'serving') return;
    const world = this.#world;
    const markedAt = world.now;
    const due = markedAt + INTERVAL_MS;
    this.#isReporting = true;
    this.#write(this.tap.mark(), () => {
      const cutAt = world.now;
      this.flushes.push({ markedAt, cutAt });
      this.#end(this.#untilNextCut);
      const landed = (): void => {
        if (world.now - this.reportedUntil > LONGEST_HARMLESS_SILENCE_MS) this.#lose();
        this.reportedUntil = cutAt;
      };
      const acknowledged = (): void => {
        this.#isReporting = false;
        world.after(Math.max(due - world.now, 0), () => this.#report());
      };
      this.#write(this.tap.flush(false), acknowledged, landed);
    });
  }

  /** The reports land after one delay, and the proxy hears of it after another. */
  #write(reports: string[], acknowledged: () => void, landed?: () => void): void {
    const world = this.#world;
    const delay = (): number => world.random.between(1, world.random.chance(0.1) ? 1500 : 40);
    world.after(Math.max(this.cutOffUntil - world.now, 0) + delay(), () => {
      if (this.#state === 'gone') return;
      if (world.now < this.cutOffUntil) return this.#write(reports, acknowledged, landed);
      world.publish(reports);
      landed?.();
      // The acknowledgement can be lost, and then the same reports are sent again.
      if (world.strikes('replay')) return this.#write(reports, acknowledged);
      world.after(delay(), () => {
        if (this.#state !== 'gone') acknowledged();
      });
    });
  }
}
