/** Works out how far a group is behind, on each partition and in all. */
import type { GroupInfo, GroupOffset } from './schemas.ts';

type Position = Omit<GroupOffset, 'lag' | 'expired'>;

/** Offsets below the log's start can never be read, so they count as expired and not as lag. */
function withLag(position: Position): GroupOffset {
  const { committed, startOffset, endOffset } = position;
  if (committed === null || startOffset === null || endOffset === null) {
    return { ...position, lag: null, expired: null };
  }
  const lag = Math.max(0, endOffset - Math.max(committed, startOffset));
  return { ...position, lag, expired: Math.max(0, startOffset - committed) };
}

/** Null if any of the values is unknown. */
function total(values: readonly (number | null)[]): number | null {
  return values.includes(null) ? null : values.reduce((sum: number, value) => sum + value!, 0);
}

function offsetsHeld({ startOffset, endOffset }: Position): number | null {
  return startOffset === null || endOffset === null ? null : endOffset - startOffset;
}

/** `positions` is null if the coordinator did not give the group's offsets. */
export function lagOf(
  positions: readonly Position[] | null,
): Pick<GroupInfo, 'offsets' | 'topics' | 'lag' | 'expired' | 'uncommitted'> {
  const offsets = positions?.map(withLag) ?? [];
  const committed = offsets.filter((each) => each.committed !== null);
  // Where a member starts without a committed offset is its own choice, so that lag is unknown.
  const uncommitted = offsets.filter((each) => each.committed === null);
  return {
    offsets: positions && offsets,
    topics: [...new Set(offsets.map(({ topic }) => topic))],
    lag: committed.length > 0 ? total(committed.map(({ lag }) => lag)) : null,
    expired: committed.length > 0 ? total(committed.map(({ expired }) => expired)) : null,
    uncommitted: { partitions: uncommitted.length, offsets: total(uncommitted.map(offsetsHeld)) },
  };
}
