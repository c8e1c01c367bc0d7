/**
 * Readers with one client id need no telling apart as long as all are sent the same records. Once one
 * is sent something else, it matters whose stream that was, and tracing may have mixed them up.
 */
import { outagesOf } from '../outages.ts';
import { intersect, subtract, union, type Ranges } from '../ranges.ts';
import type { Stream } from '../state.ts';
import { lookAlikes, sameConnection } from '../streams.ts';
import type { Case } from './proof.ts';

/** Whether the committer may have got a sound copy of what this stream was sent wrong. */
export function mayHaveSoundCopy(it: Case, stream: Stream): boolean {
  const { partition, hold, advance } = it;
  const others = lookAlikes(partition, hold).filter((other) => !sameConnection(other, stream));
  const sound = others.filter(
    (other) => subtract(intersect(stream.differs, [other]), other.differs).length > 0,
  );
  const outages = outagesOf(partition, hold, advance.since.after, advance.commit.at);
  const mayBeAnothers = it.rivals.hasOtherGroup() || stream.stray;
  // Another stream that differs too may differ at other offsets of the block.
  const hasOtherCopy = intersect(stream.differs, union(others)).length > 0;
  return sound.length > 0 || (mayBeAnothers && (hasOtherCopy || outages.length > 0));
}

/** What streams that seem to be another committer's were sent wrong. */
export function corruptForOthers(it: Case): Ranges {
  if (it.rivals.holds.length === 0) return [];
  const others = lookAlikes(it.partition, it.hold).filter((stream) => !it.streams.includes(stream));
  return union(others.flatMap(({ differs }) => differs));
}
