/** Takes in a proxy's `traffic` report about one partition. */
import type { PartitionTraffic, StreamFact } from '@kafka-gatekeeper/audit';
import { blocksOf, partsFrom } from '../blocks.ts';
import { addProxyGap, gapForEveryone } from '../gaps.ts';
import { addSent } from '../hash-comparison.ts';
import { append, keep, NONE } from '../lists.ts';
import { BEFORE_AUDIT, type Moment, type Now } from '../order.ts';
import { addProduced, MAX_RANGES } from '../produced.ts';
import { between, byBegin, subtract } from '../ranges.ts';
import { reportedTo, type ReporterState } from '../reporters.ts';
import type { ClientIdentity, FetchStream, ListedOffset, Partition } from '../state.ts';
import { addTallies } from '../tallies.ts';
import { addGroupEvent } from './group-offsets.ts';

/**
 * A new stream's owners are worked out again for this many flushes, and at least `MIN_TRACE_MS`,
 * since the lookup that led to the stream can be reported later.
 */
const TRACE_FLUSHES = 3;
const MIN_TRACE_MS = 5000;
const MAX_EPOCHS = 8;
const MAX_LISTED_OFFSETS = 256;
const MAX_LISTED_OFFSETS_PER_CLIENT = 32;

/** What the partitions of one report have in common. */
export interface TrafficContext {
  readonly proxy: ReporterState;
  readonly clients: readonly ClientIdentity[];
  readonly momentOf: (tick: number) => Moment;
}

/** Returns false if a group was left out because the partition has too many. */
export function addTraffic(
  partition: Partition,
  traffic: PartitionTraffic,
  context: TrafficContext,
  now: Now,
): boolean {
  const { proxy, clients, momentOf } = context;
  const after = reportedTo(proxy);
  if (traffic.lost) addProxyGap(partition, { ...gapForEveryone(after, now.at), proxy: proxy.id });
  for (const { begin, parts, client, conditional, leader_only } of traffic.produced ?? []) {
    const blocks = blocksOf(partsFrom(begin, parts), now.at);
    addProduced(partition, { blocks, client: clients[client]!, conditional, after }, now);
    partition.leaderOnlyAcks ||= leader_only === true;
  }
  if (traffic.produced) addTallies(partition, traffic.produced);
  for (const fact of traffic.streams ?? []) addStream(partition, fact, context, now);
  for (const { client, tick, offset, earliest = false } of traffic.listings ?? []) {
    addListedOffset(partition, {
      client: clients[client]!,
      offset,
      earliest,
      when: momentOf(tick),
      seenMs: now.clock,
    });
  }
  let hadRoom = true;
  for (const fact of traffic.positions ?? []) {
    const event = { ...fact, client: clients[fact.client]!, when: momentOf(fact.tick) };
    if (!addGroupEvent(partition, event, now)) hadRoom = false;
  }
  return hadRoom;
}

/** Keeps a ListOffsets answer. A client id that asks often displaces only its own older answers. */
function addListedOffset(partition: Partition, added: ListedOffset): void {
  const own = partition.listedOffsets.filter(({ client }) => client.id === added.client.id);
  const pushedOut = own.length >= MAX_LISTED_OFFSETS_PER_CLIENT ? own[0] : undefined;
  const others = keep(partition.listedOffsets, (listed) => listed !== pushedOut);
  partition.listedOffsets = append(others, added, MAX_LISTED_OFFSETS);
}

