/** A group can go back for records that it has missed. */
import { before } from '../order.ts';
import { below, intersect, union, type Ranges } from '../ranges.ts';
import type { Stream } from '../state.ts';
import { hasOneOwner, reaches } from '../streams.ts';
import { judged, type Verdicts } from '../verdicts.ts';
import { streamsOf } from './candidates.ts';
import type { Case } from './proof.ts';

/** A member can seek back and read records again without ever committing the lower offset. */
export function readAgainFrom({ advance, hold, streams, rivals }: Case): number {
  const [stream, second] = streams.filter((it) => reaches(it, advance.to));
  if (!stream || second || stream.begin >= (advance.from ?? 0)) return Infinity;
  if (rivals.hasOtherGroup()) return Infinity;
  if (rivals.holds.length > 0 && !(hold.lookedUp && stream.owners.includes(hold.id)))
    return Infinity;
  // Each look-up can send it forward again, to an offset inside what it has been sent.
  const { lastLookup } = hold;
  const offsets = hold.lookups.map(({ offset }) => offset);
  const hadNoOffset = advance.isFirst && offsets.every((offset) => offset < 0);
  const looksAgain = before(advance.since, lastLookup) || (offsets.length > 1 && !hadNoOffset);
  if (looksAgain && !before(lastLookup, stream.first)) return Infinity;
  const beganLower =
    offsets.length === 0
      ? stream.ahead.includes(hold.group)
      : hadNoOffset || stream.begin < Math.min(...offsets);
  if (stream.highest <= stream.begin && !beganLower) return Infinity;
  if (!rivals.mayOwn(stream)) return before(stream.first, advance.since) ? Infinity : stream.begin;
  const isOwn = stream.owners.length === 1 && before(advance.since, stream.first);
  return isOwn ? stream.begin : Infinity;
}

/** What the committer has gone back for is no longer missed for certain, even where that is not proved. */
export function perhapsReadAgain({ advance, streams, rivals }: Case, end: number): Verdicts {
  const wentBack = ({ begin, highest, start, first }: Stream): boolean =>
    begin < end && (begin < highest || start === 'unexplained') && !before(first, advance.since);
  const own = streams.filter((it) => wentBack(it) && !rivals.mayOwn(it));
  return judged(intersect(union(own), below(end)), 'unverifiable', 'prefetch');
}

/** What a group has gone back for before it expired is not lost, and may yet be committed. */
export function sentLater({ partition, group, advance }: Case): Ranges {
  const holds = partition.holds.filter((hold) => hold.group === group.name);
  const streams = holds.flatMap((hold) => streamsOf(partition, hold, hold.began));
  const isOpen = (stream: Stream): boolean =>
    stream.state !== 'closed' && !stream.continued && hasOneOwner(stream);
  const later = streams.filter((it) => !before(it.first, advance.commit) || isOpen(it));
  return union([...later, ...below(group.bypassBelow)]);
}
