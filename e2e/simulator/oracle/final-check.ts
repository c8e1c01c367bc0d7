/** One group on one partition, offset by offset, once the audit has had time to settle. */
import type { Finding, JudgedRange, PartitionView } from '@kafka-gatekeeper/ledger/view';
import { UNSEEN_BYPASS, whyFalse } from './claims.ts';
import { Doubts } from './doubt.ts';
import { isUncheckable } from './elections.ts';
import { beganUnseen, isAcknowledgementReported, leftNoTrace, limitOver } from './limits.ts';
import { count, type ErrorKind, type Tally } from './tally.ts';
import { NEVER, type Entry, type GroupTruth, type PartitionTruth, type Truth } from './truth.ts';

export interface Subject {
  readonly truth: Truth;
  readonly partition: PartitionTruth;
  readonly group: GroupTruth;
  /** The history has no fault. */
  readonly isCalm: boolean;
}

export interface Scorer {
  readonly tally: Tally;
  fail(kind: ErrorKind, cause: string, where: string): void;
  noteDoubt(cause: string, where: string): void;
}

type Loss = 'reset' | 'expiry' | 'seek' | 'truncation' | 'deleted topic';

const UNCHECKABLE = 'altered or gone before an election could be checked';

/** With any of these, a hashed block may have no producer's hash to be compared with. */
const COSTS_HASHES = [
  'direct-producer',
  'corrupt-produce',
  'corrupt-fetch',
  'compaction',
  'retention',
  'recreate',
  'unclean-election',
  'kill-proxy',
  'cut-off-proxy',
  'overload',
  'upgrade',
];

export class FinalCheck {
  readonly #scorer: Scorer;
  readonly #subject: Subject;
  readonly #doubts: Doubts;
  readonly #hasLookAlike: boolean;
  readonly #ranges: readonly JudgedRange[];
  readonly #findings: readonly Finding[];

