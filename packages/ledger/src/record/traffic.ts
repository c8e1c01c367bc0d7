/** Takes in a proxy's report on one partition. */
import type { PartitionTraffic, StreamFact } from '@kafka-gatekeeper/audit';
import { blocksOf, partsFrom } from '../blocks.ts';
import { addSent } from '../content.ts';
import { reportedTo, type Reporter } from '../coverage.ts';
import { append, keep, NONE } from '../lists.ts';
import type { Now, Stamp } from '../order.ts';
import { addProxyOutage, totalGap } from '../outages.ts';
import { addProduced, MOST_RANGES } from '../produced.ts';
import { between, byBegin, subtract } from '../ranges.ts';
import type { Client, Listing, Partition, Stream } from '../state.ts';
import { addPosition } from './positions.ts';

/** A stream's source can be reported a few flushes after the stream. */
const TRACE_FLUSHES = 3;
const LEAST_TRACE_MS = 5000;
const MOST_EPOCHS = 8;
const MOST_LISTINGS = 256;
const MOST_OWN_LISTINGS = 32;

/** What the partitions of one report have in common. */
export interface Origin {
  readonly proxy: Reporter;
  readonly clients: readonly Client[];
  readonly stampOf: (tick: number) => Stamp;
}

/** False if there was no room for a group. */
export function addTraffic(
  partition: Partition,
  traffic: PartitionTraffic,
  origin: Origin,
  now: Now,
): boolean {
  const { proxy, clients, stampOf } = origin;
  if (traffic.lost)
    addProxyOutage(partition, { ...totalGap(reportedTo(proxy), now.at), proxy: proxy.id });
  for (const { begin, parts, client, conditional, leader_only } of traffic.produced ?? []) {
    const blocks = blocksOf(partsFrom(begin, parts), now.at);
    addProduced(
      partition,
      { blocks, client: clients[client]!, conditional, after: reportedTo(proxy) },
      now,
    );
    partition.leaderOnlyAcks ||= leader_only === true;
  }
  for (const fact of traffic.streams ?? [])
    addStream(partition, fact, clients[fact.client]!, origin, now);
  for (const { client, tick, offset, earliest = false } of traffic.listings ?? [])
    addListing(partition, {
      client: clients[client]!,
      offset,
      earliest,
      stamp: stampOf(tick),
      seen: now.clock,
    });
  let hadRoom = true;
  for (const fact of traffic.positions ?? []) {
    const position = {
      ...fact,
      client: clients[fact.client]!,
      stamp: stampOf(fact.tick),
    };
    hadRoom = addPosition(partition, position, now) && hadRoom;
  }
  return hadRoom;
}

/** A client id that lists often pushes out only its own. */
function addListing(partition: Partition, listing: Listing): void {
  const own = partition.listings.filter(({ client }) => client.id === listing.client.id);
  const others = keep(partition.listings, (it) => own.length < MOST_OWN_LISTINGS || it !== own[0]);
  partition.listings = append(others, listing, MOST_LISTINGS);
}

function addStream(
  partition: Partition,
  fact: StreamFact,
  client: Client,
  origin: Origin,
  now: Now,
): void {
  const { proxy, stampOf } = origin;
  const own = partition.streams.filter(({ connection, first }) => {
    return connection === fact.connection && first.proxy === proxy.id;
  });
  let stream = own.find(({ first }) => first.tick === fact.first_tick);
  if (!stream) {
    stream = newStream(partition, fact, client, own.at(-1), origin, now);
    if (own.length > 0) own.at(-1)!.ended ??= stream.first;
    partition.streams = append(partition.streams, stream);
  }
  stream.asked = fact.asked;
  stream.end = Math.max(fact.begin, fact.end);
  stream.state = fact.state;
  stream.outOfRange = fact.out_of_range === true;
  stream.seen = now.clock;
  if (stream.last.tick !== fact.last_tick) stream.last = stampOf(fact.last_tick);
  if (fact.closed_tick !== undefined) stream.ended ??= stampOf(fact.closed_tick);

  for (const { begin, parts } of fact.runs ?? []) {
    addSent(partition, stream, blocksOf(partsFrom(begin, parts), now.at));
  }
  for (const [epoch, end] of fact.earlier_epochs ?? []) addEpoch(partition, epoch, end);
  if (stream.end > stream.begin) addEpoch(partition, fact.leader_epoch ?? -1, stream.end);
  for (const [begin, end] of fact.withheld ?? []) addWithheld(partition, begin, end, end - begin);
}

function newStream(
  { groups }: Partition,
  fact: StreamFact,
  client: Client,
  previous: Stream | undefined,
  { proxy, stampOf }: Origin,
  now: Now,
): Stream {
  const first = stampOf(fact.first_tick);
  // The reports of a proxy that was written off can be older than the groups' positions.
  const isLate = proxy.silentAt !== null;
  const ahead = groups.filter(({ position }) => !isLate && (position ?? 0) > fact.begin);
  return {
    client,
    connection: fact.connection,
    begin: fact.begin,
    asked: fact.begin,
    end: fact.begin,
    first,
    last: first,
    fetchedAfter: -2,
    ended: null,
    state: 'fetching',
    outOfRange: false,
    midstream: fact.midstream === true,
    jumpedFrom: previous ? (previous.outOfRange ? previous.asked : previous.end) : null,
    forced: previous?.outOfRange ?? false,
    highest: previous ? Math.max(previous.highest, previous.end) : 0,
    ahead: previous || ahead.length === 0 ? NONE : ahead.map(({ name }) => name),
    overtakenBy: previous?.overtakenBy ?? NONE,
    seen: now.clock,
    traceUntil: now.clock + Math.max(LEAST_TRACE_MS, TRACE_FLUSHES * proxy.intervalMs),
    owners: NONE,
    stray: true,
    start: 'unexplained',
    continued: false,
    unchecked: NONE,
    matched: NONE,
    differs: NONE,
  };
}

function addEpoch(partition: Partition, epoch: number, end: number): void {
  if (epoch < 0 || partition.sentEpochs.some((it) => it[0] === epoch && it[1] >= end)) return;
  const others = keep(partition.sentEpochs, (it) => it[0] !== epoch);
  partition.sentEpochs = append(others, [epoch, end], MOST_EPOCHS);
}

/** Every group is refused the same records, so each counts once. The oldest counts are joined. */
export function addWithheld(partition: Partition, begin: number, end: number, count: number): void {
  const fresh = subtract(between(begin, end), partition.withheld).map((range) => {
    return { ...range, count: Math.min(count, range.end - range.begin) };
  });
  if (fresh.length === 0) return;
  const all = [...partition.withheld, ...fresh].sort(byBegin);
  while (all.length > MOST_RANGES) {
    const [first, second] = all as [(typeof all)[0], (typeof all)[0]];
    all.splice(0, 2, { begin: first.begin, end: second.end, count: first.count + second.count });
  }
  partition.withheld = all;
}
