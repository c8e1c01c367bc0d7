/** Gaps in the proxies' reports: which clients each concerns, and which offsets it leaves in doubt. */
import { maybeSameClient } from './clients.ts';
import { append, keep } from './lists.ts';
import { AUDIT_START, type Now } from './order.ts';
import { below, union, type Ranges } from './ranges.ts';
import type { Assignment, ClientIdentity, Partition, ReportGap } from './state.ts';

const MAX_GAPS = 16;

/** The fields of a gap that are the same on every partition. */
export type GapSpan = Pick<ReportGap, 'proxy' | 'after' | 'at' | 'advertised'>;

export function gapForEveryone(after: number, at: number): GapSpan {
  return { proxy: null, after, at, advertised: '' };
}

/** A gap that concerns only the clients that the caller passes to `addGap` or `addProxyGap`. */
export function droppedClientsGap(proxy: number | null, after: number, at: number): GapSpan {
  return { proxy, after, at, advertised: null };
}

/**
 * Whether the gap hides only some traffic of the clients that it names, as when a proxy's memory
 * was full. It is true too where the ledger had too many streams to keep, or a version 1 proxy did
 * not watch a client's first fetches.
 */
export function isFullProxyDrop({ advertised }: ReportGap): boolean {
  return advertised === null;
}

/** The partition offset below which the gap may hide traffic. Infinity until the gap is final. */
export function doubtLimit({ doubtBelow }: ReportGap): number {
  return doubtBelow ?? Infinity;
}

export function offsetsInDoubt(gaps: readonly ReportGap[]): Ranges {
  return union(gaps.flatMap((gap) => below(doubtLimit(gap))));
}

export function addGap(
  partition: Partition,
  span: GapSpan,
  clients: readonly ClientIdentity[] = [],
): void {
  // A gap that goes on over several flushes of one proxy is kept as one gap.
  const last = partition.gaps.findLast(({ proxy }) => proxy !== null && proxy === span.proxy);
  const goesOn = last && last.at >= span.after && last.advertised === span.advertised;
  const extended = goesOn ? last : undefined;
  const added: ReportGap = {
    ...span,
    after: extended?.after ?? span.after,
    clients: [...new Set([...(extended?.clients ?? []), ...clients])],
    doubtBelow: null,
  };
  const others = keep(partition.gaps, (gap) => gap !== extended);
  const gaps = append(others, added);
  partition.gaps = gaps.length <= MAX_GAPS ? gaps : joinOldestTwo(gaps);
}

function joinOldestTwo(gaps: readonly ReportGap[]): ReportGap[] {
  const [first, second, ...rest] = gaps as [ReportGap, ReportGap];
  const span = gapForEveryone(Math.min(first.after, second.after), Math.max(first.at, second.at));
  // Gaps are not listed in the order of their ends, so either one can have the higher limit.
  const limit = Math.max(doubtLimit(first), doubtLimit(second));
  return [{ ...span, clients: [], doubtBelow: limit === Infinity ? null : limit }, ...rest];
}

/**
 * Adds a gap in one proxy's reports, and marks that proxy's open streams as lost. The gap names all
 * the clients that the proxy was serving, unless `only` narrows it to some of them.
 */
export function addProxyGap(
  partition: Partition,
  span: GapSpan,
  only?: readonly ClientIdentity[],
): void {
  const isConcerned = (client: ClientIdentity): boolean =>
    only?.some((named) => maybeSameClient(client, named)) ?? true;
  const streams = partition.streams.filter(({ firstFetch, state, client }) => {
    return firstFetch.proxy === span.proxy && state !== 'closed' && isConcerned(client);
  });
  for (const stream of streams) stream.state = 'lost';
  const assignments = partition.assignments.filter(
    ({ lastEvent, ended }) => lastEvent.proxy === span.proxy && !ended,
  );
  const clients = only ?? [...streams, ...assignments].flatMap(({ client }) => client ?? []);
  addGap(partition, span, [...new Set(clients)]);
}

/** Removes the gap of a proxy that was given up as silent, but whose reports were only late. */
export function removeGap(partition: Partition, proxy: number, at: number): void {
  const removed = partition.gaps.find((gap) => gap.proxy === proxy && gap.at === at);
  if (!removed) return;
  partition.gaps = keep(partition.gaps, (gap) => gap !== removed);
  // The late reports may explain where newer streams began, so those streams are traced again.
  for (const stream of partition.streams) {
    if (stream.firstFetch.at > removed.after) stream.traceUntilMs ??= 0;
  }
}

/** Limits each final gap to the log's present end, so that it casts no doubt on later records. */
export function boundGaps(partition: Partition, now: Now): void {
  for (const gap of partition.gaps) {
    const isFinal = Math.max(gap.at, partition.stateAt) < now.finalBefore;
    if (isFinal) gap.doubtBelow ??= Math.max(partition.end, partition.highWatermark);
  }
}

/**
 * The gaps that overlap the time between two report offsets. An audit that begins on a topic in use
 * has a gap for all earlier traffic. An `after` of `BEFORE_AUDIT` includes that gap, and one of
 * `AUDIT_START` leaves it out.
 */
export function gapsBetween({ gaps }: Partition, after: number, at: number): ReportGap[] {
  return gaps.filter((gap) => gap.at > after && gap.after < at);
}

function concerns(gap: ReportGap, client: ClientIdentity | null): boolean {
  if (!isFullProxyDrop(gap)) {
    // A client can move between the proxies that advertise one address, as behind a load balancer.
    if (gap.advertised === '' || !client?.advertised) return true;
    if (gap.advertised === client.advertised) return true;
  }
  return gap.clients.some((named) => maybeSameClient(client, named));
}

/** The gaps between two report offsets that may hide traffic of the assignment's client. */
export function gapsOf(
  partition: Partition,
  { client }: Assignment,
  after: number,
  at: number,
): ReportGap[] {
  return gapsBetween(partition, after, at).filter((gap) => concerns(gap, client));
}

/**
 * Whether the member left its group through a proxy other than the one with the missing reports.
 */
export function leftThroughOtherProxy({ hasLeft, lastEvent }: Assignment, gap: ReportGap): boolean {
  return hasLeft && gap.proxy !== null && gap.proxy !== lastEvent.proxy;
}

/** The gaps that began before `at`, and may hide a commit of one of the assignments. */
export function gapsHidingCommits(
  partition: Partition,
  assignments: readonly Assignment[],
  at: number,
): ReportGap[] {
  return gapsBetween(partition, AUDIT_START, at).filter((gap) =>
    assignments.some((assignment) => mayHideCommit(gap, assignment)),
  );
}

function mayHideCommit(gap: ReportGap, assignment: Assignment): boolean {
  const { client, began, lastEvent, ended } = assignment;
  if (!concerns(gap, client)) return false;
  if (isFullProxyDrop(gap)) return true;
  const endedBeforeGap = ended !== null && ended.at <= gap.after;
  const stayedOnOtherProxy =
    began.proxy === lastEvent.proxy && leftThroughOtherProxy(assignment, gap);
  return !endedBeforeGap && !stayedOnOtherProxy;
}
