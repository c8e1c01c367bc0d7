/** Merges a group's stored verdicts for one day with the verdicts that the audit shows now. */
import { intersect, subtract } from '@kafka-gatekeeper/ledger/ranges';
import {
  categoryOf,
  type GroupView,
  type Span,
  type DayCategory,
} from '@kafka-gatekeeper/ledger/view';
import type { GroupDay } from '@kafka-gatekeeper/stored';

interface Piece extends Span {
  category: DayCategory;
}

export function dayRanges(
  bounds: Span,
  stored: GroupDay['ranges'],
  shown: GroupView | undefined,
): GroupDay['ranges'] {
  const day = bounds.begin < bounds.end ? [bounds] : [];
  const earlier = intersect(
    stored.map(([begin, end, category]): Piece => ({ begin, end, category })),
    day,
  );
  const current = intersect(shown ? piecesOf(shown) : [], day);

  // A stored verdict is replaced only by another verdict, and `complete` never by the weaker
  // `delivered`. The current view may know less than the store: this auditor may lag behind the one
  // that stored the day, and a ledger merges or drops its oldest ranges.
  const settled = earlier.filter(isVerdict);
  const complete = settled.filter(({ category }) => category === 'complete');
  const verdicts = current
    .filter(isVerdict)
    .flatMap((piece) => (piece.category === 'delivered' ? subtract([piece], complete) : piece));
  const judged = [...verdicts, ...subtract(settled, verdicts)].sort(byBegin);
  return join([...judged, ...subtract(current, judged)].sort(byBegin));
}

function piecesOf({ start, ranges }: GroupView): Piece[] {
  const pieces = ranges.map((range): Piece => {
    return { begin: range.begin, end: range.end, category: categoryOf(range) };
  });
  const end = ranges[0]?.begin ?? start;
  return start < end ? [{ begin: start, end, category: 'unrecorded' }, ...pieces] : pieces;
}

function isVerdict({ category }: Piece): boolean {
  return category !== 'pending' && category !== 'unrecorded';
}

function byBegin(a: Span, b: Span): number {
  return a.begin - b.begin;
}

function join(pieces: readonly Piece[]): GroupDay['ranges'] {
  const joined: GroupDay['ranges'] = [];
  for (const { begin, end, category } of pieces) {
    const last = joined.at(-1);
    if (last?.[1] === begin && last[2] === category) last[1] = end;
    else joined.push([begin, end, category]);
  }
  return joined;
}
