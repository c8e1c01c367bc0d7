/**
 * Holds the audit to the truth of one history. It sees only what a user sees, the partitions'
 * ranges and the findings, and it shares no code with the ledger.
 */
import type { Finding, GroupView, PartitionView } from '@kafka-gatekeeper/ledger/view';
import { UNSEEN_BYPASS, whyFalse } from './claims.ts';
import { FinalCheck } from './final-check.ts';
import { limitOver } from './limits.ts';
import { count, newTally, type ErrorKind, type Tally } from './tally.ts';
import { NEVER, type Entry, type GroupTruth, type PartitionTruth, type Truth } from './truth.ts';

/** All that the audit shows at one moment. */
export interface Shown {
  readonly partitions: readonly PartitionView[];
  readonly findings: readonly Finding[];
}

export class Oracle {
  readonly tally: Tally = newTally();
  readonly #truth: Truth;
  readonly #label: string;
  /** Each finding as it was first raised, and again whenever it claimed more. */
  readonly #claims: { finding: Finding; madeAt: number }[] = [];
  readonly #latest = new Map<string, Finding>();
  readonly #falseProofs = new Map<GroupTruth, Set<number>>();

  constructor(truth: Truth, label: string) {
    this.#truth = truth;
    this.#label = label;
  }

  /** Only the first error of each kind and cause in a history is kept. */
  fail(kind: ErrorKind, cause: string, where: string): void {
    const example = `${this.#label}: ${where}`;
    this.tally.errors[`${kind}: ${cause}`] ??= { histories: 1, examples: [example] };
  }

  noteDoubt(cause: string, where: string): void {
    this.tally.doubts[cause] ??= { histories: 1, examples: [`${this.#label}: ${where}`] };
  }

  /** A finding was raised or has changed. */
  note(finding: Finding, now: number): void {
    const before = this.#latest.get(finding.id);
    this.#latest.set(finding.id, finding);
    if (finding.state === 'resolved' && before) return;
    const claimsNoMore =
      before !== undefined &&
      before.state !== 'resolved' &&
      before.verdict === finding.verdict &&
      before.begin <= finding.begin &&
      finding.end <= before.end;
    if (!claimsNoMore) this.#claims.push({ finding, madeAt: now });
  }

  /** Whatever is shown as proved must be true at that moment, and not only in the end. */
  watch(partitions: readonly PartitionView[], now: number, isFinal = false): void {
    for (const view of partitions) {
      for (const group of view.groups) this.#checkProofs(view, group, now, isFinal);
    }
  }

  conclude(shown: Shown, now: number): void {
    const { tally } = this;
    const { faults } = this.#truth;
    const isCalm = faults.size === 0 || (faults.size === 1 && faults.has('shared-id'));
    count(tally, 'histories', isCalm ? 'with no fault' : 'with faults');
    this.watch(shown.partitions, now, true);
    for (const finding of shown.findings) this.note(finding, now);
    this.#checkFindings();

    for (const partition of this.#truth.partitions) {
      const view = shown.partitions.find((it) => this.#partitionOf(it) === partition);
      const findings = shown.findings.filter((it) => this.#partitionOf(it) === partition);
      for (const group of partition.groups.values()) {
        const subject = { truth: this.#truth, partition, group, isCalm };
        new FinalCheck(this, subject, view, findings).run(now);
      }
    }
  }

  #checkProofs(view: PartitionView, shown: GroupView, now: number, isFinal: boolean): void {
    const partition = this.#partitionOf(view);
    const group = partition?.groups.get(shown.group);
    for (const { verdict, reason, begin, end } of shown.ranges) {
      if (verdict !== 'complete' && verdict !== 'delivered') continue;
      if (reason === 'earlier-method' && this.#truth.faults.has('upgrade')) continue;
      for (let offset = begin; offset < end; offset++) {
        const cause = whyUnproved(partition, group, offset, isFinal);
        if (!cause) continue;
        const where = `${shown.group} on ${view.topicId}/${view.partition} at ${offset}`;
        this.fail('false proof', cause, `${where} is ${verdict} at ${now} ms`);
        if (group) this.#noteFalseProof(group, offset);
      }
    }
  }

  #noteFalseProof(group: GroupTruth, offset: number): void {
    const offsets = this.#falseProofs.get(group) ?? new Set();
    if (!offsets.has(offset)) count(this.tally, 'wrong', 'offsets falsely called received');
    this.#falseProofs.set(group, offsets.add(offset));
  }

  #checkFindings(): void {
    const objections = new Map<string, string>();
    for (const { finding, madeAt } of this.#claims) {
      const { id, verdict, reason, group, topicId, begin, end } = finding;
      const partition = this.#partitionOf(finding);
      const cause = partition
        ? whyFalse(this.#truth, partition, partition.groups.get(group ?? ''), finding, madeAt)
        : 'no such partition';
      if (!cause) continue;
      if (cause !== UNSEEN_BYPASS || !objections.has(id)) objections.set(id, cause);
      if (cause === UNSEEN_BYPASS) continue;
      const where = `${group} on ${topicId}/${finding.partition} [${begin}, ${end})`;
      this.fail(
        'false finding',
        `${verdict} (${reason}), but ${cause}`,
        `${where} at ${madeAt} ms`,
      );
    }
    for (const id of this.#latest.keys()) {
      const cause = objections.get(id);
      const row = cause === UNSEEN_BYPASS ? `wrong by ${cause}` : 'false';
      count(this.tally, 'findings', cause ? row : 'true');
    }
  }

  #partitionOf(about: { topicId: string; partition: number }): PartitionTruth | undefined {
    return this.#truth.partitions.find(
      ({ topicId, partition }) => topicId === about.topicId && partition === about.partition,
    );
  }
}

function whyUnproved(
  partition: PartitionTruth | undefined,
  group: GroupTruth | undefined,
  offset: number,
  isFinal: boolean,
): string | undefined {
  const entries = partition?.entries[offset];
  if (!entries || !group) return 'no such offset or group';
  const isReceived = (entry: Entry): boolean => {
    if (entry.kind !== 'record' || entry.compacted) return true;
    if (!entry.isInStream) return false;
    return group.fateOf(entry).handedAt !== NEVER || limitOver(entry, group) !== undefined;
  };
  const latest = entries.at(-1)!;
  if (isReceived(latest)) return undefined;
  // Until the auditor has seen an election, it can only speak of what the earlier leader held.
  const mayBeUnseen = !isFinal || partition.deletedAt !== NEVER;
  if (mayBeUnseen && entries.some(isReceived)) return undefined;

  const fate = group.fateOf(latest);
  if (fate.handedAt !== NEVER) return 'no stream that held it was reported';
  if (entries.length > 1 || latest.truncatedAt !== NEVER) return 'an election replaced it';
  if (fate.jumpedAt !== NEVER) return 'a seek passed it';
  if (fate.passes.some(({ isReset }) => isReset)) return 'a reset passed it';
  return latest.expiredAt === NEVER ? 'no application was handed it' : 'it expired';
}
