/** Lets go of evidence that no verdict can need again, so that memory stays flat. */
import { sameClient } from '../clients.ts';
import { FIRST_COMMIT_MS } from '../holds.ts';
import { streamsOf } from '../judge/candidates.ts';
import { keep } from '../lists.ts';
import type { Now } from '../order.ts';
import { addOutage } from '../outages.ts';
import { fetchersOf, isActive, matchesAny } from '../policy.ts';
import { overlapping, size } from '../ranges.ts';
import { redelivered } from '../redelivery.ts';
import type { Group, Hold, Listing, Partition, Stream } from '../state.ts';
import { firstOf } from '../verdicts.ts';

const MOST_VERDICTS = 128;
const MOST_STREAMS = 2048;
/** Streams and holds that are over still explain those that follow them. */
const RECENT_MS = 120_000;
const IDLE_MS = 3_600_000;

export function forget(partition: Partition, now: Now): void {
  forgetStreams(partition, now);
  partition.holds = keep(partition.holds, (hold) => isHoldNeeded(partition, hold, now));
  const mayStart = ({ client }: Listing): boolean =>
    partition.holds.some(
      (it) => it.finalCommits === 0 && !it.ended && sameClient(it.client, client),
    );
  partition.listings = keep(
    partition.listings,
    (it) => now.clock - it.seen < RECENT_MS || mayStart(it),
  );
  for (const hold of partition.holds)
    hold.lookups = keep(hold.lookups, ({ seen }) => now.clock - seen < RECENT_MS);
  for (const group of partition.groups) {
    const isKnown = (id: number | null): boolean =>
      id === null || partition.holds.some((it) => it.id === id);
    group.transactions = keep(group.transactions, ({ hold }) => isKnown(hold));
  }
  partition.groups = keep(partition.groups, (group) => isGroupNeeded(partition, group, now));
  partition.receipts = keep(partition.receipts, ({ seen, received, client }) => {
    const isBehind = (hold: Hold): boolean =>
      !hold.ended &&
      sameClient(hold.client, client) &&
      (hold.position ?? 0) < (received.at(-1)?.end ?? 0);
    return now.clock - seen < IDLE_MS || partition.holds.some(isBehind);
  });
}

function forgetStreams(partition: Partition, now: Now): void {
  const unneeded = new Set(partition.streams.filter((it) => !isStreamNeeded(partition, it, now)));
  if (partition.streams.length - unneeded.size > MOST_STREAMS) {
    // The client with the most streams loses its oldest, and nobody else is in doubt for it.
    const byClient = Map.groupBy(partition.streams, ({ client }) => client.id);
    const most = [...byClient.values()].reduce((a, b) => (b.length > a.length ? b : a));
    for (const stream of most.slice(0, Math.ceil(most.length / 2))) unneeded.add(stream);
    addOutage(partition, { proxy: null, after: -2, at: now.at, advertised: null }, [
      most[0]!.client,
    ]);
  }
  if (unneeded.size === 0) return;

  for (const group of partition.groups) group.redelivered += redelivered(partition, group);
  partition.streams = keep(partition.streams, (stream) => !unneeded.has(stream));
  for (const group of partition.groups) group.redelivered -= redelivered(partition, group);
}

function isJudging({ groups }: Partition, hold: Hold): boolean {
  return groups.some(
    (it) => it.name === hold.group && it.advances.some((each) => each.hold === hold.id),
  );
}

function isStreamNeeded(partition: Partition, stream: Stream, now: Now): boolean {
  if (now.clock - stream.seen < RECENT_MS || stream.traceUntil !== null) return true;
  if (stream.state === 'fetching' && !stream.ended) return true;
  const isOver = stream.continued || stream.state === 'closed' || stream.state === 'lost';

  const mayOwn = (hold: Hold): boolean =>
    stream.owners.includes(hold.id) || (stream.stray && sameClient(hold.client, stream.client));
  const holds = partition.holds.filter(mayOwn);
  const isWanted = (hold: Hold): boolean => {
    const { advances = [] } = partition.groups.find(({ name }) => name === hold.group) ?? {};
    if (advances.some((it) => it.hold === hold.id && (it.from ?? 0) <= stream.end)) return true;
    // A client that has stopped here may carry on from here.
    return (hold.position ?? 0) <= stream.end;
  };
  const isDelegated = (group: Group): boolean =>
    matchesAny(fetchersOf(partition, group) ?? [], stream.client.id) &&
    (group.reached < stream.end || group.advances.some(({ from }) => (from ?? 0) < stream.end));
  if (holds.some(isWanted) || partition.groups.some(isDelegated)) return true;
  // An open connection may jump, and a reader that is not known yet may commit.
  const isUnclaimed = stream.stray && !holds.some(({ position }) => (position ?? 0) > stream.end);
  return now.clock - stream.seen < (!isOver ? IDLE_MS : isUnclaimed ? FIRST_COMMIT_MS : 0);
}

function isHoldNeeded(partition: Partition, hold: Hold, now: Now): boolean {
  if (!partition.groups.some(({ name }) => name === hold.group)) return false;
  if (isJudging(partition, hold)) return true;
  const idle = now.clock - hold.seen;
  if (hold.ended === null && hold.member) return true;
  if (hold.ended !== null) return idle < RECENT_MS;
  return (
    idle < FIRST_COMMIT_MS || streamsOf(partition, hold).some(({ state }) => state !== 'closed')
  );
}

function isGroupNeeded(partition: Partition, group: Group, now: Now): boolean {
  if (isActive(partition, group) || group.advances.length > 0) return true;
  if (now.clock - group.seen < (group.start === null ? FIRST_COMMIT_MS : IDLE_MS)) return true;
  return (
    partition.holds.some((hold) => hold.group === group.name && hold.ended === null) ||
    partition.findings.some((it) => it.group === group.name && it.state === 'open')
  );
}

/** Gives up as few `complete` offsets as it can. If that is not enough, the oldest ranges go. */
export function shorten(group: Group): void {
  const { settled } = group;
  if (settled.length <= MOST_VERDICTS) return;
  // Never the newest ranges: they are short only because they still grow.
  const joinable = settled
    .slice(0, -MOST_VERDICTS / 2)
    .filter(({ begin, end, verdict, reason }) => {
      const around = overlapping(settled, { begin: begin - 1, end: end + 1 });
      return (
        verdict === 'complete' &&
        around.some((it) => it.verdict === 'delivered' && it.reason === reason)
      );
    });
  for (const range of joinable.sort((a, b) => size([a]) - size([b]))) {
    group.settled = firstOf([{ ...range, verdict: 'delivered' }, ...group.settled]);
    if (group.settled.length <= MOST_VERDICTS) return;
  }
  group.settled = group.settled.slice(-MOST_VERDICTS);
  group.forgottenBelow = group.settled[0]!.begin;
}
