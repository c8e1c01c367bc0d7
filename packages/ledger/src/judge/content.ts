/** Whether what was received is what was produced. */
import { intersect, overlapping, subtract, union, type Ranges } from '../ranges.ts';
import type { Content } from '../state.ts';
import { firstOf, judged, type Verdicts } from '../verdicts.ts';

/** `complete` needs every one of the senders to have sent what the producer did. */
export function byContent<Sender extends Content>(
  ranges: Ranges,
  senders: readonly Sender[],
  sentBy: (sender: Sender) => Ranges,
  isShared: (sender: Sender) => boolean = () => false,
): Verdicts {
  const flawed = senders.flatMap((sender) => {
    const unmatched = subtract(intersect(ranges, sentBy(sender)), sender.matched);
    return unmatched.length === 0 ? [] : [{ sender, unmatched }];
  });
  return firstOf([
    ...flawed.flatMap(({ sender, unmatched }) => {
      // Nothing says where in a block the difference lies, so a finding takes all of it.
      const differing = unmatched.flatMap((range) => overlapping(sender.differs, range));
      return differing.length > 0 && isShared(sender)
        ? judged(intersect(unmatched, sender.differs), 'unverifiable', 'ambiguous-client')
        : judged(differing, 'corrupt', 'mismatch');
    }),
    ...flawed.flatMap((it) =>
      judged(intersect(it.unmatched, union(it.sender.unchecked)), 'pending'),
    ),
    ...flawed.flatMap(({ unmatched }) => judged(unmatched, 'delivered')),
    ...judged(ranges, 'complete'),
  ]);
}
