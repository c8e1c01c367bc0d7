/** One consumer on one partition: what it has fetched, and what its application was handed. */
import {
  NEVER,
  type Disturbance,
  type Entry,
  type GroupTruth,
  type Party,
} from '../oracle/truth.ts';
import type { Connection } from './connection.ts';
import type { Consumer } from './consumer.ts';
import type { Log } from './log.ts';
import type { World } from './world.ts';

export interface Received {
  readonly entry: Entry;
  readonly intact: boolean;
}

export class Reading {
  readonly log: Log;
  isAssigned = false;
  pausedUntil = 0;
  /** The broker that the consumer takes for the leader. */
  leader: number;
  fetchOffset = 0;
  /** Rises whenever a fetch that is under way has become useless. */
  version = 0;
  isFetching = false;
  startedAt: number | undefined;
  /** The consumer's position before the last poll, which is what an automatic commit stores. */
  previousPosition = 0;
  readonly #world: World;
  readonly #consumer: Consumer;
  /** Undefined for a reader with no group. */
  readonly #truth: GroupTruth | undefined;
  #buffer: Received[] = [];
  #handed: Entry[] = [];
  #lastEpoch: number | undefined;
  #lastFetch: { connection: Connection; offset: number } | undefined;
  /** The end of the last response that was written to it. */
  #sentTo = 0;
  /** Jumped over since its last fetch. */
  #jumped: Entry[] = [];

  constructor(world: World, consumer: Consumer, log: Log, truth: GroupTruth | undefined) {
    this.#world = world;
    this.#consumer = consumer;
    this.#truth = truth;
    this.log = log;
    this.leader = log.leader;
  }

  /** The next offset that the application gets. */
  get position(): number {
    return this.#buffer[0]?.entry.offset ?? this.fetchOffset;
  }

