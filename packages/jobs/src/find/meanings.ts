/** The words of a story, as the command and the console explain them. */
import type { GroupVerdict, Reached, RecordState, RecordStory } from './schemas.ts';

export const STATE_MEANINGS: Record<RecordState, string> = {
  stored: 'Kafka stored it, and the gateway does not withhold it.',
  withheld: 'Kafka stored it, and the gateway withholds it from consumers.',
  released: 'It was withheld, and then released. Only groups that came by after that got it.',
  marked: 'It has a quarantine mark. Whether that withholds it could not be read.',
  aborted: 'Its transaction was aborted, so only read_uncommitted consumers can have seen it.',
  refused: 'The gateway refused it, so Kafka never stored it.',
  unconfirmed: 'The gateway sent it on, and never heard whether Kafka stored it.',
};

export const VERDICT_MEANINGS: Record<GroupVerdict, string> = {
  complete: 'the group was sent it as it was produced, and has committed past it',
  delivered: 'the group was sent it, but there is no producer’s hash to compare it with',
  'earlier-method': 'judged by the earlier method, which is no proof',
  pending: 'the group has not committed past it yet, or reports are on their way',
  unverifiable: 'the audit cannot prove whether the group got it',
  skipped: 'the group moved past it without getting it',
  lost: 'what was acknowledged at this offset is gone from the log',
  corrupt: 'what is at this offset differs from what was produced',
  withheld: 'the gateway keeps this offset from the group',
  refused: 'it was never stored',
  aborted: 'its transaction was aborted',
  'before-start': "it lies before the audit's first offset for the group",
  unrecorded: 'the audit holds no verdict on this offset',
  'not-audited': 'the audit cannot judge this kind of group',
};

const ANSWERS: Record<Reached, string> = {
  yes: 'It reached',
  no: 'It did not reach',
  pending: 'It is not yet known to have reached',
  unknown: 'The audit cannot say whether it reached',
};

/** Answers "did it reach this group?". Groups with the same answer share a sentence. */
export function describeReach(story: RecordStory): { answer: Reached; sentence: string }[] {
  const { reached, state, fate } = story;
  const isByCopy = state === 'withheld' || state === 'refused';
  const byAnswer = Map.groupBy(Object.keys(reached), (group) => reached[group]!);
  return [...byAnswer].map(([answer, groups]) => {
    const how = answer === 'yes' && isByCopy ? `, as a ${fate!.kind} copy` : '';
    const names = new Intl.ListFormat('en').format(groups);
    return { answer, sentence: `${ANSWERS[answer]} ${names}${how}.` };
  });
}

const REASON_MEANINGS = new Map([
  ['missing', 'a required field is missing'],
  ['type', 'a field has the wrong type'],
  ['expression', 'the record does not meet this check’s condition'],
  ['error', 'the check could not be worked out for this record'],
  ['malformed', 'the record could not be decoded'],
  ['schema', 'the record does not have the schema that the rule asks for'],
  ['tombstone', 'the record has no value'],
]);

/** A mark has no room for a violation's message. */
export function violationMessage({
  reason,
  message,
}: {
  reason: string;
  message?: string;
}): string {
  return message ?? REASON_MEANINGS.get(reason) ?? 'the record failed this check';
}

/** Undefined unless a record fails today's rules and nothing shows that the gateway saw it fail. */
export function whyUnmarked({ state, marks, today }: RecordStory): string | undefined {
  const isEnforced = today !== undefined && today.action !== 'Observe';
  if (state !== 'stored' || marks || !isEnforced) return undefined;
  return 'It has no mark, so it was written around the gateway, or under other rules.';
}
