/** Turns the audit's verdicts on ranges of offsets into verdicts on one record. */
import { categoryOf, type GroupView } from '@kafka-gatekeeper/ledger/view';
import type { TopicAudit } from './request.ts';
import type { GroupVerdict, GroupVerdicts, Reached, RecordState, RecordStory } from './schemas.ts';

export interface Subject {
  readonly partition: number;
  /** Null if the record is not known to have had an offset in the present topic. */
  readonly offset: number | null;
  readonly state: RecordState;
  readonly isMarked: boolean;
}

type Answer = [verdict: GroupVerdict, reason?: string];

const ARRIVED = new Set<GroupVerdict>(['complete', 'delivered', 'earlier-method']);

function answerFor(group: GroupView | undefined, { offset, state, isMarked }: Subject): Answer {
  if (state === 'aborted' || state === 'refused') return [state];
  const range = group?.ranges.find(
    ({ begin, end }) => offset !== null && begin <= offset && offset < end,
  );
  // Only the gateway withholds, so a group that went round it may have the record.
  if (state === 'withheld')
    return range?.reason === 'bypass' ? ['unverifiable', 'bypass'] : [state];
  if (offset === null) return ['unverifiable', 'not-in-log'];
  if (group === undefined) return ['unrecorded'];
  if (range === undefined) {
    if (offset < group.start) return ['before-start'];
    return offset < (group.ranges.at(-1)?.end ?? 0) ? ['unrecorded'] : ['pending'];
  }
  const verdict = categoryOf(range);
  // A range is complete without its withheld records, and the audit only counts those. So it cannot
  // say whether the group passed this one while it was withheld.
  const mayBeLeftOut = state !== 'stored' || (isMarked && range.withheld !== undefined);
  if (ARRIVED.has(verdict) && mayBeLeftOut) return ['unverifiable', 'maybe-withheld'];
  return [verdict, verdict === 'pending' && group.stalled ? 'stalled' : range.reason];
}

/** `audit` must hold only the partitions of the present topic, and not those of a deleted one. */
export function verdictsOn(subject: Subject, audit: TopicAudit): GroupVerdicts {
  const answers = new Map<string, Answer>();
  for (const { group, reason } of audit.notAudited) answers.set(group, ['not-audited', reason]);
  // A group that has read only other partitions must not be missing from the answer.
  for (const { group } of audit.partitions.flatMap(({ groups }) => groups))
    answers.set(group, answerFor(undefined, subject));
  const own = audit.partitions.find(({ partition }) => partition === subject.partition);
  for (const group of own?.groups ?? []) answers.set(group.group, answerFor(group, subject));

  const withReason = [...answers].flatMap(([group, [, reason]]) =>
    reason ? [[group, reason] as const] : [],
  );
  return {
    groups: Object.fromEntries([...answers].map(([group, [verdict]]) => [group, verdict])),
    reasons: Object.fromEntries(withReason),
  };
}

const REACHED: Record<GroupVerdict, Reached> = {
  complete: 'yes',
  delivered: 'yes',
  pending: 'pending',
  skipped: 'no',
  lost: 'no',
  corrupt: 'no',
  withheld: 'no',
  refused: 'no',
  aborted: 'no',
  unverifiable: 'unknown',
  'earlier-method': 'unknown',
  'before-start': 'unknown',
  unrecorded: 'unknown',
  'not-audited': 'unknown',
};

/** Of the answers for a record and for its copy, the first in this list stands. */
const PRECEDENCE = ['yes', 'unknown', 'pending', 'no'] as const;

/** Whether each group was sent the record, at its own offset or as its replayed copy. */
export function whoWasReached(
  { state, groups, fate, copy }: RecordStory,
  hasJournal: boolean,
): RecordStory['reached'] {
  const mayHaveCopy = hasJournal ? fate && fate.kind !== 'discarded' : state !== 'stored';
  const ofCopy = new Map(Object.entries(copy?.groups ?? {}));
  const answers = Object.entries(groups).map(([group, verdict]) => {
    const both = [REACHED[verdict]];
    if (mayHaveCopy) both.push(REACHED[ofCopy.get(group) ?? 'unrecorded']);
    return [group, PRECEDENCE.find((answer) => both.includes(answer))!] as const;
  });
  return Object.fromEntries(answers);
}
