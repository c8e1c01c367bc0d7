/** Whether what the audit says of a range is true. Each function returns why it is not. */
import type { Finding } from '@kafka-gatekeeper/ledger/view';
import { isUnseenBypass } from './limits.ts';
import { NEVER, type Entry, type GroupTruth, type PartitionTruth, type Truth } from './truth.ts';

export type Claim = Pick<Finding, 'verdict' | 'begin' | 'end'> & { reason?: Finding['reason'] };

/** Returned where the claim is wrong only by a commit around the gateway that nobody saw. */
export const UNSEEN_BYPASS = 'a commit around the gateway that nobody saw';

/** The auditor learns of a record and of a commit some seconds late. */
const STALL_SLACK_MS = 10_000;

export function whyFalse(
  truth: Truth,
  partition: PartitionTruth,
  group: GroupTruth | undefined,
  claim: Claim,
  madeAt: number,
): string | undefined {
  if (claim.verdict === 'stalled') {
    const waited = group !== undefined && group.longestWaitMs > truth.deadlineMs - STALL_SLACK_MS;
    return waited ? undefined : 'no record waited that long';
  }
  const held = partition.entries.slice(claim.begin, claim.end);
  if (claim.begin >= claim.end || claim.end > partition.entries.length) {
    return 'the log never had these offsets';
  }
  const entries = held.flat();
  if (claim.verdict === 'corrupt') {
    const isCorrupt = ({ storedCorrupt, sentCorruptTo = [] }: Entry): boolean =>
      storedCorrupt || sentCorruptTo.some((it) => group !== undefined && it.group === group.name);
    return entries.some(isCorrupt) ? undefined : 'nothing there was corrupted';
  }
  if (claim.reason === 'truncated') {
    // Kafka has dropped what it acknowledged, even if that transaction was then aborted.
    if (entries.every(({ kind }) => kind === 'marker')) return 'it holds no record';
    const isCut = held.every((each) => each.some(({ truncatedAt }) => truncatedAt <= madeAt));
    return isCut ? undefined : 'not all of it was truncated';
  }
  if (!entries.some(({ kind }) => kind === 'record')) return 'it holds no record';
  if (!group) return 'no such group';

  let excuse: string | undefined;
  for (const each of held) {
    const objections = each.map((entry) =>
      claim.verdict === 'skipped'
        ? whyNotSkipped(group, entry, each.length > 1, madeAt)
        : whyNotLost(partition, group, entry, madeAt),
    );
    if (objections.includes(undefined)) continue;
    if (!objections.includes(UNSEEN_BYPASS)) return objections.at(-1);
    excuse = UNSEEN_BYPASS;
  }
  return excuse;
}

function whyNotSkipped(
  group: GroupTruth,
  entry: Entry,
  isRewritten: boolean,
  madeAt: number,
): string | undefined {
  if (entry.kind !== 'record') return undefined;
  const fate = group.fateOf(entry);
  if (fate.passes.some(({ at }) => at <= madeAt)) return undefined;
  // A new leader can write records below a group's offset, which no commit then has to pass.
  if (isRewritten && fate.vouchedAt > madeAt) return undefined;
  if (isUnseenBypass(fate, madeAt)) return UNSEEN_BYPASS;
  if (fate.vouchedAt <= madeAt) return 'a member was handed it and committed past it';
  return entry.offset < group.lowestPosition ? 'it is not owed' : 'no commit has passed it';
}

function whyNotLost(
  partition: PartitionTruth,
  group: GroupTruth,
  entry: Entry,
  madeAt: number,
): string | undefined {
  if (Math.min(entry.expiredAt, entry.truncatedAt, partition.deletedAt) > madeAt) {
    return 'it is still in the log';
  }
  if (entry.kind !== 'record') return undefined;
  const fate = group.fateOf(entry);
  if (fate.vouchedAt === NEVER) {
    return entry.offset < group.lowestPosition ? 'it is not owed' : undefined;
  }
  if (isUnseenBypass(fate, madeAt)) return UNSEEN_BYPASS;
  return 'a member was handed it and committed past it';
}
