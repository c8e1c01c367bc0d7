/** A transaction's offset becomes an advance once it is sighted, which it never is if it aborts. */
import { sameClient } from '../clients.ts';
import { streamsOf } from '../judge/candidates.ts';
import { keep } from '../lists.ts';
import { before, LONG_AGO, type Now, type Stamp } from '../order.ts';
import { addAdvance, addHold, addPerhapsPassed, isExplained } from '../record/positions.ts';
import type { Advance, Group, Hold, Partition, Transaction } from '../state.ts';
import { wentBack } from '../streams.ts';

/** Of more than this many in one flush, the tap may have left some out. */
const THINNED_FROM = 32;

export function explainSightings(partition: Partition, group: Group, now: Now): void {
  const sightings = group.advances.filter(({ hold, final }) => hold === null && !final);
  const finalTo = Math.max(
    ...sightings.filter(({ commit }) => commit.at < now.horizon).map(({ to }) => to),
  );
  for (const sighting of sightings.sort((a, b) => a.to - b.to)) {
    if (sighting.to <= finalTo) confirm(partition, group, sighting);
    if (isExplained(group, sighting))
      group.advances = keep(group.advances, (it) => it !== sighting);
  }
}

function confirm(partition: Partition, group: Group, { to, commit }: Advance): void {
  const earlier = group.transactions.filter(({ stamp }) => !before(commit, stamp));
  const wasThinned = ({ offset, stamp, hold }: Transaction): boolean => {
    const flushed = earlier.filter((it) => it.stamp.at === stamp.at && it.hold === hold);
    return offset > to && flushed.length >= THINNED_FROM && flushed[0]!.offset < to;
  };
  const exact = earlier.filter(({ offset }) => offset === to);
  const sent = exact.length > 0 ? exact : earlier.filter(wasThinned).slice(0, 1);
  const senders = new Set<Hold>();
  for (const { hold: id, stamp } of sent) {
    const hold =
      partition.holds.find((it) => it.id === id) ?? lastToLookUp(partition, group, to, stamp);
    if (!hold || senders.has(hold)) continue;
    senders.add(hold);
    addTransactionAdvance(group, hold, to, stamp);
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

/** By now the member may have looked up later offsets, so its position is taken from before the transaction. */
function addTransactionAdvance(group: Group, hold: Hold, to: number, commit: Stamp): void {
  const lookups = hold.lookups.filter(({ stamp }) => !before(commit, stamp));
  if (lookups.some(({ offset, stamp }) => offset === to && before(stamp, commit))) return;
  const lookup = lookups.findLast(({ offset }) => offset < to);
  const own = group.advances.filter((it) => it.hold === hold.id);
  const latest = own.findLast((it) => !before(commit, it.commit));
  const previous = latest?.to ?? (hold.hasMoved && own.length === 0 ? hold.position : null);
  const isFirst = previous === null || (lookup !== undefined && lookup.offset > previous);
  // A member that began above the offset has gone back to it.
  const start = lookup ?? lookups.findLast((it) => it.offset > to && before(it.stamp, commit));
  const from = !isFirst && previous < to ? previous : (start?.offset ?? null);
  const since = lookup?.stamp ?? (before(hold.since, commit) ? hold.since : LONG_AGO);
  addAdvance(group, hold, {
    from: from === -1 && group.position !== null ? null : from,
    to,
    since,
    commit,
    isFirst,
  });
  if (!before(commit, hold.since)) hold.position = to;
  hold.position ??= to;
}

/** A transaction that names no member is that of the client that last looked the partition up. */
function lastToLookUp(
  partition: Partition,
  group: Group,
  offset: number,
  stamp: Stamp,
): Hold | undefined {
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
  const hasGoneBack = (hold: Hold): boolean =>
    streamsOf(partition, hold, lookupOf(hold)).some((it) => it.begin === offset && wentBack(it));
  const current = inTime.filter(({ ended }) => !before(ended, stamp));
  return (
    current.findLast(isReading) ??
    inTime.findLast(isReading) ??
    current.findLast(hasGoneBack) ??
    (current.length === 1 ? current[0] : undefined)
  );
}
