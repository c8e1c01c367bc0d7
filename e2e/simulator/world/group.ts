/** A consumer group: its coordinator, and whoever starts and stops its members. */
import { NEVER, type Disturbance } from '../oracle/truth.ts';
import { CommittedOffset } from './committed-offset.ts';
import { Consumer } from './consumer.ts';
import type { Library } from './libraries.ts';
import type { Log } from './log.ts';
import { resetOffsets } from './tools.ts';
import { BUSY_MS, REQUIRED_GROUP } from './settings.ts';
import type { World } from './world.ts';

export class Group {
  readonly name: string;
  readonly library: Library;
  readonly resetsToLatest: boolean;
  /** The group's one consumer assigns itself the partitions, and commits with no member id. */
  readonly isManual: boolean;
  /**
   * The consumer sends no OffsetFetch, like Flink, which restores its offsets from a checkpoint.
   */
  readonly keepsOwnOffsets: boolean;
  readonly isTransactional: boolean;
  readonly namesMemberInTransactions: boolean;
  generation = 0;
  openTransactions = 0;
  readonly #world: World;
  readonly #size: number;
  readonly #isCooperative: boolean;
  readonly #hasOneClientId: boolean;
  readonly #offsets = new Map<Log, CommittedOffset>();
  readonly #owners = new Map<Log, Consumer>();
  /**
   * The consumers that the coordinator knows of, even crashed ones, each with its bypass if any.
   */
  readonly #consumers = new Map<Consumer, Disturbance | undefined>();
  #stoppedUntil: number;
  #isBeingReset = false;

  constructor(world: World, name: string) {
    const { random } = world;
    this.#world = world;
    this.name = name;
    this.library = world.anyLibrary();
    this.resetsToLatest = random.chance(0.3);
    this.isTransactional = random.chance(0.2);
    this.isManual = !this.isTransactional && random.chance(0.15);
    this.keepsOwnOffsets = this.isManual && random.chance(0.4);
    this.namesMemberInTransactions = random.chance(0.7);
    this.#size = this.isManual ? 1 : random.pick([1, 1, 2, 3]);
    this.#isCooperative = random.chance(0.5);
    this.#hasOneClientId = random.chance(0.5);
    this.#stoppedUntil = random.chance(0.3) ? random.between(0, 20_000) : 0;
    const traits = ['resetsToLatest', 'isTransactional', 'isManual', 'keepsOwnOffsets'] as const;
    world.trace?.(`${name}: ${[this.library.sharedId, ...traits.filter((it) => this[it])].join()}`);
  }

  get hasMembers(): boolean {
    return !this.isManual && this.#consumers.size > 0;
  }

  get isCaughtUp(): boolean {
    return this.#world.logs.every((log) => this.offsetOn(log).stored === log.end);
  }

  offsetOn(log: Log): CommittedOffset {
    let offset = this.#offsets.get(log);
    if (offset) return offset;
    offset = new CommittedOffset(this.#world, log, this.name, this.name === REQUIRED_GROUP);
    this.#offsets.set(log, offset);
    return offset;
  }

  ownerOf(log: Log): Consumer | undefined {
    return this.#owners.get(log);
  }

  accepts(consumer: Consumer): boolean {
    return this.isManual || this.#consumers.has(consumer);
  }

  /** The client id of a new consumer, or of a tool that is set up like one. */
  clientId(): string {
    if (this.#world.has('shared-id')) return this.library.sharedId;
    return this.#hasOneClientId ? this.name : `${this.name}-${this.#world.serial()}`;
  }

  /** The classic protocol puts a UUID after the client id. With KIP-848, the id is opaque. */
  newMemberId({ id }: Consumer): string {
    const serial = String(this.#world.serial());
    if (this.#isCooperative && this.library.speaksKip848) return `member${serial}`;
    return `${id}-00000000-0000-4000-8000-${serial.padStart(12, '0')}`;
  }

  /** What may happen to it in one second. */
  meetChances(): void {
    const world = this.#world;
    const { random } = world;
    for (const log of world.logs) this.offsetOn(log).noteWait();
    if (world.strikes('stop-group')) {
      this.#stoppedUntil = Math.min(world.now + random.between(5000, 90_000), BUSY_MS + 50_000);
    }
    if (world.strikes('reset')) this.#isBeingReset = true;

    const running = [...this.#consumers.keys()].filter(({ isRunning }) => isRunning);
    if (this.#isBeingReset || world.now < this.#stoppedUntil) {
      for (const consumer of running) this.#end(consumer);
      if (this.#isBeingReset && this.#consumers.size + this.openTransactions === 0) this.#reset();
      return;
    }
    if (running.length > 0 && world.sometimes(0.03)) this.#end(random.pick(running));
    const present = this.isManual ? this.#consumers.size : running.length;
    if (present < this.#size && random.chance(0.7)) this.#start();
    for (const consumer of running) if (consumer.isRunning) consumer.meetChances();
  }

  rebalance(): void {
    const world = this.#world;
    const consumers = [...this.#consumers.keys()];
    const generation = ++this.generation;
    const shift = world.random.between(0, 2);
    const before = new Map(this.#owners);
    this.#owners.clear();
    const next = new Map(
      world.logs.map((log) => [log, consumers[(log.partition + shift) % consumers.length]]),
    );
    for (const consumer of consumers) {
      const keeps = (log: Log): boolean => this.#isCooperative && next.get(log) === consumer;
      for (const [log, owner] of before)
        if (owner === consumer && keeps(log)) this.#owners.set(log, owner);
      const revoked = consumer.assigned.filter(({ log }) => !keeps(log));
      for (const reading of revoked) reading.revoke();
      consumer.committer!.commitLast(revoked.filter(({ log }) => world.logs.includes(log)));
    }
    // The coordinator hands partitions out only after their last owners' commits.
    world.after(world.random.between(100, 1500), () => {
      if (generation !== this.generation) return;
      for (const [log, owner] of next) if (owner) this.#owners.set(log, owner);
      for (const { committer } of consumers) committer!.resume(world.logs);
    });
  }

  #start(): void {
    const world = this.#world;
    const direct = world.strikes('bypass');
    const program = world.program(`${this.name}.consumer`, this.clientId(), this.library, direct);
    const bypass = direct
      ? world.disturb({ cause: 'bypass', group: this.name, until: NEVER })
      : undefined;
    this.#consumers.set(new Consumer(world, this.library, program, this), bypass);
    this.rebalance();
  }

  #end(consumer: Consumer): void {
    const world = this.#world;
    const remove = (): void => {
      const bypass = this.#consumers.get(consumer);
      if (bypass) bypass.until = world.now;
      this.#consumers.delete(consumer);
      this.rebalance();
    };
    if (world.random.chance(0.6)) return consumer.stop(remove);
    consumer.crash();
    const sessionTimeoutMs = this.isManual ? 100 : world.random.pick([6000, 10_000]);
    world.after(sessionTimeoutMs, remove);
  }

  #reset(): void {
    this.#isBeingReset = false;
    this.#stoppedUntil = Math.max(this.#stoppedUntil, this.#world.now + 200);
    resetOffsets(this.#world, this);
  }
}
