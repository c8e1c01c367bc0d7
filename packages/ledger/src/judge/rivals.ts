/** Where several committers share a client id, there must be enough readers for all of them. */
import { sameClient } from '../clients.ts';
import { isTool } from '../holds.ts';
import { before } from '../order.ts';
import { clientsOf } from '../outages.ts';
import { covers, type Range } from '../ranges.ts';
import type { Group, Hold, Partition, Stream } from '../state.ts';
import { areBeside, fetchedAfter, hasOneOwner, lookAlikes, wasSent } from '../streams.ts';
import { streamsOf, streamsSince } from './candidates.ts';

export class Rivals {
  /** The other holds of the client id. An admin tool's is not one, as it needs no stream. */
  readonly holds: readonly Hold[];
  readonly #partition: Partition;
  readonly #hold: Hold;
  readonly #streams = new Map<Hold, Stream[]>();

  constructor(partition: Partition, hold: Hold) {
    this.#partition = partition;
    this.#hold = hold;
    this.holds = partition.holds.filter((other) => {
      if (other === hold || other.client === null || !sameClient(hold.client, other.client))
        return false;
      if (other.member !== null) return true;
      return hold.member === null ? other.group !== hold.group : !isTool(partition, other);
    });
  }

  hasOtherGroup(): boolean {
    return this.holds.some(({ group }) => group !== this.#hold.group);
  }

  mayOwn(stream: Stream): boolean {
    return this.holds.some((hold) => this.#streamsOf(hold).includes(stream));
  }

  /** With reports lost, nothing says where another group of the client id has been reading. */
  neededUnseen(range: Range, streams: readonly Stream[]): Range[] {
    const { client, group } = this.#hold;
    const mayShareId = (other: Group): boolean => {
      const clients = clientsOf(this.#partition, other);
      return clients.length === 0 || clients.some((it) => sameClient(client, it));
    };
    const others = this.#partition.groups.filter((it) => it.name !== group && mayShareId(it));
    const ofClient = lookAlikes(this.#partition, this.#hold);
    return pieces(range, ofClient).filter((piece) => {
      const all = ofClient.filter((stream) => wasSent(stream, piece));
      const own = streams.filter((stream) => wasSent(stream, piece));
      const beside = all.filter((it) => !own.includes(it) && own.some((one) => areBeside(one, it)));
      return countReaders([...own, ...beside], piece.begin) <= others.length;
    });
  }

  /** Whether they can account for every one of these streams. */
  mayOwnAll(streams: readonly Stream[], offset: number): boolean {
    const isOwner = (hold: Hold): boolean =>
      this.#streamsOf(hold).some((it) => streams.includes(it));
    return this.#outnumber(streams, offset, isOwner);
  }

  /** The parts of the range that so few of these streams were sent that the rivals need them all or, if `isStrict`, may own them all. */
  needed(range: Range, streams: readonly Stream[], isStrict: boolean): Range[] {
    if (this.holds.length === 0) return [];
    return pieces(range, streams).filter((piece) => {
      const senders = streams.filter((stream) => wasSent(stream, piece));
      if (senders.length === 0) return false;
      if (isStrict && this.#mayHaveBegunAll(senders, piece)) return true;
      return this.#outnumber(senders, piece.begin, (hold) => this.#needs(hold, senders, piece));
    });
  }

  /** Whether there is a rival's look-up for each of these streams, however they are traced. */
  #mayHaveBegunAll(streams: readonly Stream[], piece: Range): boolean {
    const mayHaveBegun = (hold: Hold, stream: Stream): boolean =>
      !fetchedAfter(stream, hold.ended) &&
      hold.lookups.some(
        (it) =>
          it.offset === stream.begin &&
          !before(stream.first, it.stamp) &&
          !before(it.until, stream.first),
      );
    const starters = this.holds.filter((hold) => streams.some((it) => mayHaveBegun(hold, it)));
    // A stream that is too old to be the committer's still takes up a rival's look-up.
    const older = this.#partition.streams.filter(
      (it) =>
        before(it.first, this.#hold.since) &&
        wasSent(it, piece) &&
        starters.some(
          (hold) => hasOneOwner(it) && it.owners[0] === hold.id && mayHaveBegun(hold, it),
        ),
    );
    return countReaders([...new Set([...older, ...streams])], piece.begin) <= starters.length;
  }

  #outnumber(streams: readonly Stream[], offset: number, counts: (hold: Hold) => boolean): boolean {
    const readers = countReaders(streams, offset);
    if (readers > this.holds.length || !streams.every((stream) => this.mayOwn(stream)))
      return false;
    return readers <= this.holds.filter(counts).length;
  }

  /** Whether a hold that has committed can have got its records from these streams alone. */
  #needs(hold: Hold, these: readonly Stream[], range: Range): boolean {
    if (hold.commits === 0) return false;
    const own = this.#streamsOf(hold);
    const useful = covers(hold.passed, range) ? own.filter((it) => wasSent(it, range)) : own;
    return useful.length > 0 && useful.every((stream) => these.includes(stream));
  }

  #streamsOf(hold: Hold): Stream[] {
    if (!this.#streams.has(hold)) {
      const traced = streamsOf(this.#partition, hold, hold.began);
      // A member whose look-up is missing reads somewhere, so tracing has given its stream to another.
      const isMislaid = hold.member !== null && !hold.lookedUp && traced.length === 0;
      const streams = isMislaid ? streamsSince(this.#partition, hold, hold.began) : traced;
      this.#streams.set(
        hold,
        streams.filter((stream) => !fetchedAfter(stream, hold.ended)),
      );
    }
    return this.#streams.get(hold)!;
  }
}

/** At least this many clients are behind the streams. One client can be sent the same offsets twice. */
function countReaders(streams: readonly Stream[], offset: number): number {
  const counted = streams.filter(({ highest }) => highest <= offset);
  for (const stream of streams) {
    if (!counted.includes(stream) && counted.every((it) => areBeside(stream, it)))
      counted.push(stream);
  }
  return counted.length;
}

/** The range, cut wherever a stream begins or ends. */
function pieces(range: Range, streams: readonly Stream[]): Range[] {
  const cuts = new Set([range.begin, range.end]);
  for (const { begin, end } of streams) {
    if (range.begin < begin && begin < range.end) cuts.add(begin);
    if (range.begin < end && end < range.end) cuts.add(end);
  }
  const sorted = [...cuts].sort((a, b) => a - b);
  return sorted.slice(1).map((end, index) => ({ begin: sorted[index]!, end }));
}
