/** One run of a consuming application: a member, a manual assignment, or a reader with no group. */
import type { Party } from '../oracle/truth.ts';
import { Committer } from './committer.ts';
import type { ClientProgram } from './connection.ts';
import { Fetcher } from './fetcher.ts';
import type { Group } from './group.ts';
import type { Library } from './libraries.ts';
import { BROKERS, type Log } from './log.ts';
import { Reading } from './reading.ts';
import type { World } from './world.ts';

export class Consumer implements ClientProgram {
  readonly name: string;
  readonly id: string;
  readonly software: string;
  readonly host: string;
  readonly direct: boolean;
  readonly library: Library;
  readonly party: Party;
  readonly maxWaitMs: number;
  readonly readings: Reading[] = [];
  /** Undefined for a reader with no group. */
  readonly committer: Committer | undefined;
  isRunning = true;
  readonly #world: World;
  readonly #group: Group | undefined;
  readonly #fetchers: Fetcher[];

  constructor(world: World, library: Library, program: ClientProgram, group?: Group) {
    this.#world = world;
    this.#group = group;
    this.library = library;
    this.name = program.name;
    this.id = program.id;
    this.software = program.software;
    this.host = program.host;
    this.direct = program.direct;
    this.party = world.partyOf(program, group?.name, group?.isManual === false);
    this.maxWaitMs = world.random.pick([500, 2000, 5000, 5000]);
    this.#fetchers = BROKERS.map((broker) => new Fetcher(world, this, broker));
    this.committer = group && new Committer(world, group, this);
    world.trace?.(`${this.name} starts as ${this.party.identity}${this.direct ? ', direct' : ''}`);
    this.#pollLater();
  }

  get assigned(): Reading[] {
    return this.readings.filter(({ isAssigned }) => isAssigned);
  }

  readingOf(log: Log): Reading {
    let reading = this.readings.find((each) => each.log === log);
    if (reading) return reading;
    reading = new Reading(this.#world, this, log, this.#group?.offsetOn(log).truth);
    this.readings.push(reading);
    return reading;
  }

  /** Starts to read a partition. A negative offset stands for none. */
  take(log: Log, offset: number): void {
    const reading = this.readingOf(log);
    if (offset < 0) reading.assignByDefault(this.#resetOffsetOn(log));
    else reading.assign(offset);
    // Applications seek from their rebalance listeners, before the first fetch.
    if (this.#group && this.#world.strikes('seek', 0.1)) this.#seekForward(reading);
    else if (this.#world.sometimes(0.03)) this.#seekBack(reading);
    this.#fetch();
  }

  outOfRange(reading: Reading): void {
    reading.resetOffset(this.#resetOffsetOn(reading.log));
    if (!this.library.commitsSeeks) return;
    this.committer?.commitOffset(reading, this.#group!.resetsToLatest ? -1 : -2);
  }

  /** What may happen to it in one second. */
  meetChances(): void {
    const world = this.#world;
    if (world.sometimes(0.05)) {
      world.trace?.(`${this.name} loses connections`);
      for (const { connection } of this.#fetchers)
        if (world.random.chance(0.7)) connection?.close();
      if (world.random.chance(0.7)) this.committer?.disconnect();
    }
    for (const reading of this.assigned) {
      if (world.sometimes(0.02)) reading.pause(world.random.between(100, 4000));
      if (world.sometimes(0.02)) this.#seekBack(reading);
      if (world.strikes('seek')) this.#seekForward(reading);
    }
  }

  /** A last fetch may be answered between the commit and the close. */
  stop(stopped?: () => void): void {
    this.#world.trace?.(`${this.name} stops`);
    const close = (): void => {
      const lingerMs = this.#world.random.between(0, 1500);
      this.#world.after(lingerMs, () => this.#disconnect());
      stopped?.();
    };
    const readings = this.#halt();
    if (this.committer) this.committer.leave(readings, close);
    else close();
  }

  crash(): void {
    const hostDies = this.#world.random.chance(0.3);
    this.#world.trace?.(`${this.name} crashes${hostDies ? ' with its host' : ''}`);
    this.#halt();
    this.#disconnect(hostDies);
  }

  #halt(): Reading[] {
    const { assigned } = this;
    this.isRunning = false;
    for (const reading of assigned) reading.revoke();
    return assigned;
  }

  #disconnect(hostHasDied = false): void {
    for (const { connection } of this.#fetchers) connection?.close(hostHasDied);
    this.committer?.disconnect(hostHasDied);
  }

  #resetOffsetOn(log: Log): number {
    const where = this.#group?.resetsToLatest ? 'latest' : 'earliest';
    const offset = where === 'latest' ? log.end : log.start;
    const { tapped } = this.#fetchers[BROKERS.indexOf(log.leader)]!.connect();
    tapped?.list(where, { log, offset });
    return offset;
  }

  #seekBack(reading: Reading): void {
    const { position } = reading;
    this.#seek(reading, this.#world.random.between(Math.max(position - 60, 0), position));
  }

  #seekForward(reading: Reading): void {
    const { position, log } = reading;
    if (position < log.end) this.#seek(reading, this.#world.random.between(position + 1, log.end));
  }

  #seek(reading: Reading, target: number): void {
    reading.seek(target);
    if (this.library.commitsSeeks) this.committer?.commitOffset(reading, target);
  }

  #pollLater(): void {
    const { random } = this.#world;
    this.#world.after(random.between(200, 1800), () => {
      if (!this.isRunning) return;
      for (const reading of this.readings) {
        reading.hand(random.chance(0.5) ? random.between(0, 8) : 60);
      }
      this.committer?.afterPoll();
      this.#fetch();
      this.#pollLater();
    });
  }

  #fetch(): void {
    for (const fetcher of this.#fetchers) fetcher.fetch();
  }
}
