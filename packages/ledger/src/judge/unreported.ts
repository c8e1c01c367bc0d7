/** What is not proved may have been sent, or committed, where no proxy reported it. */
import { isReset, isTool } from '../holds.ts';
import { before, LONG_AGO } from '../order.ts';
import { outagesBetween, outagesOf, outagesOfAny } from '../outages.ts';
import { below, between, subtract, union, type Ranges } from '../ranges.ts';
import type { Advance, Hold, Outage, Stream, Transaction } from '../state.ts';
import { beganOf, jumpedOver } from './perhaps-sent.ts';
import type { Case } from './proof.ts';

/** What the committer, or an earlier one whose commit was lost, may have been sent unreported. */
export function unreported(it: Case): Ranges {
  const { partition, hold, advance, streams } = it;
  const { since, commit } = advance;
  const began = hold.member !== null ? beganOf(hold, advance) : hold.lookedUp ? since : LONG_AGO;
  const reset = isReset(partition, hold);
  const outages = reset ? [] : outagesOf(partition, hold, began.after, commit.at);
  outages.push(...lostCommits(it));
  const doubted = union(outages.flatMap((outage) => below(outage.below ?? Infinity)));
  // A client comes back to an old connection when the leader does, having read on elsewhere.
  const followsLost = ({ jumpedFrom, begin }: Stream): boolean =>
    streams.some((it) => it.state === 'lost' && (jumpedFrom ?? begin) < it.end && it.begin < begin);
  // A member jumps where its look-up tells it to, if another has had the partition meanwhile.
  const mayFollowLookup = ({ first }: Stream): boolean =>
    hold.member !== null &&
    outages.some(
      ({ proxy, after, at, advertised }) =>
        advertised === null ||
        ((proxy === commit.proxy || proxy === since.proxy) && after < first.at && first.after < at),
    );
  const isWhole = (stream: Stream): boolean =>
    !followsLost(stream) &&
    !mayFollowLookup(stream) &&
    (stream.jumpedFrom ?? 0) >= stream.highest &&
    !partition.elections.some(
      ({ after, at }) => outages.some((it) => it.after < at) && after < stream.first.at,
    ) &&
    it.rivals.holds.length === 0 &&
    !outages.some(({ proxy }) => proxy === null || proxy === stream.first.proxy);
  const unwatched = streams
    .filter(({ midstream }) => midstream)
    .flatMap(({ begin }) => below(begin));
  // A proxy that is silent may still be serving.
  const newest = streams.at(-1);
  const beyond = newest?.state === 'lost' && !reset ? between(newest.end, Infinity) : [];
  // It may be a commit for a topic that had this name before.
  const isAdrift = outagesBetween(partition, commit.after, commit.at).some(
    ({ proxy }) => proxy === null,
  );
  return union([
    ...below(isAdrift ? advance.to : 0),
    ...subtract(doubted, jumpedOver(it, streams.filter(isWhole))),
    ...unwatched,
    ...beyond,
  ]);
}

/** Another client of the group may have committed past the records unreported, and then gone back. */
function lostCommits({ partition, group, hold, advance }: Case): Outage[] {
  const { commit, committer, from } = advance;
  const holds = partition.holds.filter((it) => it.group === group.name);
  // Kafka takes a reset only from an empty group, so a member that shows later was not there before.
  const joinedLater = ({ member, began }: Hold): boolean =>
    isReset(partition, hold) && Boolean(member) && before(commit, began);
  const others = holds.filter((it) => it !== hold && !isReset(partition, it) && !joinedLater(it));
  // With no member id or no look-up, nothing says who came before.
  const hasPrevious = others.some((it) => !isTool(partition, it) && before(it.began, commit));
  const mayBeAnyones = committer !== 'known' || ((from ?? -1) < 0 && !hasPrevious);
  return mayBeAnyones
    ? outagesBetween(partition, -1, commit.at)
    : others.flatMap((other) =>
        outagesOfAny(partition, [other], commit.at).map((outage) => untilArrival(other, outage)),
      );
}

/** A member that moved to another proxy, and left there, cannot have committed later records unreported. */
function untilArrival({ arrival, hasLeft, last }: Hold, outage: Outage): Outage {
  const stayed = hasLeft && arrival?.proxy === last.proxy;
  if (!stayed || outage.proxy === null || outage.proxy === last.proxy) return outage;
  return { ...outage, below: Math.min(outage.below ?? Infinity, arrival.logEnd) };
}

/** A commit around the gateway may have come first, though it was seen to be one only afterwards. */
export function bypassedBelow({ group, advance }: Case): number {
  const mayBeEarlier = ({ hold, final, commit }: Advance): boolean =>
    hold === null && final !== null && !before(advance.commit, commit);
  return group.advances.some(mayBeEarlier) ? group.bypassBelow : advance.final!.bypassBelow;
}

/** A transaction may have been committed, and overwritten before anybody saw it. */
export function unsighted({ partition, group, hold, advance }: Case): Ranges {
  if (advance.from !== null) return [];
  // A member that looked the new offset up came afterwards.
  const later = partition.holds.filter(({ lookups }) =>
    lookups.some(({ offset, stamp }) => offset === advance.to && !before(stamp, advance.commit)),
  );
  const isEarlier = ({ hold: id, stamp }: Transaction): boolean =>
    !before(advance.commit, stamp) && ![hold, ...later].some((it) => it.id === id);
  return below(Math.max(0, ...group.transactions.filter(isEarlier).map(({ offset }) => offset)));
}
