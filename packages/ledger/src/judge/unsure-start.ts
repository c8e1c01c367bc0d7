/** An advance may have begun higher than it seems to, and then it has not passed what lies below. */
import { sameClient } from '../clients.ts';
import { holdOf } from '../holds.ts';
import { before, LONG_AGO } from '../order.ts';
import { below, subtract, type Ranges } from '../ranges.ts';
import type { Advance, Hold, Lookup } from '../state.ts';
import { streamsSince } from './candidates.ts';
import { jumpedOver } from './perhaps-sent.ts';
import type { Case } from './proof.ts';

/** The committer may have begun at a higher offset, by a look-up that is not known to be its own. */
export function perhapsResumed({ partition, group, hold, advance, streams }: Case): Ranges {
  const { since, commit, from, to } = advance;
  const holds = partition.holds.filter((it) => it.group === group.name);
  const lacksLookup = hold.member !== null && advance.final!.previous === null && !hold.earlier;
  if (from === null && (lacksLookup || hold.lookups.some(({ thinned }) => thinned)))
    return below(to);
  const lookups = [...group.lookups, ...holds.flatMap((it) => it.lookups)].filter(
    ({ stamp }) => !before(commit, stamp) && !before(stamp, since),
  );
  // A transaction can repeat the offset that its client has just looked up.
  const hasFetched = streams.some(({ begin, end }) => begin < end && begin < to);
  const hasGotThere = streams.some(({ begin, end }) => begin < to && to <= end);
  const mayBeOwn = (it: Lookup): boolean =>
    hold.lookups.includes(it) ||
    (hold.member !== null && group.lookups.includes(it) && sameClient(hold.client, it.client));
  const mayRepeat = (it: Lookup): boolean =>
    mayBeOwn(it) && (from === null || !(it.offset === to ? hasGotThere : hasFetched));
  const mayGoBack = (it: Lookup): boolean =>
    it.offset > to &&
    hold.lookups.includes(it) &&
    streams.some(({ begin, first }) => begin <= to && !before(first, it.stamp));
  const resumed = lookups.filter((it) => it.offset < to || mayRepeat(it) || mayGoBack(it));
  return below(Math.max(0, ...resumed.map(({ offset }) => offset)));
}

/** With no look-up, a commit that seems to move the group on may have taken it back from a higher one. */
export function perhapsRewound({ partition, group, advance }: Case): Ranges {
  const { from, to, commit } = advance;
  const isHigher = (it: Advance): boolean =>
    it !== advance &&
    to < it.to &&
    !before(commit, it.commit) &&
    it.hold !== null &&
    it.from === null;
  const higher = from === null ? group.advances.filter(isHigher) : [];
  // A tool that was sent nothing has not vouched for what it passed.
  const mayHaveRead = (it: Advance): boolean =>
    streamsSince(partition, holdOf(partition, it)!, LONG_AGO).length > 0;
  return higher.some(mayHaveRead) ? below(to) : [];
}

/** A new group owes nothing below where its client began, and that may be the commit's offset. */
export function perhapsNotOwed(it: Case): Ranges {
  const { partition, group, hold, advance, streams } = it;
  // Kafka takes a commit with no member only once the group's members have gone.
  const hadJoined = (other: Hold | undefined): boolean =>
    Boolean(other?.member) && other!.lookedUp && before(other!.began, advance.commit);
  const isEarliest = !group.advances.some(
    (other) =>
      before(other.commit, advance.commit) ||
      (hold.member === null && hadJoined(holdOf(partition, other))),
  );
  const mayBeFirst = advance.from === null && group.start === null && isEarliest;
  if ((advance.final!.previous ?? -1) >= 0 && !mayBeFirst) return [];
  if (group.requiredFrom !== null) return below(group.requiredFrom);
  if (it.rivals.holds.length > 0 || streams.some(({ stray }) => stray)) return below(advance.to);
  // A client that has gone back may jump over records below its start.
  const onward = streams.filter(
    ({ begin, jumpedFrom, highest }) => begin <= advance.to && (jumpedFrom ?? 0) >= highest,
  );
  return subtract(below(advance.to), jumpedOver(it, onward));
}
