/** Verdicts for what retention or a deletion took before the group got there. */
import { sameClient } from '../clients.ts';
import { FIRST_COMMIT_MS } from '../holds.ts';
import { outagesBetween, outagesOf, outagesOfAny } from '../outages.ts';
import { fetchersOf, isActive } from '../policy.ts';
import { below, between, intersect, subtract, union } from '../ranges.ts';
import type { Group, Hold, Partition, Stream } from '../state.ts';
import { isOneTooMany, withConnections } from '../streams.ts';
import { judged, type Verdicts } from '../verdicts.ts';
import { inheritedBy, streamsOf, streamsSince } from './candidates.ts';

const RETURN_MS = 30_000;

/** Records that expire after they were fetched can still be committed, unless the topic is gone. */
export function judgeExpired(
  partition: Partition,
  group: Group,
  start: number,
  clock: number,
): Verdicts {
  const passed = Math.max(start, group.reached, ...group.advances.map(({ to }) => to));
  const gone = subtract(between(passed, partition.expired), group.settled);
  if (gone.length === 0 || !isActive(partition, group)) return [];

  const isDeleted = partition.state === 'deleted';
  const holds = partition.holds.filter((hold) => hold.group === group.name);
  const current = holds.filter(({ ended }) => ended === null);
  // A deletion takes the last commits with it, and those are all that a bypassing group shows.
  const mayBypass = isDeleted
    ? group.bypassBelow > 0 || (holds.length === 0 && group.polled !== null)
    : group.bypassBelow > 0 && current.length === 0;
  if (mayBypass) return judged(gone, 'unverifiable', 'bypass');

  const isUnseen =
    (group.hasMembers && !current.some(({ member }) => member !== null)) ||
    // No look can show a commit that went unreported between the last one and the deletion.
    (isDeleted && outagesBetween(partition, partition.ledAfter, partition.at).length > 0) ||
    current.some((hold) => outagesOf(partition, hold, hold.last.after, Infinity).length > 0);
  const outages = group.joined
    ? outagesOfAny(partition, holds, Infinity)
    : outagesBetween(partition, -1, Infinity);
  const unseen = [...outages.flatMap((it) => below(it.below ?? Infinity)), ...group.perhapsPassed];
  const mayBeManual = !holds.some(({ member }) => member !== null) || fetchersOf(partition, group);
  const isUnclaimed = (stream: Stream): boolean =>
    holds.length > 0
      ? stream.stray && stream.owners.length === 0
      : stream.stray || isOneTooMany(partition, stream);
  const strays = partition.streams.filter(
    (stream) =>
      // A new member's look-up is reported only with its first heartbeat or commit.
      (mayBeManual || (group.hasMembers && stream.traceUntil !== null)) &&
      isUnclaimed(stream) &&
      (stream.state !== 'closed' || stream.continued) &&
      clock - stream.seen < FIRST_COMMIT_MS,
  );
  const streams = current.flatMap((hold) => {
    const own = [
      ...streamsOf(partition, hold, hold.began),
      ...inheritedBy(partition, hold, hold.since),
    ];
    // Where tracing has lost it, any stream of its client id may be its own.
    const isTraced = !hold.perhapsIdle && own.some(({ state }) => state !== 'closed');
    if (hold.member !== null && !isTraced) return streamsSince(partition, hold, hold.began);
    return hold.member !== null || own.some(({ ended }) => ended === null) ? own : [];
  });
  const mayOwn = (hold: Hold, { owners, client }: Stream): boolean =>
    hold.member === null ? sameClient(hold.client, client) : owners.includes(hold.id);
  // A client that has lost a connection, or its place in the group, may be back in a moment.
  const mayBeBack = (stream: Stream): boolean =>
    clock - stream.seen < RETURN_MS &&
    (stream.stray || holds.some((hold) => !hold.hasLeft && mayOwn(hold, stream)));
  if (!isDeleted) streams.push(...partition.streams.filter(mayBeBack));
  const receipts = [...partition.receipts, group.application].flatMap((it) => it?.received ?? []);
  const unwatched = streams.filter(({ midstream }) => midstream).flatMap((it) => below(it.begin));
  const unsighted = isDeleted ? group.transactions.flatMap(({ offset }) => below(offset)) : [];
  const held = union([
    ...withConnections(partition, streams),
    ...strays,
    ...receipts,
    ...unwatched,
    ...unsighted,
  ]);
  const inHand = isUnseen ? gone : held;
  return [
    ...judged(isDeleted ? intersect(gone, inHand) : [], 'unverifiable', 'log-gone'),
    ...judged(intersect(subtract(gone, inHand), union(unseen)), 'unverifiable', 'blind-window'),
    ...judged(
      subtract(gone, union([...inHand, ...unseen])),
      'lost',
      isDeleted ? 'topic-deleted' : 'expired',
    ),
  ];
}
