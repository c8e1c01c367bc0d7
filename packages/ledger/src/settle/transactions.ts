/** A transaction's offset becomes an advance once it is sighted, which it never is if it aborts. */
import { sameClient } from '../clients.ts';
import { holdOf } from '../holds.ts';
import { streamsOf } from '../judge/candidates.ts';
import { keep } from '../lists.ts';
import { before, LONG_AGO, type Now, type Stamp } from '../order.ts';
import { outagesBetween } from '../outages.ts';
import { addAdvance, addHold, addPerhapsPassed, isExplained } from '../record/positions.ts';
import type { Advance, Group, Hold, Partition, Stream, Transaction } from '../state.ts';

export function explainSightings(partition: Partition, group: Group, now: Now): void {
  const sightings = group.advances.filter(({ hold, final }) => hold === null && !final);
  const finalTo = Math.max(
    ...sightings.filter(({ commit }) => commit.at < now.horizon).map(({ to }) => to),
  );
  for (const sighting of sightings.sort((a, b) => a.to - b.to)) {
    // An aborted transaction can hold the very offset that a reset has set.
    const isCommitted = group.advances.some(
      (it) => it.to === sighting.to && holdOf(partition, it)?.member === null,
    );
    if (sighting.to <= finalTo && !isCommitted) confirm(partition, group, sighting);
    if (isExplained(group, sighting))
      group.advances = keep(group.advances, (it) => it !== sighting);
  }
}

function confirm(partition: Partition, group: Group, { to, commit }: Advance): void {
  const earlier = group.transactions.filter(({ stamp }) => !before(commit, stamp));
  const wasThinned = ({ offset, stamp, hold, thinned }: Transaction): boolean =>
    thinned &&
    offset > to &&
    earlier.some((it) => it.stamp.at === stamp.at && it.hold === hold && it.offset < to);
  const exact = earlier.filter(({ offset }) => offset === to);
  const sent = exact.length > 0 ? exact : earlier.filter(wasThinned).slice(0, 1);
  const senders = new Set<Hold>();
  // An earlier one with the same offset may have aborted, so each member's latest counts.
  for (const { hold: id, stamp } of sent.toReversed()) {
    const named = partition.holds.find((it) => it.id === id);
    const [hold, another] = named ? [named] : lastToLookUp(partition, group, to, stamp);
    if (!hold || senders.has(hold)) continue;
    // It had looked this offset up, so it only repeated it.
    if (hold.lookups.some((it) => it.offset === to && before(it.stamp, stamp))) continue;
    senders.add(hold);
    // Of several with this offset, all but one may have aborted.
    const isUnsure =
      another !== undefined ||
      (!named && mayHaveLookedUp(partition, hold, stamp)) ||
      (!named && mayBeSucceeded(partition, hold, stamp)) ||
      sent.some((it) => it.hold !== id);
    const committer = isUnsure ? 'unsure' : named ? 'known' : 'likely';
    addTransactionAdvance(group, hold, { to, commit: stamp, committer });
  }
  // A higher offset before this one may have been committed too.
  const overwritten = earlier.filter(
    (it) => it.offset > to && sent.some(({ stamp }) => before(it.stamp, stamp)),
  );
  for (const { offset } of overwritten) addPerhapsPassed(group, to, offset);
  // One that nobody saw end still bears on an advance that did not say where it came from.
  const mayMatter = group.advances.some(({ from, hold }) => from === null && hold !== null);
  const isSpent = (it: Transaction): boolean =>
    sent.some(
      (each) =>
        each === it || (!mayMatter && it.hold === each.hold && before(it.stamp, each.stamp)),
    );
  group.transactions = keep(group.transactions, (it) => !isSpent(it) || it.offset > to);
}

/** Another client of the group has made look-ups that a later one has replaced in the reports. */
function mayHaveLookedUp({ holds, streams }: Partition, hold: Hold, stamp: Stamp): boolean {
  const wasReading = ({ client }: Hold): boolean =>
    streams.some((it) => sameClient(client, it.client) && !before(stamp, it.first));
  return holds.some(
    (it) =>
      it !== hold &&
      it.group === hold.group &&
      it.lookups[0]?.thinned === true &&
      before(hold.since, it.lookups[0].stamp) &&
      wasReading(it),
  );
}

