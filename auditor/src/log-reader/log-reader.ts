/**
 * The audit's broker tier: evidence that comes from the brokers' own logs. Each round surveys the
 * cluster once for all of this auditor's ledgers, and then reads the records that they ask about.
 */
import { reportKey, reportPartition, type Fact } from '@kafka-gatekeeper/audit';
import {
  questionsOf,
  type Ledger,
  type Partition,
  type Policy,
  type Question,
} from '@kafka-gatekeeper/ledger';
import type { Cluster, Surveyed } from './cluster.ts';
import { logChange, stateChange } from './differences.ts';
import { PartitionChecker } from './partition-checker.ts';
import { ReadAllowance } from './read-allowance.ts';

/** The most partitions that one round reads for probes on which no verdict is waiting. */
const IDLE_PROBES = 200;
const PARTITIONS_AT_ONCE = 4;

export interface LogReaderOptions {
  cluster: Cluster;
  bytesPerSecond: number;
  now(): number;
  onTrouble(error: unknown): void;
}

/** What the log reader remembers of its previous round, to tell which partitions are new. */
interface Round {
  ledgers: readonly Ledger[];
  policyOf(topic: string): Policy | undefined;
  /** The ids of the topics that had a partition whose bounds could not be read. */
  leaderless: ReadonlySet<string>;
}

/** What a ledger wants read from one partition. The answers are added to `facts`. */
interface Asked {
  seen: Surveyed;
  questions: Question[];
  facts: Fact[];
}

export class LogReader {
  readonly allowance: ReadAllowance;
  readonly #options: LogReaderOptions;
  #turn = 0;
  #last: Round | undefined;

  constructor(options: LogReaderOptions) {
    this.#options = options;
    this.allowance = new ReadAllowance(options.bytesPerSecond, () => options.now());
  }

  get bytesRead(): number {
    return this.allowance.bytesRead;
  }

  /** Returns the new reports for each ledger. Every ledger must have applied the previous round. */
  async round(
    ledgers: readonly Ledger[],
    policyOf: (topic: string) => Policy | undefined,
  ): Promise<Map<Ledger, Fact[]>> {
    const byShard = new Map(ledgers.map((ledger) => [ledger.shard, ledger]));
    const ledgerOf = (topic: string, partition: number): Ledger | undefined =>
      byShard.get(reportPartition(reportKey(topic, partition), ledgers[0]!.shards));
    const current = ledgers.flatMap((ledger) =>
      [...ledger.partitions()].filter((it) => it === ledger.current(it.topic, it.partition)),
    );

    const survey = await this.#options.cluster.survey({
      expected: new Set(current.map(({ topic }) => topic).filter((topic) => policyOf(topic))),
      includes: (topic, partition) => Boolean(policyOf(topic) && ledgerOf(topic, partition)),
      knownEpoch({ topic, topicId, partition }) {
        const known = ledgerOf(topic, partition)!.current(topic, partition);
        return known?.topicId === topicId ? (known.epoch ?? undefined) : undefined;
      },
    });

    // The time is taken after the survey, so that it is later than every commit the survey saw.
    const time = this.#options.now();
    const reports = new Map(ledgers.map((ledger): [Ledger, Fact[]] => [ledger, []]));
    const unseen = new Set<Partition | undefined>(current);
    const asked: Asked[] = [];
    for (const seen of survey.partitions) {
      const ledger = ledgerOf(seen.topic, seen.partition)!;
      const known = ledger.current(seen.topic, seen.partition);
      const facts = reports.get(ledger)!;
      if (known?.topicId === seen.topicId || seen.bounds) unseen.delete(known);
      const change = logChange(known, seen, policyOf(seen.topic)!, survey);
      const created = this.#wasAbsent(ledger, known, seen) || undefined;
      if (change) facts.push({ ...change, created, time });
      if (known?.topicId !== seen.topicId || known.epoch !== seen.bounds?.leader_epoch) continue;
      const questions = questionsOf(known, { clock: ledger.clock, reportedTo: ledger.reportedTo });
      if (questions.length > 0) asked.push({ seen, questions, facts });
    }
    for (const known of unseen as Set<Partition>) {
      const { topic, partition } = known;
      const isAudited = policyOf(topic) !== undefined;
      const absence = survey.deleted.has(topic) ? 'deleted' : 'offline';
      const change = stateChange(known, isAudited ? absence : 'unaudited');
      if (change) reports.get(ledgerOf(topic, partition)!)!.push(change);
    }

    this.#last = {
      ledgers,
      policyOf,
      leaderless: new Set(
        survey.partitions.filter((it) => !it.bounds).map(({ topicId }) => topicId),
      ),
    };
    await this.#answer(asked);
    for (const facts of reports.values()) facts.push({ kind: 'round' });
    return reports;
  }

  /**
   * Whether the partition was created since the previous round: that round would have reported it
   * if it had existed. All records of such a partition were written while its policy was in force.
   */
  #wasAbsent(ledger: Ledger, known: Partition | undefined, { topic, topicId }: Surveyed): boolean {
    if (known?.topicId === topicId || !this.#last?.ledgers.includes(ledger)) return false;
    return this.#last.policyOf(topic) !== undefined && !this.#last.leaderless.has(topicId);
  }

  async #answer(asked: Asked[]): Promise<void> {
    this.allowance.refill();

    // Each round starts at another partition, so that a busy one cannot starve the others.
    const first = asked.length > 0 ? this.#turn % asked.length : 0;
    const rotated = [...asked.slice(first), ...asked.slice(0, first)];
    const isIdle = ({ questions }: Asked): boolean =>
      questions.every((it) => it.kind === 'probe' && !it.urgent);
    const queue = [
      ...rotated.filter((it) => !isIdle(it)),
      ...rotated.filter(isIdle).slice(0, IDLE_PROBES),
    ].values();
    const work = async (): Promise<void> => {
      for (const each of queue) {
        if (this.allowance.isSpent) return;
        this.#turn++;
        await this.#read(each).catch((error: unknown) => this.#options.onTrouble(error));
      }
    };
    await Promise.all(Array.from({ length: PARTITIONS_AT_ONCE }, work));
  }

  async #read({ seen, questions, facts }: Asked): Promise<void> {
    const log = new PartitionChecker(this.#options.cluster, seen);
    for (const question of questions) {
      if (this.allowance.isSpent) return;
      const before = log.bytesRead;
      const answer = await (question.kind === 'probe'
        ? log.probe(question.range)
        : log.hash(question.cuts));
      this.allowance.spend(log.bytesRead - before);
      if (answer) facts.push(answer);
    }
  }
}
