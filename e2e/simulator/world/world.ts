/** One history: 90 seconds of traffic and faults, then quiet until the audit has had time to settle. */
import type { Oracle } from '../oracle/oracle.ts';
import { Truth, type Disturbance, type Party } from '../oracle/truth.ts';
import { Clock } from './clock.ts';
import type { ClientProgram } from './connection.ts';
import { chooseFaults, FAULTS, type Fault } from './faults.ts';
import type { Tap, TapOptions } from './gateway.ts';
import { Group } from './group.ts';
import { LIBRARIES, type Library } from './libraries.ts';
import { BROKERS, Log } from './log.ts';
import { Producer } from './producer.ts';
import { Proxy } from './proxy.ts';
import { Random } from './random.ts';
import { BUSY_MS, DEADLINE_MS, INTERVAL_MS } from './settings.ts';
import { startLagExporter, startReader } from './tools.ts';

const LONGEST_MS = 600_000;
const FIRST_DAY = Date.UTC(2026, 0, 1, 12);
const GARBAGE = ['', '{', 'null', '{"version":1}', '{"version":2}', '{"version":9}'];

export interface Product {
  newTap(options: TapOptions): Tap;
  newAuditor(world: World, oracle: Oracle): { start(): Promise<void>; finish(): void };
}

export interface WorldOptions {
  /** The history begins with proxies that write version 1 reports, and replaces them one by one. */
  upgrade?: boolean;
  /** A fault that the history has, beside those that its seed chooses. */
  fault?: Fault;
  /** Is given each event, report and change of verdict. */
  print?: (line: string) => void;
}

export class World {
  readonly random: Random;
  readonly truth: Truth;
  readonly product: Product;
  readonly grid: number;
  /** The proxies see their clients' true addresses, and are told so. */
  readonly trustsAddresses: boolean;
  readonly groups: Group[] = [];
  readonly proxies: Proxy[] = [];
  /** One of these may still be stopping, with its last reports to come. */
  readonly #replaced: Proxy[] = [];
  /** The report topic. */
  readonly reports: string[] = [];
  /** The partitions of the topic as it is now. */
  logs: Log[] = [];
  readonly trace: ((event: string) => void) | undefined;
  readonly #clock = new Clock();
  readonly #sharedLibrary: Library;
  #serial = 0;
  #settledAt = BUSY_MS + 20_000;

  constructor(seed: number, product: Product, { upgrade = false, fault, print }: WorldOptions) {
    const random = (this.random = new Random(seed));
    const faults: Set<string> = chooseFaults(seed, random);
    if (fault) faults.add(fault);
    if (upgrade) faults.add('upgrade');
    this.truth = new Truth(faults, INTERVAL_MS, DEADLINE_MS);
    this.product = product;
    this.grid = random.pick([7, 50, 10_000]);
    this.trustsAddresses = random.chance(0.15);
    this.#sharedLibrary = random.pick(LIBRARIES);
    this.trace =
      print && ((event) => print(`${(this.now / 1000).toFixed(3).padStart(8)} ${event}`));
  }

  get now(): number {
    return this.#clock.now;
  }

  after(delayMs: number, run: () => void | Promise<void>): void {
    this.#clock.after(delayMs, run);
  }

  /** A number that this history has not used yet. */
  serial(): number {
    return ++this.#serial;
  }

  has(fault: Fault): boolean {
    return this.truth.faults.has(fault);
  }

  sometimes(probability: number): boolean {
    return this.now < BUSY_MS && this.random.chance(probability);
  }

  strikes(fault: Fault, probability: number = FAULTS[fault]): boolean {
    return this.has(fault) && this.sometimes(probability);
  }

  disturb(about: Pick<Disturbance, 'cause'> & Partial<Disturbance>): Disturbance {
    const disturbance = { since: this.now, until: this.now, ...about };
    this.truth.disturbances.push(disturbance);
    return disturbance;
  }

  /** Keeps the history going for as long as the audit may take over what has just happened. */
  settleIn(delayMs: number): void {
    this.#settledAt = Math.max(this.#settledAt, this.now + delayMs);
  }

  publish(reports: readonly string[]): void {
    for (const report of reports) {
      this.trace?.(`report ${this.reports.length}: ${report}`);
      this.reports.push(report);
    }
  }

  /** The auditor looks at the cluster. What this returns is called if its reports are written. */
  noteSurvey(): () => void {
    const { now } = this;
    const logs = this.logs.filter(({ online }) => online);
    const looks = logs.flatMap((log) => this.groups.map((group) => group.offsetOn(log).look()));
    return () => {
      this.truth.surveys.push(now);
      for (const show of looks) show();
      for (const { truth } of logs) truth.surveyedAt.push(now);
    };
  }

  skewedClock(): () => number {
    const mostMs = this.random.pick([0, 300, 300, 2000, 300_000]);
    const skew = this.random.between(-mostMs, mostMs);
    return () => FIRST_DAY + this.now + skew;
  }

  anyLibrary(): Library {
    return this.has('shared-id') ? this.#sharedLibrary : this.random.pick(LIBRARIES);
  }

  program(role: string, id: string, { software }: Library, direct: boolean): ClientProgram {
    const host = `10.1.0.${this.random.between(1, 2)}`;
    return { name: `${role}-${this.serial()}`, id, software, host, direct };
  }

