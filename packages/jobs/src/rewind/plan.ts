/** Decides whether a group can be rewound to a finding's start, and what it would then read. */
import type { Finding, JudgedRange } from '@kafka-gatekeeper/ledger/view';

/** The rewind must not be made. The message tells the admin why. */
export class RewindRefused extends Error {}

/** The group and the finding's partition, as Kafka has them now. */
export interface GroupStanding {
  /** The client ids of the group's members. */
  members: readonly string[];
  committed: number | undefined;
  logStart: number;
}

export interface RewindPlan {
  topic: string;
  topicId: string;
  partition: number;
  group: string;
  committed: number;
  target: number;
  toRead: number;
  alreadyReceived: number;
  expired: number;
}

const NAMED_MEMBERS = 3;

const WHY_NOT = {
  lost: 'these records are no longer in the log, so reading again cannot bring them back',
  corrupt: 'a rewind repairs skipped records, and these were changed on their way',
  stalled: 'the group has not passed these records. It reads them once its consumers run',
};

/** Returns the group to rewind. Throws for a finding that reading again cannot resolve. */
export function groupToRewind({ verdict, state, group }: Finding): string {
  if (state === 'resolved') throw new RewindRefused('this finding is resolved already');
  if (verdict !== 'skipped') throw new RewindRefused(WHY_NOT[verdict]);
  // Only a fault of the log has no group, and that is never a skip.
  return group!;
}

/** `verdicts` are the group's, on the finding's partition. */
export function planRewind(
  finding: Finding,
  verdicts: readonly JudgedRange[],
  { members, committed, logStart }: GroupStanding,
): RewindPlan {
  const group = groupToRewind(finding);
  const { topic, topicId, partition, begin, end } = finding;
  const name = `the group ${JSON.stringify(group)}`;
  if (logStart >= end) {
    throw new RewindRefused(`these records have expired: the log now starts at offset ${logStart}`);
  }
  if (members.length > 0) {
    const named = members.slice(0, NAMED_MEMBERS).map((id) => JSON.stringify(id));
    const count = members.length === 1 ? 'a member' : `${members.length} members`;
    throw new RewindRefused(`${name} has ${count} (${named.join(', ')}). Stop its consumers first`);
  }
  if (committed === undefined) {
    throw new RewindRefused(`${name} has no committed offset on this partition to go back from`);
  }

  // An offset below the log's start is out of range, and most clients then jump to the log's end.
  const target = Math.max(begin, logStart);
  if (committed <= target) {
    throw new RewindRefused(
      `${name} is at offset ${committed} already, and a rewind never moves it forward. It reads these records once its consumers run`,
    );
  }
  const alreadyReceived = verdicts
    .filter(({ verdict }) => verdict === 'complete' || verdict === 'delivered')
    .map((range) => Math.min(range.end, committed) - Math.max(range.begin, target))
    .reduce((sum, overlap) => sum + Math.max(0, overlap), 0);
  const toRead = committed - target;
  const expired = target - begin;
  return { topic, topicId, partition, group, committed, target, toRead, alreadyReceived, expired };
}
