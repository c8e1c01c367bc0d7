/**
 * Committers that share a client id cannot be told apart by their fetches. An offset can still be
 * proved if it was sent to more readers than the other committers can account for.
 */
import { clientsOf, isAdminTool, isMember } from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { maybeBefore, surelyBefore } from '../order.ts';
import { covers, type Range } from '../ranges.ts';
import type { Assignment, FetchStream, Group, Partition } from '../state.ts';
import {
  areConcurrent,
  fetchedAfter,
  hasOneOwner,
  streamsOfClientId,
  wasSent,
} from '../streams.ts';
import { streamsOf, streamsSince } from './candidates.ts';

/** The other committers on a partition that have the client id of one given committer. */
export class SameIdCommitters {
  readonly #partition: Partition;
  readonly #own: Assignment;
  readonly #others: readonly Assignment[];
  readonly #streams = new Map<Assignment, FetchStream[]>();

  constructor(partition: Partition, own: Assignment) {
    this.#partition = partition;
    this.#own = own;
    this.#others = partition.assignments.filter((other) => {
      if (other === own || other.client === null) return false;
      if (!maybeSameClient(own.client, other.client)) return false;
      if (isMember(other)) return true;
      // An admin tool needs no stream, and two non-members of one group may be one client that has
      // reconnected. Neither competes for a stream.
      return isMember(own) ? !isAdminTool(partition, other) : other.group !== own.group;
    });
  }

  get exist(): boolean {
    return this.#others.length > 0;
  }

  inOtherGroup(): boolean {
    return this.#others.some(({ group }) => group !== this.#own.group);
  }

  mayOwn(stream: FetchStream): boolean {
    return this.#others.some((other) => this.#streamsOf(other).includes(stream));
  }

  /** Whether the other committers can account for every reader of the offset among the streams. */
  mayOwnAll(streams: readonly FetchStream[], offset: number): boolean {
    const ownsOne = (other: Assignment): boolean =>
      this.#streamsOf(other).some((stream) => streams.includes(stream));
    return this.#accountFor(streams, offset, ownsOne);
  }

  /**
   * The parts of the range that were sent to so few readers that all may be other committers. For a
   * first commit since a lookup, it is enough that the others' lookups can explain every stream.
   */
  tooFewReaders(range: Range, streams: readonly FetchStream[], isFirstCommit: boolean): Range[] {
    if (!this.exist) return [];
    return splitAtStreams(range, streams).filter((piece) => {
      const withPiece = streams.filter((stream) => wasSent(stream, piece));
      if (withPiece.length === 0) return false;
      if (isFirstCommit && this.#mayHaveBegunAll(withPiece, piece)) return true;
      return this.#accountFor(withPiece, piece.begin, (other) =>
        this.#dependsOn(other, withPiece, piece),
      );
    });
  }

  /**
   * Like `tooFewReaders`, where reports were lost. Nothing then says where other groups have been
   * reading, so every group that may use the client id counts as needing a reader.
   */
  tooFewReadersInGap(range: Range, streams: readonly FetchStream[]): Range[] {
    const mayShareId = (group: Group): boolean => {
      if (group.name === this.#own.group) return false;
      const clients = clientsOf(this.#partition, group);
      return (
        clients.length === 0 || clients.some((client) => maybeSameClient(this.#own.client, client))
      );
    };
    const otherGroups = this.#partition.groups.filter(mayShareId);
    const ofClientId = streamsOfClientId(this.#partition, this.#own);
    return splitAtStreams(range, ofClientId).filter((piece) => {
      const candidates = streams.filter((stream) => wasSent(stream, piece));
      const concurrent = ofClientId
        .filter((stream) => wasSent(stream, piece) && !candidates.includes(stream))
        .filter((stream) => candidates.some((candidate) => areConcurrent(candidate, stream)));
      return countReaders([...candidates, ...concurrent], piece.begin) <= otherGroups.length;
    });
  }

  /**
   * Whether the other committers' lookups can explain all the streams, whoever they are traced to.
   */
  #mayHaveBegunAll(streams: readonly FetchStream[], piece: Range): boolean {
    const starters = this.#others.filter((other) =>
      streams.some((stream) => mayHaveBegun(other, stream)),
    );
    const belongsToStarter = (stream: FetchStream): boolean =>
      hasOneOwner(stream) &&
      starters.some(
        (starter) => stream.ownerIds[0] === starter.id && mayHaveBegun(starter, stream),
      );
    // A stream that is too old to be the committer's still uses up another committer's lookup.
    const older = this.#partition.streams
      .filter(({ firstFetch }) => surelyBefore(firstFetch, this.#own.readingSince))
      .filter((stream) => wasSent(stream, piece) && belongsToStarter(stream));
    return countReaders([...new Set([...older, ...streams])], piece.begin) <= starters.length;
  }

  /**
   * Whether other committers may own every stream, and those that pass `counts` are at least as
   * many as the readers of the offset.
   */
  #accountFor(
    streams: readonly FetchStream[],
    offset: number,
    counts: (other: Assignment) => boolean,
  ): boolean {
    const readers = countReaders(streams, offset);
    if (readers > this.#others.length) return false;
    if (!streams.every((stream) => this.mayOwn(stream))) return false;
    return readers <= this.#others.filter(counts).length;
  }

  /** Whether `other` has committed, and can have got its records only from the given streams. */
  #dependsOn(other: Assignment, streams: readonly FetchStream[], range: Range): boolean {
    if (other.commitCount === 0) return false;
    const all = this.#streamsOf(other);
    const useful = covers(other.passed, range)
      ? all.filter((stream) => wasSent(stream, range))
      : all;
    return useful.length > 0 && useful.every((stream) => streams.includes(stream));
  }

  #streamsOf(other: Assignment): FetchStream[] {
    if (!this.#streams.has(other)) {
      const traced = streamsOf(this.#partition, other, other.began);
      // A member whose lookup was not reported is still reading somewhere. If it has no stream,
      // tracing has given that stream to somebody else.
      const isMistraced = isMember(other) && !other.hasLookup && traced.length === 0;
      const streams = isMistraced ? this.#conceivableFor(other) : traced;
      const inTime = streams.filter((stream) => !fetchedAfter(stream, other.ended));
      this.#streams.set(other, inTime);
    }
    return this.#streams.get(other)!;
  }

  /**
   * The streams that a member with no lookup can have. A stream that began before it took over from
   * the committer was at most handed on to it, so the two do not compete for that one.
   */
  #conceivableFor(other: Assignment): FetchStream[] {
    const { group, began } = other;
    const tookOver = group === this.#own.group && surelyBefore(this.#own.began, began);
    return streamsSince(this.#partition, other, began).filter(
      ({ firstFetch }) => !tookOver || maybeBefore(began, firstFetch),
    );
  }
}

function mayHaveBegun({ ended, lookups }: Assignment, stream: FetchStream): boolean {
  if (fetchedAfter(stream, ended)) return false;
  const { begin, firstFetch } = stream;
  return lookups.some(
    ({ offset, when, superseded }) =>
      offset === begin && maybeBefore(when, firstFetch) && maybeBefore(firstFetch, superseded),
  );
}

/**
 * The least number of clients behind streams that were all sent the offset. A stream that may be
 * reading the offset again counts only if it ran at the same time as all the counted ones.
 */
function countReaders(streams: readonly FetchStream[], offset: number): number {
  const counted = streams.filter(({ priorEnd }) => priorEnd <= offset);
  for (const stream of streams) {
    if (!counted.includes(stream) && counted.every((other) => areConcurrent(stream, other)))
      counted.push(stream);
  }
  return counted.length;
}

/** The range, cut wherever a stream begins or ends. */
function splitAtStreams(range: Range, streams: readonly FetchStream[]): Range[] {
  const cuts = new Set([range.begin, range.end]);
  for (const { begin, end } of streams) {
    if (range.begin < begin && begin < range.end) cuts.add(begin);
    if (range.begin < end && end < range.end) cuts.add(end);
  }
  const sorted = [...cuts].sort((a, b) => a - b);
  return sorted.slice(1).map((end, index) => ({ begin: sorted[index]!, end }));
}