  constructor(
    scorer: Scorer,
    subject: Subject,
    view: PartitionView | undefined,
    findings: readonly Finding[],
  ) {
    const { truth, partition, group } = subject;
    this.#scorer = scorer;
    this.#subject = subject;
    this.#doubts = new Doubts(truth, partition, group);
    this.#hasLookAlike = this.#doubts.groupHasLookAlike;
    this.#ranges = view?.groups.find((it) => it.group === group.name)?.ranges ?? [];
    this.#findings = findings.filter(
      (it) =>
        (it.group ?? group.name) === group.name &&
        it.state !== 'resolved' &&
        it.verdict !== 'stalled',
    );
  }

  run(now: number): void {
    const { partition, group } = this.#subject;
    for (const range of this.#ranges) this.#checkRange(range, now);
    for (let offset = group.owesFrom; offset < partition.entries.length; offset++) {
      const range = this.#ranges.find(({ begin, end }) => begin <= offset && offset < end);
      const entries = partition.entries[offset]!;
      const loss = entries.find((entry) => this.#isLoss(entry));
      if (loss) this.#checkLoss(loss, range);
      else this.#checkReceived(entries.at(-1)!, range);
    }
  }

  #checkRange({ verdict, reason, begin, end }: JudgedRange, now: number): void {
    if (verdict !== 'skipped' && verdict !== 'lost' && verdict !== 'corrupt') return;
    const { truth, partition, group } = this.#subject;
    // One finding's range can be cut into pieces, of which some hold no record or no corrupt one.
    if (this.#findings.some((it) => it.verdict === verdict && it.begin <= begin && end <= it.end)) {
      return;
    }
    const cause = whyFalse(truth, partition, group, { verdict, reason, begin, end }, now);
    if (cause && cause !== UNSEEN_BYPASS)
      this.#fail('wrong verdict', `${verdict}: ${cause}`, begin);
  }

  #isLoss(entry: Entry): boolean {
    if (entry.kind !== 'record' || entry.compacted) return false;
    // Nobody was promised a record that was truncated before any proxy saw it acknowledged.
    if (entry.truncatedAt !== NEVER && !entry.acknowledged) return false;
    return this.#subject.group.fateOf(entry).handedAt === NEVER;
  }

  #checkLoss(entry: Entry, range: JudgedRange | undefined): void {
    const { tally } = this.#scorer;
    const { truth, partition, group } = this.#subject;
    const { offset } = entry;
    const loss = this.#lossOf(entry);
    const notNamed = (why: string): void => {
      const shown = range?.reason ?? range?.verdict ?? 'nothing';
      count(tally, 'losses', 'not named');
      count(tally, 'losses not named, by cause', why);
      count(tally, 'losses not named, in detail', `${loss}: ${why}, shown as ${shown}`);
    };
    if (this.#findings.some(({ begin, end }) => begin <= offset && offset < end)) {
      count(tally, 'losses', 'named');
      return count(tally, 'losses named', loss);
    }
    const limit = limitOver(entry, group);
    if (limit) return notNamed(`stated limit, ${limit}`);
    if (this.#isByEarlierMethod(range)) return notNamed('judged by the earlier method');

    if (range?.verdict !== 'unverifiable') {
      if (leftNoTrace(partition, entry)) return notNamed('no report shows that it existed');
      if (beganUnseen(truth, partition, group)) return notNamed('no report shows the group');
      notNamed('HIDDEN');
      const fault = this.#doubts.faultOver(entry) ?? 'no fault near';
      const cause = `${loss} shown as ${range?.verdict ?? 'nothing'} (${fault})`;
      return this.#fail('hidden loss', cause, offset);
    }
    const excuse = this.#whyDoubtful(entry, loss, range);
    notNamed(excuse ?? 'NO CAUSE');
    if (excuse) return;
    const kind = loss === 'seek' ? 'seek not named' : 'reset or expiry not named';
    const cause = `${loss} shown as ${range.reason}`;
    if (this.#doubts.isAllReported) this.#fail(kind, cause, offset);
    else this.#scorer.noteDoubt(cause, this.#where(offset));
  }

  #lossOf(entry: Entry): Loss {
    const { partition, group } = this.#subject;
    const { passes, jumpedAt } = group.fateOf(entry);
    const passedAt = passes[0]?.at ?? NEVER;
    const isRewritten = partition.entries[entry.offset]!.length > 1;
    if (entry.truncatedAt !== NEVER || isRewritten) return 'truncation';
    if (entry.expiredAt < Math.min(passedAt, jumpedAt)) return 'expiry';
    if (passedAt === NEVER && partition.deletedAt !== NEVER) return 'deleted topic';
    return passes.length > 0 && passes.every(({ isReset }) => isReset) ? 'reset' : 'seek';
  }

  /** Why a loss may be called unverifiable, where it is not named. */
  #whyDoubtful(entry: Entry, loss: Loss, range: JudgedRange): string | undefined {
    const { partition, group } = this.#subject;
    const fault = this.#doubts.faultOver(entry);
    if (fault) return fault;
    if (range.reason === 'leader-change' && isUncheckable(partition, entry)) return UNCHECKABLE;
    const isGone = entry.expiredAt !== NEVER || partition.deletedAt !== NEVER;
    const isKnownRecord = isAcknowledgementReported(entry) && !entry.transactional;
    if (isGone && !isKnownRecord) return 'gone before it was known to be a record';

    const { passes } = group.fateOf(entry);
    const hasManualDouble = passes.some(({ by }) =>
      entry.sentTo.some(
        (it) => it !== by && it.group === group.name && !it.isMember && it.identity === by.identity,
      ),
    );
    if (hasManualDouble)
      return "sent to the group's manual consumer, which looks like the committer";
    const mayBeVouched = group.transactions.some(
      ({ at, offset, by }) =>
        offset > entry.offset &&
        entry.sentTo.includes(by) &&
        passes.some((it) => it.isBlind && it.at > at),
    );
    if (mayBeVouched) return 'a transaction that nobody saw end';
    if (loss === 'reset') return undefined;

    const committers = passes.filter((it) => !it.isReset);
    if (committers.some(({ by }) => entry.sentTo.includes(by))) return 'sent to the committer';
    if (loss === 'expiry') return undefined;
    if (committers.some(({ by }) => this.#doubts.hasLookAlike(by))) return 'shared client id';
    const isSentToDouble = committers.some(({ by }) =>
      entry.sentTo.some(({ identity }) => identity === by.identity),
    );
    return isSentToDouble ? "sent to a member with the committer's client id" : undefined;
  }

  /** The offset is no loss: the group was handed its record, or it holds none. */
  #checkReceived(entry: Entry, range: JudgedRange | undefined): void {
    const { truth, partition, group, isCalm } = this.#subject;
    const { tally } = this.#scorer;
    const { offset } = entry;
    const fate = group.fateOf(entry);
    // Where no member vouched for it, `skipped` is as right as `complete`.
    if (fate.vouchedAt === NEVER || entry.truncatedAt !== NEVER) return;
    if (this.#isByEarlierMethod(range)) return count(tally, 'received', 'earlier method');

    const verdict = range?.verdict ?? 'nothing';
    const ids = this.#hasLookAlike ? 'shared' : 'distinct';
    const table = isCalm ? `received with no fault and ${ids} ids` : 'received with faults';
    if (verdict === 'unverifiable') {
      const excuse = this.#whyUnproved(entry, range!);
      count(tally, table, `unverifiable: ${excuse ?? 'NO CAUSE'}`);
      if (!excuse) this.#scorer.noteDoubt(`received, but ${range!.reason}`, this.#where(offset));
      return;
    }
    count(tally, table, verdict);
    const wrong = (cause: string): void => this.#fail('wrong verdict', cause, offset);
    const understated = (cause: string): void => this.#scorer.noteDoubt(cause, this.#where(offset));
    const isRecord = entry.kind === 'record' && !entry.compacted;
    if (verdict === 'complete') {
      if (isRecord && this.#showsCorrupt(entry)) wrong('corrupt, but complete');
    } else if (verdict === 'delivered') {
      if (!COSTS_HASHES.some((it) => truth.faults.has(it)))
        understated('delivered, with hashes at hand');
    } else if (verdict === 'pending' || verdict === 'nothing') {
      const isOpen = offset >= group.commits.at(-1)!.offset || partition.deletedAt !== NEVER;
      const startIsHidden = this.#hasLookAlike || this.#doubts.faultOver(entry) !== undefined;
      if (isOpen || (verdict === 'nothing' && startIsHidden && !isCalm)) return;
      const isBeforeStart =
        verdict === 'nothing' && !group.isRequired && offset < (this.#ranges[0]?.begin ?? 0);
      if (isBeforeStart) understated("received, but before the group's start");
      else wrong(`received, but shown as ${verdict}`);
    } else if (verdict === 'skipped' && isRecord) {
      // The record was skipped once. Its finding must resolve, unless the re-read went unseen.
      const wentUnseen = fate.vouchedAroundGateway || fate.vouchShownAt === NEVER;
      if (!wentUnseen && !this.#doubts.faultOver(entry)) wrong('received, but still skipped');
    }
  }

  /** A corrupt copy that went unreported cannot count against a sound one that was reported. */
  #showsCorrupt(entry: Entry): boolean {
    const { partition, group } = this.#subject;
    const isOnlyEntry = partition.entries[entry.offset]!.length === 1;
    if (entry.storedCorrupt && (isOnlyEntry || isAcknowledgementReported(entry))) return true;
    return !group.fateOf(entry).handedIntact && !this.#doubts.faultOver(entry);
  }

  /** Why an offset that a member vouched for may be called unverifiable. */
  #whyUnproved(entry: Entry, { reason }: JudgedRange): string | undefined {
    const cause = this.#doubts.faultOver(entry) ?? this.#doubts.moveOver(entry);
    if (cause) return cause;
    if (reason === 'leader-change' && isUncheckable(this.#subject.partition, entry))
      return UNCHECKABLE;
    const { vouchShownAt, vouchedAroundGateway } = this.#subject.group.fateOf(entry);
    if (vouchShownAt === NEVER && !vouchedAroundGateway) return 'a transaction that nobody saw end';
    return this.#hasLookAlike ? 'shared client id' : undefined;
  }

  #isByEarlierMethod(range: JudgedRange | undefined): boolean {
    return range?.reason === 'earlier-method' && this.#subject.truth.faults.has('upgrade');
  }

  #fail(kind: ErrorKind, cause: string, offset: number): void {
    this.#scorer.fail(kind, cause, this.#where(offset));
  }

  #where(offset: number): string {
    const { partition, group } = this.#subject;
    return `${group.name} on ${partition.topicId}/${partition.partition} at ${offset}`;
  }
}