  partyOf(program: ClientProgram, group: string | undefined, isMember: boolean): Party {
    const { name, id, software, host } = program;
    const identity = `${id}/${software}${this.trustsAddresses ? `@${host}` : ''}`;
    return { name, identity, group, isMember };
  }

  async run(oracle: Oracle): Promise<void> {
    const { random } = this;
    this.trace?.(`faults: ${[...this.truth.faults].join(', ') || 'none'}; grid ${this.grid}`);
    this.#createTopic(random.pick([1, 1, 1, 1, 1, 1, 2, 2, 3]));
    for (let left = random.between(1, 3); left > 0; left--) {
      this.groups.push(new Group(this, `group-${this.groups.length}`));
    }
    for (let left = random.between(1, 3); left > 0; left--) {
      this.proxies.push(new Proxy(this, this.truth.faults.has('upgrade')));
    }
    const auditor = this.product.newAuditor(this, oracle);
    await auditor.start();

    const producer = new Producer(this);
    this.#eachSecond(() => this.#strikeCluster(producer));
    for (const group of this.groups) this.#eachSecond(() => group.meetChances());
    if (random.chance(0.3)) startLagExporter(this);
    await this.#clock.runUntil(() => this.#isOver());
    auditor.finish();
  }

  #isOver(): boolean {
    if (this.now > LONGEST_MS) throw new Error('the groups never caught up with the log');
    if (this.now < this.#settledAt) return false;
    if (this.groups.every((group) => group.isCaughtUp)) return true;
    this.settleIn(1000);
    return false;
  }

  #eachSecond(run: () => void): void {
    const again = (): void => {
      run();
      this.after(this.random.between(500, 1500), again);
    };
    this.after(this.random.between(1, 1000), again);
  }

  /** At some moment of the coming second. */
  #soon(run: () => void): void {
    this.after(this.random.between(0, 999), run);
  }

  #createTopic(partitions: number): void {
    const topicId = `topic-${this.serial()}`;
    this.logs = Array.from({ length: partitions }, (_, index) => new Log(this, topicId, index));
  }

  #strikeCluster(producer: Producer): void {
    const { random } = this;
    for (const index of this.proxies.keys()) this.#strikeProxy(index);
    for (const log of this.logs) {
      this.#strikeLog(log, producer);
      while (this.sometimes(0.5)) this.#soon(() => producer.produce(log));
    }
    if (this.strikes('recreate')) this.#recreateTopic();
    if (this.sometimes(0.005)) startReader(this);
    if (this.strikes('garbage')) this.publish([random.pick(GARBAGE)]);
    if (this.strikes('replay')) this.publish([random.pick(this.reports)]);
  }

  #strikeProxy(index: number): void {
    const proxy = this.proxies[index]!;
    if (this.strikes('cut-off-proxy') && proxy.cutOffUntil < this.now - 10_000) {
      const durationMs = this.random.between(5000, 30_000);
      this.trace?.(`${proxy.name} cannot report for ${durationMs} ms`);
      proxy.cutOffUntil = this.now + durationMs;
      this.settleIn(durationMs + 20_000);
    }
    const restarts = this.sometimes(proxy.isOutdated ? 0.03 : 0.01);
    if (!restarts && !this.strikes('kill-proxy')) return;
    this.#replaced.push(proxy);
    this.proxies[index] = new Proxy(this);
    if (restarts) proxy.stop();
    else proxy.kill();
  }

  #strikeLog(log: Log, producer: Producer): void {
    const { random } = this;
    if (!log.online) return;
    if (log.batches.length > 0 && this.strikes('compaction')) log.compact(random.pick(log.batches));
    if (this.strikes('retention')) log.expireBelow(random.between(log.start, log.end));
    if (log.inSync.length === 1) return;
    if (this.sometimes(0.01)) log.elect(log.end);
    if (this.strikes('unclean-election')) this.#electUncleanly(log, producer);
  }

  /** The followers fall behind, the leader goes on alone and dies, and a follower takes over. */
  #electUncleanly(log: Log, producer: Producer): void {
    const { random } = this;
    const replicated = log.end;
    log.inSync = [log.leader];
    this.settleIn(45_000);
    const elect = (): void => {
      if (!this.logs.includes(log)) return;
      const begin = log.cutFrom(replicated);
      this.disturb({ cause: 'unclean election', partition: log.truth, begin });
      log.elect(begin);
      log.inSync = [log.leader];
      this.after(random.between(500, 5000), () => void (log.inSync = BROKERS));
    };
    this.after(random.between(0, 12_000), () => {
      producer.produce(log);
      this.trace?.(`${log.name} goes offline`);
      log.online = false;
      log.wake();
      this.after(random.between(500, 6000), elect);
    });
  }

  #recreateTopic(): void {
    this.trace?.('the topic is deleted and made again');
    const old = this.logs;
    this.#createTopic(old.length);
    for (const proxy of [...this.#replaced, ...this.proxies]) proxy.loseTrackOfTopic();
    for (const log of old) {
      log.truth.deletedAt = this.now;
      log.online = false;
      log.wake();
    }
    for (const group of this.groups) group.rebalance();
  }
}
