/** A consumer group with one member at a time, and the truth about what it was served. */
import { batchOf, range, type Log } from './log.ts';
import type { Proxy } from './proxy.ts';
import type { World } from './world.ts';

export class Truth {
  /** From where it owes records. */
  start: number | undefined;
  reached = 0;
  readonly served = new Set<number>();
  /** Read and committed around the gateway, and not yet shown by an offset that anybody saw. */
  readonly readDirectly = new Set<number>();
  /** Unserved at the moment when a commit, or the log's start, passed them. */
  readonly passed = new Set<number>();
  /** Those of them that it had not read around the gateway either. */
  readonly passedUnread = new Set<number>();
  /** When somebody first saw it advance around the gateway. Until then, nothing tells of that. */
  bypassSeenAt = Infinity;
  highestSeen: number | undefined;
  longestWait = 0;
  #passedTo = 0;

  pass(end: number): void {
    for (const offset of range(Math.max(this.start ?? end, this.#passedTo), end)) {
      if (this.served.has(offset)) continue;
      this.passed.add(offset);
      if (!this.readDirectly.has(offset)) this.passedUnread.add(offset);
    }
    if (this.start !== undefined) this.#passedTo = Math.max(this.#passedTo, end);
  }
}

export class Group {
  readonly name: string;
  readonly truths = new Map<Log, Truth>();
  stoppedUntil = 0;
  readonly #world: World;
  readonly #resetsToLatest: boolean;
  readonly #transactional: boolean;
  #client = '';
  #members = 0;
  /** A member that goes around the gateway has got a record only once it commits past it. */
  readonly #takenDirectly = new Set<number>();
  #direct = false;
  #storedDirectly = false;
  #storedAt = 0;
  #fetchVia: Proxy | undefined;
  #commitVia: Proxy | undefined;
  #log: Log | undefined;
  #position = 0;
  #processed = 0;

  constructor(world: World, name: string) {
    this.#world = world;
    this.name = name;
    this.#resetsToLatest = world.random.chance(0.3);
    this.#transactional = world.random.chance(0.2);
  }

  get truth(): Truth {
    const { log } = this.#world;
    if (!this.truths.has(log)) this.truths.set(log, new Truth());
    return this.truths.get(log)!;
  }

  step(): void {
    const world = this.#world;
    const { log, random } = world;
    this.truth.longestWait = Math.max(this.truth.longestWait, this.#wait());
    if (world.now < this.stoppedUntil) return;

    if (this.#log !== log || world.sometimes(0.03)) this.#join();
    if (world.sometimes(0.05)) this.#fetchVia = this.#commitVia = undefined;
    if (world.sometimes(0.02))
      this.#seek(random.between(Math.min(this.truth.start ?? 0, this.#position), this.#position));
    if (world.strikes('seek', 0.03)) this.#seek(random.between(this.#position, log.end));
    if (log.online && random.chance(0.8)) this.#fetch();
    if (random.chance(0.4)) this.#commit();
  }

  /** Somebody who reports has looked up its offset. */
  sight(): void {
    const { truth } = this;
    const committed = this.#world.log.committed.get(this.name);
    if (committed === undefined) return;
    const advanced = committed > (truth.highestSeen ?? committed);
    truth.highestSeen = Math.max(truth.highestSeen ?? 0, committed);
    if (!this.#storedDirectly) return;
    if (advanced) truth.bypassSeenAt = Math.min(truth.bypassSeenAt, this.#world.now);
    for (const offset of [...truth.readDirectly].filter((it) => it < committed)) {
      truth.readDirectly.delete(offset);
      truth.served.add(offset);
    }
  }

  /** As Kafka's own tool does it: on a stopped group, after a look at its offset. */
  reset(offset: number, direct: boolean): void {
    const { log, now } = this.#world;
    if (!log.committed.has(this.name)) return;
    const proxy = direct ? undefined : this.#world.anyProxy();
    if (proxy) this.sight();
    proxy?.position('resume', 'admin', this.name, log.committed.get(this.name)!);
    this.#takenDirectly.clear();
    this.#store(offset, direct);
    proxy?.position('reset', 'admin', this.name, offset);
    this.#log = undefined;
    this.stoppedUntil = Math.max(this.stoppedUntil, now + 2000);
  }

  /** The age of its oldest uncommitted record. A commit covers none that is written after it. */
  #wait(): number {
    const { log, now } = this.#world;
    const committed = log.committed.get(this.name) ?? 0;
    for (const [offset, time] of log.owed) {
      if (offset >= log.start && (offset >= committed || time > this.#storedAt)) return now - time;
    }
    return 0;
  }

  #join(): void {
    const world = this.#world;
    const { log } = world;
    this.#log = log;
    this.#takenDirectly.clear();
    this.#client = world.has('shared-id') ? 'rdkafka' : `${this.name}-${this.#members++}`;
    this.#direct = world.strikes('bypass', 0.3);
    this.#fetchVia = this.#commitVia = undefined;
    const committed = log.committed.get(this.name);
    if (!this.#direct) this.sight();
    this.#via('commit')?.position('resume', this.#client, this.name, committed ?? -1);
    this.#seek(committed ?? log.start);
  }

  #seek(offset: number): void {
    this.#position = this.#processed = offset;
  }

  #via(use: 'fetch' | 'commit'): Proxy | undefined {
    if (this.#direct) return undefined;
    const alive = (proxy: Proxy | undefined): Proxy =>
      proxy && this.#world.proxies.includes(proxy) ? proxy : this.#world.anyProxy();
    if (use === 'fetch') return (this.#fetchVia = alive(this.#fetchVia));
    return (this.#commitVia = alive(this.#commitVia));
  }

  #fetch(): void {
    const world = this.#world;
    const { log } = world;
    if (this.#position < log.start || this.#position > log.end) {
      this.#seek(this.#resetsToLatest ? log.end : log.start);
    }
    for (const stored of log.from(this.#position, world.random.between(1, 6))) {
      let { batch } = stored;
      const offsets = range(this.#position, batch.lastOffset + 1);
      this.truth.start ??= this.#position;
      const whole = !batch.isControl && batch.count === batch.lastOffsetDelta + 1;
      if (whole && world.strikes('corrupt-fetch', 0.01)) {
        batch = batchOf(
          range(0, batch.count).map(() => 'changed'),
          batch.baseOffset,
        );

        for (const offset of offsets) log.corrupted.add(offset);
      }
      this.#via('fetch')?.cover('consumer', this.#client, batch, this.#position);
      for (const offset of offsets)
        (this.#direct ? this.#takenDirectly : this.truth.served).add(offset);
      this.#position = batch.lastOffset + 1;
    }
  }

  #commit(): void {
    const { random } = this.#world;
    this.#processed = random.chance(0.6)
      ? this.#position
      : random.between(this.#processed, this.#position);
    const proxy = this.#via('commit');
    if (!this.#transactional) proxy?.position('commit', this.#client, this.name, this.#processed);
    else proxy?.position('provisional', `${this.name}-producer`, this.name, this.#processed);
    if (!this.#transactional || !this.#world.sometimes(0.2))
      this.#store(this.#processed, this.#direct);
  }

  #store(offset: number, direct: boolean): void {
    [this.#storedDirectly, this.#storedAt] = [direct, this.#world.now];
    const { truth } = this;
    const { log } = this.#world;
    log.committed.set(this.name, offset);
    if (!direct) truth.highestSeen = Math.max(truth.highestSeen ?? 0, offset);
    for (const taken of [...this.#takenDirectly].filter((it) => it < offset)) {
      truth.readDirectly.add(taken);
      this.#takenDirectly.delete(taken);
    }
    truth.start ??= offset;
    truth.reached = Math.max(truth.reached, Math.min(offset, log.end));
    truth.pass(offset);
  }
}
