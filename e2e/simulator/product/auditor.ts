/** The real ledger, log reader and snapshots, with the delays and crashes of an auditor. */
import { isDeepStrictEqual } from 'node:util';
import { ReportSequencer, type Report } from '@kafka-gatekeeper/audit';
import { parseReport, type Parsed } from '@kafka-gatekeeper/audit/schema';
import { findingsOf, isShown, Ledger, viewOf } from '@kafka-gatekeeper/ledger';
import { LogReader } from '../../../auditor/src/log-reader/log-reader.ts';
import {
  decodeSnapshot,
  encodeSnapshot,
  restoreLedger,
  type Encoded,
} from '../../../packages/stored/src/snapshot/snapshot.ts';
import type { Oracle, Shown } from '../oracle/oracle.ts';
import { FAULTS } from '../world/faults.ts';
import { DEADLINE_MS, INTERVAL_MS, REQUIRED_GROUP } from '../world/settings.ts';
import type { World } from '../world/world.ts';
import { clusterOf } from './cluster.ts';

const ROUND_MS = INTERVAL_MS / 2;

/** Changes what the audit shows before the oracle sees it, as a faulty ledger would. */
export type Mutant = (shown: Shown) => Shown;

export class Auditor {
  readonly #world: World;
  readonly #oracle: Oracle;
  readonly #mutant: Mutant;
  readonly #policy;
  readonly #now: () => number;
  #snapshot: Encoded | undefined;
  #ledger = new Ledger(0, 1);
  #reader: LogReader;
  #sequencer: ReportSequencer;
  #wasRestored = false;
  readonly #lastTraced = new Map<string, string>();

