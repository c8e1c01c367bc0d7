/** Times in which traffic went unreported, and the offsets that each leaves in doubt. */
import { isTool } from './holds.ts';
import { sameClient } from './clients.ts';
import { append, keep } from './lists.ts';
import { LONG_AGO, type Now } from './order.ts';
import { below, between, subtract, union, type Ranges } from './ranges.ts';
import type { Advance, Client, Hold, Outage, Partition, Stream } from './state.ts';

const MOST_OUTAGES = 16;

export type Gap = Pick<Outage, 'proxy' | 'after' | 'at' | 'advertised'>;

/** It concerns everybody. */
export function totalGap(after: number, at: number): Gap {
  return { proxy: null, after, at, advertised: '' };
}

export function addOutage(partition: Partition, gap: Gap, clients: readonly Client[] = []): void {
  // One that goes on over several flushes stays one.
  const last = partition.outages.at(-1);
  const goesOn =
    last?.proxy === gap.proxy &&
    gap.proxy !== null &&
    last.at >= gap.after &&
    last.advertised === gap.advertised;
  const outage = goesOn
    ? {
        ...gap,
        after: last.after,
        clients: [...new Set([...last.clients, ...clients])],
        below: null,
      }
    : { ...gap, clients, below: null };
  const outages = append(goesOn ? partition.outages.slice(0, -1) : partition.outages, outage);
  if (outages.length <= MOST_OUTAGES) {
    partition.outages = outages;
    return;
  }
  const [first, second, ...rest] = outages as [Outage, Outage];
  const joined = totalGap(Math.min(first.after, second.after), Math.max(first.at, second.at));
  partition.outages = [{ ...joined, clients: [], below: second.below }, ...rest];
}

/** The proxy's own clients are in doubt too, whichever address brought them to it. */
export function addProxyOutage(partition: Partition, gap: Gap, only?: readonly Client[]): void {
  const isConcerned = (client: Client | null): boolean =>
    only?.some((it) => sameClient(client, it)) ?? true;
  const streams = partition.streams.filter(({ first, state, client }) => {
    return first.proxy === gap.proxy && state !== 'closed' && isConcerned(client);
  });
  for (const stream of streams) stream.state = 'lost';
  const holds = partition.holds.filter(({ last, ended }) => last.proxy === gap.proxy && !ended);
  const clients = only ?? [...streams, ...holds].flatMap(({ client }) => client ?? []);
  addOutage(partition, gap, [...new Set(clients)]);
}

/** A proxy that was written off has come back, and its reports were only late. */
export function removeOutage(partition: Partition, proxy: number, after: number): void {
  partition.outages = keep(partition.outages, (it) => it.proxy !== proxy || it.after !== after);
}

/** A doubt never covers offsets that were written after it ended. */
export function boundOutages(partition: Partition, now: Now): void {
  for (const outage of partition.outages) {
    if (outage.below !== null || Math.max(outage.at, partition.at) >= now.horizon) continue;
    outage.below = Math.max(partition.end, partition.highWatermark);
  }
}

export function outagesBetween({ outages }: Partition, after: number, at: number): Outage[] {
  return outages.filter((outage) => outage.at > after && outage.after < at);
}

function concerns({ advertised, clients }: Outage, client: Client | null): boolean {
  const sharesAddress = advertised === '' || advertised === client?.advertised;
  if (advertised !== null && (sharesAddress || !client?.advertised)) return true;
  return clients.some((served) => sameClient(client, served));
}

/** The outages in which the hold may have had a stream. */
export function outagesOf(partition: Partition, hold: Hold, after: number, at: number): Outage[] {
  return outagesBetween(partition, after, at).filter((outage) => concerns(outage, hold.client));
}

/** What the committer, or an earlier one whose commit was lost, may have been sent unreported. */
export function unreported(
  partition: Partition,
  hold: Hold,
  advance: Advance,
  streams: readonly Stream[],
): Ranges {
  const { since, commit } = advance;
  const began = hold.member === null && !hold.lookedUp ? LONG_AGO : since;
  const isReset = isTool(partition, hold) && streams.length === 0 && since.at === commit.at;
  const concerning = outagesOf(partition, hold, isReset ? since.after : began.after, commit.at);
  const isNamedIn = ({ clients }: Outage): boolean =>
    clients.some((it) => sameClient(hold.client, it));
  const outages = isReset
    ? [...concerning.filter(isNamedIn), ...lostCommits(partition, hold, advance)]
    : concerning;
  const doubted = outages.flatMap((outage) => below(outage.below ?? Infinity));
  const unwatched = streams.filter(({ midstream }) => midstream).flatMap((it) => below(it.begin));
  // A proxy that is silent may still be serving.
  const newest = streams.at(-1);
  const beyond = newest?.state === 'lost' ? between(newest.end, Infinity) : [];
  return union([...subtract(union(doubted), watched(streams)), ...unwatched, ...beyond]);
}

/** A tool that did not look first may have moved the group on from a commit that was lost. */
function lostCommits(partition: Partition, tool: Hold, { commit }: Advance): Outage[] {
  if (tool.lookedUp) return [];
  return partition.holds
    .filter((it) => it !== tool && it.group === tool.group && it.ended?.proxy !== it.last.proxy)
    .flatMap((it) => outagesOf(partition, it, commit.after, commit.at));
}

/** Gaps that a client has passed on one connection, so that no other can have filled them. */
function watched(streams: readonly Stream[]): Ranges {
  const jumps = streams.flatMap(({ jumpedFrom, begin }) => between(jumpedFrom ?? begin, begin));
  const stops = streams.filter(({ state, continued }) => state !== 'fetching' && !continued);
  const ahead = streams.filter(({ state }) => state === 'fetching');
  const gaps = union([...jumps, ...ahead.flatMap(({ end }) => between(end, Infinity))]);
  // Of several candidates, one that stopped may have been carried on unseen.
  const mayBeOwn = stops.filter(({ owners }) => owners.length !== 1);
  return subtract(gaps, union(mayBeOwn.flatMap(({ end }) => between(end, Infinity))));
}