  get wantsRecords(): boolean {
    if (!this.isAssigned || this.isFetching || this.#world.now < this.pausedUntil) return false;
    return this.#buffer.length < this.#consumer.library.prefetch;
  }

  assign(offset: number): void {
    this.#world.trace?.(`${this.#consumer.name} takes ${this.log.name} at ${offset}`);
    if (this.log.truth.fetchers.values().some((it) => this.#isFellow(it))) {
      this.#disturb('handover between members with one client id');
    }
    // Another committer has taken the group past these, so no later commit of this one passes them.
    const isPassedByOther = (entry: Entry): boolean =>
      entry.offset < offset &&
      this.#truth!.fateOf(entry).passes.some(({ by }) => by !== this.#consumer.party);
    this.#handed = this.#handed.filter((entry) => !isPassedByOther(entry));
    this.isAssigned = true;
    this.startedAt = undefined;
    this.#jumped = [];
    this.#moveTo(offset);
  }

  /** The consumer's group has no committed offset. */
  assignByDefault(offset: number): void {
    // The consumer may have gone to `latest`, and discarded what it had fetched.
    if (this.#lastFetch) this.#disturb('second start with no offset');
    this.assign(offset);
  }

  revoke(): void {
    this.isAssigned = false;
    this.version++;
  }

  seek(target: number): void {
    const { position, log } = this;
    const world = this.#world;
    world.trace?.(`${this.#consumer.name} seeks on ${log.name} from ${position} to ${target}`);
    if (this.#truth && target > position) {
      this.#disturb('forward seek', target);
      this.#noteJump(position, target);
    }
    this.#moveTo(target);
  }

  pause(durationMs: number): void {
    this.#world.trace?.(`${this.#consumer.name} pauses ${this.log.name} at ${this.position}`);
    this.pausedUntil = this.#world.now + durationMs;
    if (!this.#consumer.library.refetchesAfterPause) return;
    this.fetchOffset = this.position;
    this.#buffer = [];
    this.version++;
  }

  /** The application's poll. */
  hand(most: number): void {
    const { now } = this.#world;
    if (!this.isAssigned || now < this.pausedUntil) return;
    this.previousPosition = this.position;
    const taken = this.#buffer.splice(0, most);
    if (!this.#truth || taken.length === 0) return;
    const [begin, end] = [this.previousPosition, taken.at(-1)!.entry.offset + 1];
    this.#world.trace?.(`${this.#consumer.name} is handed [${begin}, ${end}) of ${this.log.name}`);
    for (const { entry, intact } of taken) {
      const fate = this.#truth.fateOf(entry);
      fate.handedAt = Math.min(fate.handedAt, now);
      fate.handedIntact ||= intact;
      this.#handed.push(entry);
    }
  }

  /** Leaves out what has been vouched for in plain sight, which nothing can add to. */
  handedBelow(offset: number): Entry[] {
    this.#handed = this.#handed.filter((it) => this.#truth!.fateOf(it).vouchShownAt === NEVER);
    return this.#handed.filter((entry) => entry.offset < offset);
  }

  /** A fetch at `fetchOffset` goes out. */
  ask(connection: Connection): void {
    const { fetchOffset: offset, log } = this;
    const last = this.#lastFetch;
    if (last && last.connection !== connection && offset < last.offset) {
      this.#disturb('refetch on a new connection', offset);
    }
    if (last?.connection !== connection || last.offset !== offset) {
      this.#world.trace?.(
        `${this.#consumer.name} fetches ${log.name} at ${offset} on ${connection.name}`,
      );
    }
    this.noteJumpInsideBuffer();
    this.#jumped = [];
    this.#lastFetch = { connection, offset };
    this.isFetching = true;
    log.truth.fetchers.add(this.#consumer.party);
  }

  /** A response is written, which the consumer may never read. */
  sent(records: readonly Received[]): void {
    const { party } = this.#consumer;
    for (const { entry } of records) if (!entry.sentTo.includes(party)) entry.sentTo.push(party);
    this.#sentTo = records.at(-1)!.entry.offset + 1;
    this.noteJumpInsideBuffer();
  }

  receive(records: readonly Received[], leaderEpoch: number | undefined): void {
    this.startedAt ??= this.fetchOffset;
    this.#buffer.push(...records);
    this.fetchOffset += records.length;
    this.#lastEpoch = leaderEpoch ?? this.#lastEpoch;
  }

  /** The records that the consumer has already buffered are still handed to the application. */
  resetOffset(offset: number): void {
    this.#world.trace?.(
      `${this.#consumer.name} is out of range on ${this.log.name}, goes to ${offset}`,
    );
    this.fetchOffset = offset;
    this.#lastEpoch = undefined;
    this.#noteLowest();
  }

  /** Goes back to where a new leader's log parts from what it has read. */
  checkForTruncation(): void {
    if (this.#lastEpoch === undefined || !this.#consumer.library.detectsTruncation) return;
    const end = this.log.endOfEpoch(this.#lastEpoch);
    if (end < this.fetchOffset) this.seek(Math.min(end, this.position));
  }

  /** The wire cannot show a jump to an offset that the consumer has been sent already. */
  noteJumpInsideBuffer(): void {
    if (this.fetchOffset > this.#sentTo) return;
    for (const entry of this.#jumped) {
      if (entry.offset >= this.fetchOffset || !entry.sentTo.includes(this.#consumer.party))
        continue;
      const fate = this.#truth!.fateOf(entry);
      fate.jumpedInsideBufferBy ??= [];
      fate.jumpedInsideBufferBy.push(this.#consumer.party);
    }
  }

  #isFellow(other: Party): boolean {
    const { party } = this.#consumer;
    return other !== party && other.group === party.group && other.identity === party.identity;
  }

  #disturb(cause: Disturbance['cause'], end?: number): void {
    if (!this.#truth) return;
    this.#world.disturb({ cause, partition: this.log.truth, group: this.#truth.name, end });
  }

  #noteJump(from: number, to: number): void {
    for (const entry of this.log.entries.slice(from, to)) {
      const fate = this.#truth!.fateOf(entry);
      fate.jumpedAt = Math.min(fate.jumpedAt, this.#world.now);
      this.#jumped.push(entry);
    }
  }

  #moveTo(offset: number): void {
    this.fetchOffset = this.previousPosition = offset;
    this.#buffer = [];
    this.#lastEpoch = undefined;
    this.version++;
    this.#noteLowest();
  }

  #noteLowest(): void {
    if (!this.#truth) return;
    this.#truth.lowestPosition = Math.min(this.#truth.lowestPosition, this.fetchOffset);
  }
}