  constructor(world: World, oracle: Oracle, mutant: Mutant = (shown) => shown) {
    this.#world = world;
    this.#oracle = oracle;
    this.#mutant = mutant;
    this.#now = world.skewedClock();
    this.#policy = {
      name: 'billing',
      owner: 'finops',
      groups: [REQUIRED_GROUP],
      deadline_ms: DEADLINE_MS,
      full: world.random.chance(0.2),
    };
    this.#reader = this.#newReader();
    this.#sequencer = this.#newSequencer();
  }

  /** The policy is in force before the first record is written. */
  async start(): Promise<void> {
    this.#catchUp();
    const publish = await this.#round();
    publish();
    this.#world.after(ROUND_MS, () => this.#step());
  }

  finish(): void {
    const world = this.#world;
    this.#catchUp();
    const shown = shownBy(this.#ledger);
    this.#traceVerdicts(shown);
    this.#oracle.conclude(this.#mutant(shown), world.now);
    // A replay costs as much as the history did.
    if (!this.#wasRestored || !world.random.chance(0.3)) return;

    const replayed = new Ledger(0, 1);
    world.reports.forEach((report, at) => replayed.apply(at, this.#parse(report)));
    const [one, other] = [shown, shownBy(replayed)].map((it) => JSON.parse(JSON.stringify(it)));
    if (isDeepStrictEqual(one, other)) return;
    this.#oracle.fail('failure', 'a restored ledger differs from a replay', 'at the end');
  }

  async #step(): Promise<void> {
    const world = this.#world;
    const { random } = world;
    this.#catchUp();
    // A round takes 2.5 seconds, and the chances of faults are given for one second.
    if (world.strikes('kill-auditor', 0.125)) this.#snapshot = encodeSnapshot(this.#ledger);
    const crashes = world.strikes('kill-auditor', 2.5 * FAULTS['kill-auditor']);
    if (crashes && random.chance(0.5)) return this.#crash();
    if (random.chance(0.25) || world.trace) this.#show();

    const publish = await this.#round();
    const delayMs = random.between(1, random.chance(0.1) ? 2000 : 100);
    world.after(delayMs, () => {
      if (crashes) return this.#crash();
      publish();
      world.after(ROUND_MS - delayMs, () => this.#step());
    });
  }

  /** Returns what publishes the round's reports. */
  async #round(): Promise<() => void> {
    const world = this.#world;
    const surveyed = world.noteSurvey();
    const facts = await this.#reader.round([this.#ledger], () => this.#policy);
    const reports = this.#sequencer.route(facts.get(this.#ledger)!, 1)[0]!;
    return () => {
      world.publish(reports.map((report) => JSON.stringify(report)));
      surveyed();
    };
  }

  #catchUp(): void {
    const ledger = this.#ledger;
    const { reports, now, trace } = this.#world;
    while (ledger.next < reports.length) {
      ledger.apply(ledger.next, this.#parse(reports[ledger.next]!));
      if (ledger.changed.size === 0) continue;
      const changed = this.#mutant({ partitions: [], findings: [...ledger.changed.values()] });
      ledger.changed.clear();
      for (const finding of changed.findings) {
        const { state, group, topicId, partition, begin, end, verdict, reason } = finding;
        const where = `${group} on ${topicId}/${partition} [${begin}, ${end})`;
        trace?.(`finding ${state} by report ${ledger.next - 1}: ${where} ${verdict} ${reason}`);
        this.#oracle.note({ ...finding }, now);
      }
    }
  }

  /** The schema's checks take much time, so only the histories with malformed reports have them. */
  #parse(text: string): Parsed {
    return this.#world.has('garbage') ? parseReport(text) : { report: JSON.parse(text) as Report };
  }

  #show(): void {
    const shown = shownBy(this.#ledger);
    this.#traceVerdicts(shown);
    this.#oracle.watch(this.#mutant(shown).partitions, this.#world.now);
  }

  #traceVerdicts({ partitions }: Shown): void {
    const { trace } = this.#world;
    if (!trace) return;
    for (const { topicId, partition, groups } of partitions) {
      for (const { group, ranges } of groups) {
        const subject = `${group} on ${topicId}/${partition}`;
        const words = ranges.map(
          (it) => `[${it.begin}, ${it.end}) ${it.verdict} ${it.reason ?? ''}`,
        );
        const text = words.map((it) => it.trim()).join('; ');
        if (this.#lastTraced.get(subject) !== text) trace(`verdicts of ${subject}: ${text}`);
        this.#lastTraced.set(subject, text);
      }
    }
  }

  #crash(): void {
    const world = this.#world;
    const downMs = world.random.between(1000, 40_000);
    world.trace?.(`the auditor is down for ${downMs} ms`);
    const snapshot = this.#snapshot;
    this.#wasRestored ||= snapshot !== undefined;
    const { next } = this.#ledger;
    this.#ledger = snapshot ? restoreLedger(0, 1, decodeSnapshot(snapshot)) : new Ledger(0, 1);
    // The oracle has heard of these findings already, at the time when they were raised.
    for (let at = this.#ledger.next; at < next; at++) {
      this.#ledger.apply(at, this.#parse(world.reports[at]!));
    }
    this.#ledger.changed.clear();
    this.#reader = this.#newReader();
    this.#sequencer = this.#newSequencer();
    world.settleIn(
      downMs + (world.has('kill-proxy') || world.has('cut-off-proxy') ? 70_000 : 20_000),
    );
    world.after(downMs, () => this.#step());
  }

  #newReader(): LogReader {
    const onTrouble = (error: unknown): void => {
      if (!(error instanceof RangeError)) throw error;
    };
    const cluster = clusterOf(this.#world);
    return new LogReader({ cluster, bytesPerSecond: 2 ** 24, now: this.#now, onTrouble });
  }

  #newSequencer(): ReportSequencer {
    const incarnation = `auditor-${this.#world.serial()}`;
    return new ReportSequencer({ host: 'auditor', incarnation, now: this.#now });
  }
}

function shownBy(ledger: Ledger): Shown {
  const partitions = [...ledger.partitions()].filter(isShown);
  return {
    partitions: partitions.map((partition) => viewOf(partition)),
    findings: partitions.flatMap((partition) => [...findingsOf(partition)]),
  };
}
