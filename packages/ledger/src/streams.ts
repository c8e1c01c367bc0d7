/** What a stream's own facts say. */
import { sameClient } from './clients.ts';
import { before, type Stamp } from './order.ts';
import type { Range } from './ranges.ts';
import type { Hold, Partition, Stream } from './state.ts';

export function reaches({ begin, end }: Stream, offset: number): boolean {
  return begin <= offset && offset <= end;
}

export function wasSent(stream: Stream, { begin, end }: Range): boolean {
  return stream.begin <= begin && end <= stream.end;
}

export function sameConnection(a: Stream, b: Stream): boolean {
  return a.connection === b.connection && a.first.proxy === b.first.proxy;
}

/** The streams of every client that cannot be told from the hold's. */
export function lookAlikes({ streams }: Partition, hold: Hold): Stream[] {
  return streams.filter(({ client }) => sameClient(hold.client, client));
}

/** These, and all that their connections have carried. A connection has one client. */
export function withConnections(partition: Partition, streams: readonly Stream[]): Stream[] {
  return partition.streams.filter((stream) => streams.some((it) => sameConnection(it, stream)));
}

/** Clients fetch again from where their application stands, as librdkafka does after each pause. */
export function wentBack({ begin, jumpedFrom }: Stream): boolean {
  return jumpedFrom !== null && begin <= jumpedFrom;
}

export function fetchedAfter(stream: Stream, event: Stamp | null): boolean {
  return event !== null && (before(event, stream.last) || event.at <= stream.fetchedAfter);
}

/** A client reads a partition over one connection at a time, so these are two clients'. */
export function areBeside(a: Stream, b: Stream): boolean {
  return !sameConnection(a, b) && fetchedAfter(a, b.first) && fetchedAfter(b, a.first);
}

export function hasOneOwner({ owners, stray }: Stream): boolean {
  return owners.length === 1 && !stray;
}

export function ownersOf({ holds }: Partition, { owners }: Stream): Hold[] {
  return holds.filter(({ id }) => owners.includes(id));
}

/** A member that has gone is not behind a stream that fetches on. */
export function remainingOwnersOf(partition: Partition, stream: Stream): Hold[] {
  return ownersOf(partition, stream).filter(({ ended }) => !fetchedAfter(stream, ended));
}

export function belongsOnlyTo(partition: Partition, stream: Stream, hold: Hold): boolean {
  const [owner, second] = remainingOwnersOf(partition, stream);
  return !stream.stray && owner === hold && second === undefined;
}

/** Two connections fetch for the same one member, so one of them may be another client's. */
export function isOneTooMany({ streams }: Partition, stream: Stream): boolean {
  const hasSameOwner = (it: Stream): boolean =>
    hasOneOwner(it) && it.owners[0] === stream.owners[0];
  return (
    hasOneOwner(stream) &&
    stream.state === 'fetching' &&
    streams.some((it) => hasSameOwner(it) && it.state === 'fetching' && !sameConnection(it, stream))
  );
}