/** It had gone before the transaction, and the look-up of the next client may not have been reported. */
function mayBeSucceeded(partition: Partition, hold: Hold, stamp: Stamp): boolean {
  if (!before(hold.ended, stamp)) return false;
  const isLater = ({ first }: Stream): boolean =>
    !before(first, hold.ended) && !before(stamp, first);
  const hasNewReader = partition.streams.some((it) => isLater(it) && !it.owners.includes(hold.id));
  return hasNewReader || outagesBetween(partition, hold.last.after, stamp.at).length > 0;
}

/** By now the member may have looked up later offsets, so its position is taken from before the transaction. */
function addTransactionAdvance(
  group: Group,
  hold: Hold,
  { to, commit, committer }: Pick<Advance, 'to' | 'commit' | 'committer'>,
): void {
  const lookups = hold.lookups.filter(({ stamp }) => !before(commit, stamp));
  const lookup = lookups.findLast(({ offset }) => offset < to);
  const own = group.advances.filter((it) => it.hold === hold.id);
  const latest = own.findLast((it) => !before(commit, it.commit));
  const position = latest?.to ?? (hold.hasMoved && own.length === 0 ? hold.position : null);
  const previous = latest?.committer === 'unsure' ? null : position;
  const isFirst = previous === null || (lookup !== undefined && lookup.offset > previous);
  // A member that began above the offset has gone back to it.
  const start = lookup ?? lookups.findLast((it) => it.offset > to && before(it.stamp, commit));
  const from = !isFirst && previous < to ? previous : (start?.offset ?? null);
  const since = lookup?.stamp ?? (before(hold.since, commit) ? hold.since : LONG_AGO);
  addAdvance(group, hold, {
    from: from === -1 && (group.position !== null || hold.commits > 0) ? null : from,
    to,
    since,
    commit,
    isFirst,
    thinned: false,
    committer,
  });
  if (!before(commit, hold.since)) hold.position = to;
  hold.position ??= to;
}

/**
 * A transaction that names no member is that of the client that last looked the partition up.
 * Returns all that may be the last, the likeliest first.
 */
function lastToLookUp(partition: Partition, group: Group, offset: number, stamp: Stamp): Hold[] {
  for (const lookup of group.lookups) {
    const { client, connection } = lookup;
    const fetchers = [...partition.streams, ...partition.receipts];
    if (!fetchers.some((it) => sameClient(client, it.client))) continue;
    const earlier = lookup.stamp.proxy < -1 || undefined;
    addHold(partition, group, {
      event: 'commit',
      member: '',
      group: group.name,
      offset,
      client,
      connection,
      stamp: lookup.stamp,
      earlier,
    });
  }
  // A client that looked this very offset up came after the transaction.
  const lookupOf = ({ lookups, since }: Hold): Stamp | undefined =>
    lookups.length === 0
      ? since
      : lookups.findLast((it) => it.offset !== offset && !before(stamp, it.stamp))?.stamp;
  const inTime = partition.holds.filter((hold) => {
    const lookup = hold.group === group.name && hold.member !== null ? lookupOf(hold) : undefined;
    return lookup !== undefined && !before(stamp, lookup);
  });
  const isReading = (hold: Hold): boolean =>
    streamsOf(partition, hold, lookupOf(hold)).some(
      (it) => it.begin < offset && offset <= it.end && !before(stamp, it.first),
    );
  // Whoever looked this offset up before the transaction may only have repeated it.
  const lookups = partition.holds
    .filter((it) => it.group === group.name && it.member !== null)
    .flatMap((hold) => hold.lookups.map((it) => ({ hold, stamp: it.stamp })))
    .filter((it) => before(it.stamp, stamp));
  const isReplaced = (hold: Hold): boolean =>
    lookups.some(
      (it) =>
        it.hold !== hold &&
        before(lookupOf(hold)!, it.stamp) &&
        (before(hold.lastLookup, it.stamp) || hold.lastLookup === null),
    );
  const current = inTime.filter((hold) => !isReplaced(hold)).reverse();
  return [...current.filter(isReading), ...current.filter((hold) => !isReading(hold))];
}
