/** One history: 90 seconds of traffic and faults, then quiet until the audit has settled. */
import type { Report } from '@kafka-gatekeeper/audit';
import { Attribute } from '@kafka-gatekeeper/wire';
import { Auditor } from './auditor.ts';
import { Group } from './group.ts';
import { batchOf, Log, range } from './log.ts';
import { Proxy } from './proxy.ts';
import { Random } from './random.ts';

export const DEADLINE_MS = 60_000;
const STEP_MS = 1000;
const BUSY_MS = 90_000;
const QUIET_MS = 125_000;

export const FAULTS = [
  'seek',
  'reset',
  'retention',
  'unclean-election',
  'recreate',
  'corrupt-produce',
  'corrupt-fetch',
  'stop-group',
  'compaction',
  'direct-producer',
  'bypass',
  'shared-id',
  'kill-proxy',
  'cut-off-proxy',
  'overload',
  'kill-auditor',
  'replay',
  'garbage',
] as const;

export type Fault = (typeof FAULTS)[number];

export class World {
  readonly random: Random;
  readonly faults: ReadonlySet<Fault>;
  readonly grid: number;
  readonly reports: string[] = [];
  readonly logs = [new Log('first')];
  readonly groups: Group[];
  readonly auditor: Auditor;
  readonly proxies: Proxy[];
  now = STEP_MS;
  #made = 0;
  #time = 0;

  /** In every fifth history nothing fails: it has only what a healthy cluster does every day. */
  constructor(seed: number) {
    const random = (this.random = new Random(seed));
    const share = seed % 5 === 0 ? 0 : random.pick([0.1, 0.2, 0.4]);
    const sure = share > 0 ? [random.pick(FAULTS)] : [];
    this.faults = new Set([...sure, ...FAULTS.filter(() => random.chance(share))]);
    this.grid = random.pick([7, 50, 10_000]);
    this.proxies = range(0, random.between(1, 3)).map(() => this.#newProxy());
    this.groups = range(0, random.between(1, 3)).map((index) => new Group(this, `group-${index}`));
    const policy = {
      name: 'billing',
      owner: 'finops',
      groups: ['group-0'],
      deadline_ms: DEADLINE_MS,
    };
    this.auditor = new Auditor(this, { ...policy, full: random.chance(0.2) });
  }

  get log(): Log {
    return this.logs.at(-1)!;
  }

  /** No two events share a millisecond. */
  time(): number {
    return (this.#time = Math.max(this.#time + 1, this.now));
  }

  has(fault: Fault): boolean {
    return this.faults.has(fault);
  }

  sometimes(probability: number): boolean {
    return this.now < BUSY_MS && this.random.chance(probability);
  }

  strikes(fault: Fault, probability: number): boolean {
    return this.has(fault) && this.sometimes(probability);
  }

  anyProxy(): Proxy {
    return this.random.pick(this.proxies);
  }

  publish(reports: readonly Report[]): void {
    this.reports.push(...reports.map((report) => JSON.stringify(report)));
  }

  async run(): Promise<this> {
    for (; this.now < BUSY_MS + QUIET_MS; this.now += STEP_MS) {
      this.#strikeProxies();
      this.#strikeLog();
      while (this.log.online && this.sometimes(0.5)) this.#produce();
      for (const group of this.groups) {
        if (this.strikes('stop-group', 0.01))
          group.stoppedUntil = Math.min(
            this.now + this.random.between(5, 90) * 1000,
            BUSY_MS + 50_000,
          );
        if (this.strikes('reset', 0.015)) {
          group.reset(
            this.random.between(this.log.start, this.log.end),
            this.strikes('bypass', 0.5),
          );
        }
        group.step();
      }
      for (const proxy of this.proxies) proxy.step();
      if (this.strikes('garbage', 0.1))
        this.reports.push(this.random.pick(['', '{', 'null', '{"version":1}', '{"version":9}']));
      if (this.strikes('replay', 0.1)) this.reports.push(this.random.pick(this.reports));
      await this.auditor.step();
    }
    this.auditor.catchUp();
    return this;
  }

  #newProxy(): Proxy {
    return new Proxy(this, `proxy-${this.#made++}`, this.strikes('overload', 0.7) ? 6 : 100_000);
  }

  #strikeProxies(): void {
    for (const [index, proxy] of this.proxies.entries()) {
      if (this.strikes('cut-off-proxy', 0.01) && proxy.cutOffUntil < this.now - 10_000) {
        proxy.cutOffUntil = this.now + this.random.between(5, 30) * 1000;
      }
      const restarts = this.sometimes(0.01);
      if (restarts) proxy.signOff();
      if (restarts || this.strikes('kill-proxy', 0.01)) this.proxies[index] = this.#newProxy();
    }
  }

  #strikeLog(): void {
    const { log, random } = this;
    if (!log.online) {
      log.online = random.chance(0.3);
      const cuts = log.cuts().slice(-12);
      if (log.online) log.elect(cuts.length > 0 ? random.pick(cuts) : log.end);
      return;
    }
    if (this.sometimes(0.01)) log.elect(log.end);
    if (this.strikes('unclean-election', 0.015)) log.online = false;
    if (log.stored.length > 0 && this.strikes('compaction', 0.3))
      log.compact(random.pick(log.stored));
    if (this.strikes('retention', 0.03)) {
      log.start = random.between(log.start, log.end);
      for (const group of this.groups) group.truth.pass(log.start);
    }
    if (this.strikes('recreate', 0.01)) {
      for (const group of this.groups) group.truth.pass(log.end);
      this.logs.push(new Log(`again-${this.now}`));
    }
  }

  #produce(): void {
    const { log, random } = this;
    const begin = log.end;
    const sent = range(0, random.between(1, 8)).map(() => `record ${this.#made++}`);
    const transaction = random.chance(0.15) ? random.pick(['commit', 'abort'] as const) : undefined;
    // The same as acks=0, and as a lost acknowledgement: no proxy learns the offsets.
    if (this.strikes('direct-producer', 0.4)) return log.append(sent, this.now, transaction);
    const changed = this.strikes('corrupt-produce', 0.02);
    log.append(changed ? sent.map((value) => `${value}!`) : sent, this.now, transaction);
    for (const offset of range(begin, begin + sent.length)) {
      log.acknowledged.add(offset);
      if (changed) log.corrupted.add(offset);
    }
    const batch = batchOf(sent, begin, transaction ? Attribute.transactional : 0);
    do this.anyProxy().cover('producer', 'producer', batch, begin);
    while (random.chance(0.05));
  }
}
