/** Which offsets an advance has moved its group past. */
import { sameClient } from '../clients.ts';
import { holdOf, isReset } from '../holds.ts';
import { before, LONG_AGO } from '../order.ts';
import { fetchersOf } from '../policy.ts';
import type { Range, Ranges } from '../ranges.ts';
import type { Advance, Group, Hold, Listing, Partition } from '../state.ts';
import { candidatesFor, listedStarts, streamsOf, streamsSince } from './candidates.ts';
import { delegatedStreams } from './delegated.ts';
import { sentToStrangers } from './perhaps-sent.ts';
import { Rivals } from './rivals.ts';

/** The group's last known position before an advance, for a committer that did not say. */
export function positionBefore(group: Group, advance: Advance): number | null {
  const wasSentLater = ({ to }: Advance): boolean => {
    const sent = group.transactions.filter(({ offset }) => offset === to);
    return sent.length > 0 && sent.every(({ stamp }) => before(advance.commit, stamp));
  };
  const isEarlier = (it: Advance): boolean =>
    it !== advance &&
    !before(advance.commit, it.commit) &&
    (it.hold !== null || (it.to < advance.to && !wasSentLater(it)));
  // Of those that are final and came first, only the last counts, and that is the group's position.
  const isPast = (it: Advance): boolean => it.final !== null && before(it.commit, advance.commit);
  const known = group.advances.filter((it) => isEarlier(it) && !isPast(it)).map(({ to }) => to);
  // The latest final position may be a later one, if the two were reported out of order.
  const outOfOrder = group.advances.filter((it) => !isPast(it));
  known.push(...outOfOrder.flatMap(({ final }) => final?.previous ?? []));
  if (group.position !== null) known.push(group.position);
  const lower = known.filter((offset) => offset <= advance.to);
  if (lower.length > 0) return Math.max(...lower);
  return group.position === null ? null : advance.to;
}

/** The offsets that it moved the group past. An offset beyond the log passes nothing written later. */
export function passedBy(partition: Partition, group: Group, advance: Advance): Range {
  const { from, to, final } = advance;
  const end = Math.min(to, final?.log.end ?? Infinity);
  const previous = final ? final.previous : (from ?? positionBefore(group, advance));
  if (previous !== null && previous >= 0) return { begin: previous, end };
  // With no offset to start from, the client has chosen one.
  const hold = holdOf(partition, advance);
  const fetches = hold ? firstFetches(partition, group, hold, advance) : [];
  const begins = fetches.map(({ begin }) => begin);
  // The log's start may have been another client's question. Where it was its own, a stream shows it.
  const listings = hold ? listedStarts(partition, hold, advance) : [];
  const latest = listings.filter(({ earliest }) => !earliest);
  const firstFetch = Math.min(...begins);
  // kafkajs asks several times in a row, and begins at the last answer.
  const isReplaced = ({ stamp }: Listing): boolean =>
    latest.some((it) => before(stamp, it.stamp) && it.offset === firstFetch);
  const isAlone = latest.length > 1 && new Rivals(partition, hold!).holds.length === 0;
  const starts = isAlone ? latest.filter((it) => !isReplaced(it)) : latest;
  begins.push(...starts.map(({ offset }) => offset));
  return { begin: Math.min(end, group.requiredFrom ?? end, ...begins), end };
}

function firstFetches(partition: Partition, group: Group, hold: Hold, advance: Advance): Ranges {
  const fetchers = fetchersOf(partition, group);
  if (fetchers?.length) return delegatedStreams(partition, advance, fetchers);
  const served = partition.receipts.filter(
    ({ client }) => hold.earlier && sameClient(hold.client, client),
  );
  const possible =
    hold.lookedUp || isReset(partition, hold)
      ? streamsOf(partition, hold, hold.began)
      : streamsSince(partition, hold, LONG_AGO);
  const earlier = possible.filter(({ first }) => !before(advance.commit, first));
  return [
    ...earlier,
    ...candidatesFor(partition, hold, advance).streams,
    ...served.flatMap(({ received }) => received),
    ...sentToStrangers(partition, hold, advance),
  ];
}
