/** Writes reports by hand into a ledger, for the cases that need an exact order. */
import {
  ReportSequencer,
  type Fact,
  type PartitionTraffic,
  type ReportOf,
} from '@kafka-gatekeeper/audit';
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import { findingsOf, Ledger, questionsOf, viewOf } from '../src/index.ts';
import type { Policy } from '../src/state.ts';
import type { VerdictRange } from '../src/verdicts.ts';
import { Consumer, type ConsumerOptions } from './consumer.ts';
import { Log, PLACE, totalsOf } from './log.ts';

const ROUND_MS = 5000;
const POLICY = {
  name: 'finops/billing',
  owner: 'finops',
  groups: [],
  deadline_ms: 3_600_000,
  full: false,
};

type Traffic = Omit<PartitionTraffic, keyof typeof PLACE>;
type Client = ReportOf<'traffic'>['clients'][number];

export class Proxy {
  readonly name: string;
  /** Whether it flushes in each round. */
  isHeard = true;
  topics = ['billing'];
  advertised = 'gateway:9092';
  tick = 0;
  connections = 0;
  readonly #script: Script;

  constructor(script: Script, name: string) {
    this.#script = script;
    this.name = name;
  }

  report(client: Client, traffic: Traffic) {
    const partitions = [{ ...PLACE, ...traffic }];
    return this.#script.send(this.name, { kind: 'traffic', clients: [client], partitions });
  }

  flush(more: Partial<Fact<'flush'>> = {}) {
    const { name, topics, tick, advertised } = this;
    this.#script.send(name, { kind: 'mark' });
    const flush = { interval_ms: ROUND_MS, topics, tick, advertised, ...more };
    this.#script.send(name, { kind: 'flush', ...flush });
    if (more.final) this.isHeard = false;
  }
}

export class Script {
  readonly ledger = new Ledger(0, 1);
  readonly log = new Log();
  readonly policy: Policy;
  /** The groups' offsets, and the members of each, as the log reader will find them. */
  readonly committed = new Map<string, number>();
  readonly members = new Set<Consumer>();
  /** By how many milliseconds a reporter's clock is ahead. */
  readonly skews = new Map<string, number>();
  readonly #proxies = new Map<string, Proxy>();
  readonly #sequencers = new Map<string, ReportSequencer>();
  #time = 1_000_000_000;
  #consumers = 0;
  #held: string[] | undefined;

  /** The policy is in force, and the proxies are up, before the first record is written. */
  constructor(policy: Partial<Policy> = {}, proxies = ['a']) {
    this.policy = { ...POLICY, ...policy };
    for (const name of proxies) this.#proxies.set(name, new Proxy(this, name));
    this.rounds(2);
  }

  proxy(name = 'a') {
    return this.#proxies.get(name)!;
  }

  consumer(options: ConsumerOptions = {}) {
    return new Consumer(this, `member-${++this.#consumers}`, options);
  }

  /** An admin tool sets the group's offset. Kafka's own looks the offset up first. */
  reset(offset: number, options: ConsumerOptions = {}) {
    const tool = this.consumer({ id: 'admin', isMember: false, ...options });
    tool.lookUp().commit(offset);
  }

  /** Fills the log up to `end`, and reports the acknowledgement. */
  produce(end: number, { via = 'a', ...more }: { via?: string; conditional?: true } = {}) {
    const begin = this.log.end;
    this.log.append(end);
    this.acknowledge(this.log.run(begin, end), { via, ...more });
    return this;
  }

  acknowledge(run: ReturnType<Log['run']>, { via = 'a', ...more } = {}) {
    this.proxy(via).report({ id: 'producer' }, { produced: [{ ...run, client: 0, ...more }] });
  }

  /** A report of version 1, as the reporter library and the release's proxies write it. */
  interval(from: string, begin: number, end: number, more: Partial<Fact<'interval'>> = {}) {
    const range = { offset_begin: begin, offset_end: end };
    const totals = totalsOf(this.log.run(begin, end).parts);
    const about = { ...PLACE, tier: 'consumer', client: 'app' } as const;
    return this.send(from, { kind: 'interval', ...about, ...range, ...totals, ...more });
  }

  /** The report is numbered, but not written. */
  sign(from: string, fact: Fact) {
    if (!this.#sequencers.has(from)) {
      const now = () => this.#time + (this.skews.get(from) ?? 0);
      this.#sequencers.set(from, new ReportSequencer({ host: from, incarnation: from, now }));
    }
    return JSON.stringify(this.#sequencers.get(from)!.stamp(fact, 0));
  }

  send(from: string, fact: Fact) {
    const text = this.sign(from, fact);
    if (this.#held) return void this.#held.push(text);
    const outcome = this.write(text);
    if (outcome === 'malformed') throw new Error(`malformed: ${JSON.stringify(fact)}`);
    return outcome;
  }

  /** Returns the reports of these steps, which are numbered but not written. */
  holdBack(steps: () => void) {
    const held: string[] = [];
    this.#held = held;
    steps();
    this.#held = undefined;
    return held;
  }

  write(text: string) {
    return this.ledger.apply(this.ledger.next, parseReport(text));
  }

  /** In each round of five seconds, every proxy flushes and the log reader looks once. */
  rounds(count = 8) {
    for (let round = 0; round < count; round++) {
      this.#time += ROUND_MS;
      this.flush();
      this.look();
    }
    return this;
  }

  flush() {
    for (const proxy of this.#proxies.values()) if (proxy.isHeard) proxy.flush();
  }

  look() {
    const { ledger, log, policy, partition } = this;
    const isCurrent = partition?.epoch === log.epoch && log.state === 'online';
    const now = { clock: ledger.clock, reportedTo: ledger.reportedTo };
    const questions = isCurrent ? questionsOf(partition, now) : [];
    const inUse = new Set([...this.members].map(({ group }) => group));
    const groups = new Set([...this.committed.keys(), ...policy.groups]);
    this.send('reader', {
      kind: 'log',
      ...PLACE,
      state: log.state,
      bounds: log.state === 'online' ? log.bounds() : undefined,
      committed: [...this.committed],
      all_groups: true,
      without_members: [...groups].filter((group) => !inUse.has(group)),
      policy,
    });
    for (const question of questions) {
      const answer = log.answer(question);
      if (answer) this.send('reader', answer);
    }
    this.send('reader', { kind: 'round' });
  }

  get partition() {
    return [...this.ledger.partitions()][0]!;
  }

  view(name = 'warehouse') {
    return viewOf(this.partition).groups.find(({ group }) => group === name);
  }

  /** Without the pending tail. */
  verdicts(group = 'warehouse') {
    const ranges = this.view(group)?.ranges ?? [];
    const judged = ranges.at(-1)?.verdict === 'pending' ? ranges.slice(0, -1) : ranges;
    return judged.map(describe).join(', ');
  }

  /** Those that are not resolved. */
  findings() {
    return findingsOf(this.partition).map((it) => `${it.group ?? 'log'} ${describe(it)}`);
  }

  /** Every finding that was ever raised, as it last stood. */
  everRaised() {
    return [...this.ledger.changed.values()];
  }
}

function describe(range: Pick<VerdictRange, 'begin' | 'end' | 'reason'> & { verdict: string }) {
  const { begin, end, verdict, reason = '' } = range;
  return `${begin}-${end} ${verdict} ${reason}`.trim();
}
