/** Times in which traffic went unreported, and the offsets that each leaves in doubt. */
import { sameClient } from './clients.ts';
import { append, keep } from './lists.ts';
import type { Now } from './order.ts';
import type { Client, Group, Hold, Outage, Partition } from './state.ts';

const MOST_OUTAGES = 16;

export type Gap = Pick<Outage, 'proxy' | 'after' | 'at' | 'advertised'>;

/** It concerns everybody. */
export function totalGap(after: number, at: number): Gap {
  return { proxy: null, after, at, advertised: '' };
}

export function addOutage(partition: Partition, gap: Gap, clients: readonly Client[] = []): void {
  // One that goes on over several flushes stays one.
  const last = partition.outages.findLast(({ proxy }) => proxy !== null && proxy === gap.proxy);
  const earlier =
    last && last.at >= gap.after && last.advertised === gap.advertised ? last : undefined;
  const all = [...new Set([...(earlier?.clients ?? []), ...clients])];
  const outage = { ...gap, after: earlier?.after ?? gap.after, clients: all, below: null };
  const outages = append(
    keep(partition.outages, (it) => it !== earlier),
    outage,
  );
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
export function removeOutage(partition: Partition, proxy: number, at: number): void {
  const outage = partition.outages.find((it) => it.proxy === proxy && it.at === at);
  if (!outage) return;
  partition.outages = keep(partition.outages, (it) => it !== outage);
  // What came late may be the source of streams that have been traced without it.
  for (const stream of partition.streams)
    if (stream.first.at > outage.after) stream.traceUntil ??= 0;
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

/** The clients that have lately spoken for a group. */
export function clientsOf({ holds }: Partition, group: Group): Client[] {
  const speakers = [...holds.filter((hold) => hold.group === group.name), ...group.lookups];
  return speakers.flatMap(({ client }) => client ?? []);
}

/** The outages, begun before a position, in which a commit of one of these holds may have been lost. */
export function outagesOfAny(partition: Partition, holds: readonly Hold[], at: number): Outage[] {
  const wasHeardOut = (
    { began, last, ended, hasLeft }: Hold,
    { proxy, after, advertised }: Outage,
  ): boolean => {
    if (advertised === null) return false;
    const keptToOthers = proxy !== null && began.proxy === last.proxy && last.proxy !== proxy;
    return (ended !== null && ended.at <= after) || (hasLeft && keptToOthers);
  };
  // The outage with which an audit begins hides only what is older than the audit.
  return outagesBetween(partition, -1, at).filter((outage) =>
    holds.some((hold) => concerns(outage, hold.client) && !wasHeardOut(hold, outage)),
  );
}