function addStream(
  partition: Partition,
  fact: StreamFact,
  context: TrafficContext,
  now: Now,
): void {
  const { proxy, momentOf } = context;
  const onConnection = partition.streams.filter(({ connection, firstFetch }) => {
    return connection === fact.connection && firstFetch.proxy === proxy.id;
  });
  let stream = onConnection.find(({ firstFetch }) => firstFetch.tick === fact.first_tick);
  if (!stream) {
    const previous = onConnection.at(-1);
    stream = newStream(partition, fact, previous, context, now);
    if (previous) previous.ended ??= stream.firstFetch;
    partition.streams = append(partition.streams, stream);
  }
  stream.fetchOffset = fact.asked;
  stream.end = Math.max(fact.begin, fact.end);
  stream.state = fact.state;
  stream.outOfRange = fact.out_of_range === true;
  stream.seenMs = now.clock;
  if (stream.lastFetch.tick !== fact.last_tick) stream.lastFetch = momentOf(fact.last_tick);
  if (fact.closed_tick !== undefined) stream.ended ??= momentOf(fact.closed_tick);

  for (const { begin, parts } of fact.runs ?? []) {
    addSent(partition, stream, blocksOf(partsFrom(begin, parts), now.at));
  }
  for (const [epoch, end] of fact.earlier_epochs ?? []) addFetchedEpoch(partition, epoch, end);
  if (stream.end > stream.begin) addFetchedEpoch(partition, fact.leader_epoch ?? -1, stream.end);
  for (const [begin, end] of fact.withheld ?? []) addWithheld(partition, begin, end, end - begin);
}

/** `previous` is the last stream on the same connection. */
function newStream(
  { groups }: Partition,
  fact: StreamFact,
  previous: FetchStream | undefined,
  { proxy, clients, momentOf }: TrafficContext,
  now: Now,
): FetchStream {
  const firstFetch = momentOf(fact.first_tick);
  // A proxy that was given up as silent reports late, so a group that is ahead of this stream now
  // may not have been ahead when the stream began.
  const isLate = proxy.writtenOffAt !== null;
  const ahead = groups.filter(({ finalOffset }) => !isLate && (finalOffset ?? 0) > fact.begin);
  const stoppedAt = previous?.outOfRange ? previous.fetchOffset : previous?.end;
  return {
    client: clients[fact.client]!,
    connection: fact.connection,
    begin: fact.begin,
    fetchOffset: fact.begin,
    end: fact.begin,
    firstFetch,
    lastFetch: firstFetch,
    fetchingAfter: BEFORE_AUDIT,
    ended: null,
    state: 'fetching',
    outOfRange: false,
    startUnseen: fact.midstream === true,
    jumpedFrom: stoppedAt ?? null,
    afterOutOfRange: previous?.outOfRange ?? false,
    priorEnd: previous ? Math.max(previous.priorEnd, previous.end) : 0,
    groupsAhead: previous || ahead.length === 0 ? NONE : ahead.map(({ name }) => name),
    overtakenBy: previous?.overtakenBy ?? NONE,
    seenMs: now.clock,
    traceUntilMs: now.clock + Math.max(MIN_TRACE_MS, TRACE_FLUSHES * proxy.intervalMs),
    ownerIds: NONE,
    ownerUnknown: true,
    origin: 'unexplained',
    hasSuccessor: false,
    unchecked: NONE,
    matched: NONE,
    differs: NONE,
  };
}

function addFetchedEpoch(partition: Partition, epoch: number, end: number): void {
  const known = partition.fetchedEpochEnds;
  const isKnown = known.some(([knownEpoch, knownEnd]) => knownEpoch === epoch && knownEnd >= end);
  if (epoch < 0 || isKnown) return;
  const others = keep(known, ([knownEpoch]) => knownEpoch !== epoch);
  partition.fetchedEpochEnds = append(others, [epoch, end], MAX_EPOCHS);
}

/**
 * The proxies withhold the same quarantined records from every group, so each offset counts once.
 * Past `MAX_RANGES`, the lowest ranges are joined.
 */
export function addWithheld(partition: Partition, begin: number, end: number, count: number): void {
  const fresh = subtract(between(begin, end), partition.withheld).map((range) => {
    return { ...range, count: Math.min(count, range.end - range.begin) };
  });
  if (fresh.length === 0) return;
  const all = [...partition.withheld, ...fresh].sort(byBegin);
  while (all.length > MAX_RANGES) {
    const first = all[0]!;
    const second = all[1]!;
    all.splice(0, 2, { begin: first.begin, end: second.end, count: first.count + second.count });
  }
  partition.withheld = all;
}
