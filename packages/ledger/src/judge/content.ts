/** Gives offsets that were received their verdict, by whether they hold what was produced. */
import { intersect, overlapping, subtract, union, type Ranges } from '../ranges.ts';
import type { HashComparison } from '../state.ts';
import { firstOf, judged, type Verdicts } from '../verdicts.ts';

/** An offset is `complete` only if every reader that was sent it got what the producer sent. */
export function judgeContent<Reader extends HashComparison>(
  ranges: Ranges,
  readers: readonly Reader[],
  sentTo: (reader: Reader) => Ranges,
  mayHaveSoundCopy: (reader: Reader) => boolean = () => false,
): Verdicts {
  const withUnmatched = readers.flatMap((reader) => {
    const unmatched = subtract(intersect(ranges, sentTo(reader)), reader.matched);
    return unmatched.length === 0 ? [] : [{ reader, unmatched }];
  });
  const mismatches = withUnmatched.flatMap(({ reader, unmatched }) => {
    // A hash does not say where in its block the difference lies, so a finding takes the whole block.
    const differing = unmatched.flatMap((range) => overlapping(reader.differs, range));
    if (differing.length > 0 && mayHaveSoundCopy(reader))
      return judged(intersect(unmatched, reader.differs), 'unverifiable', 'ambiguous-client');
    return judged(differing, 'corrupt', 'mismatch');
  });
  const unchecked = withUnmatched.flatMap(({ reader, unmatched }) =>
    intersect(unmatched, union(reader.unchecked)),
  );
  const unhashed = withUnmatched.flatMap(({ unmatched }) => unmatched);
  return firstOf([
    ...mismatches,
    ...judged(unchecked, 'pending'),
    ...judged(unhashed, 'delivered'),
    ...judged(ranges, 'complete'),
  ]);
}
