/**
 * Readers that share a client id need not be told apart while all are sent the same records. Once
 * one is sent corrupt records, it matters whose stream that was, and the traced owner may be wrong.
 */
import { gapsOf } from '../gaps.ts';
import { intersect, subtract, union, type Ranges } from '../ranges.ts';
import type { FetchStream } from '../state.ts';
import { sameConnection, streamsOfClientId } from '../streams.ts';
import type { CommitEvidence } from './evidence.ts';

/** Whether the committer may have got a sound copy of the records that are corrupt in the stream. */
export function mayHaveSoundCopy(
  { partition, assignment, commit, sameId }: CommitEvidence,
  stream: FetchStream,
): boolean {
  const others = streamsOfClientId(partition, assignment).filter(
    (other) => !sameConnection(other, stream),
  );
  const gotSoundCopy = (other: FetchStream): boolean =>
    subtract(intersect(stream.differs, [other]), other.differs).length > 0;
  if (others.some(gotSoundCopy)) return true;
  const mayBeAnothers = sameId.inOtherGroup() || stream.ownerUnknown;
  // Another stream whose block differs too may be corrupt at other offsets of that block.
  const hasOtherCopy = intersect(stream.differs, union(others)).length > 0;
  const gaps = gapsOf(partition, assignment, commit.readingSince.after, commit.when.at);
  return mayBeAnothers && (hasOtherCopy || gaps.length > 0);
}

/** The offsets that are corrupt in streams traced to other committers with the same client id. */
export function corruptForOthers({
  partition,
  assignment,
  streams,
  sameId,
}: CommitEvidence): Ranges {
  if (!sameId.exist) return [];
  const others = streamsOfClientId(partition, assignment).filter(
    (stream) => !streams.includes(stream),
  );
  return union(others.flatMap(({ differs }) => differs));
}
