/** A gap is a range that a group has left behind, unserved for all that the reports show. */
import type { Reason } from '../view/schemas.ts';
import { isUnclaimed } from './identity.ts';
import { surelyHolds } from './pieces.ts';
import { below, overlapping, type Span } from './spans.ts';
import type { Group, History, Moment, Reader } from './state.ts';

const EVERYWHERE = below(Infinity);

/** Every way in which the group may have been served without a report. A gap in none is real. */
export function excuses(
  history: History,
  group: Group,
  readers: readonly Reader[],
  gap: Span,
  now: Moment,
): [Reason, readonly Span[]][] {
  // Some frameworks commit from one client, and fetch from others that name no group.
  const strangers =
    group.transactional || group.servedTo === 0 || gap.begin < (group.watchedFrom ?? Infinity)
      ? history.readers.filter((reader) => isUnclaimed(history, reader))
      : [];
  const unseen = Math.max(0, ...[...readers, ...strangers].map((each) => each.unseenBelow));
  // A deletion takes the last commits with it, and those are all that a bypassing group shows.
  const mayBypass = group.bypassBelow > 0 || (group.ties.length === 0 && readers.length === 0);
  const bypassing =
    (history.state === 'deleted' && mayBypass) || group.servedTo < group.bypassBelow;

  // A reset or an expiry explains a gap without the help of any fetch.
  const explained = group.resets.includes(gap.end) || gap.end <= history.expired;
  const unwatched = explained ? 0 : (group.watchedFrom ?? Infinity);
  // A proxy that is silent but alive leaves gaps too, with nothing served after them.
  const trailing = now.proxyMissing && !explained && gap.end >= group.servedTo;

  return [
    ['blind-window', below(Math.max(history.blindBelow, unseen))],
    ['blind-window', trailing || !now.allWatch(history.topic) ? EVERYWHERE : []],
    ['bypass', bypassing ? EVERYWHERE : below(group.bypassBelow)],
    ...strangers.map(({ served }): [Reason, readonly Span[]] => ['ambiguous-client', served]),
    ['blind-window', below(unwatched)],
  ];
}

/** Whether the log reader has seen a record there that a consumer is owed. */
export function probedOwed(history: History, { begin, end }: Span): boolean {
  return history.owed.some((offset) => begin <= offset && offset < end);
}

export function producedOwed(history: History, span: Span): boolean {
  return overlapping(history.produced, span).some((piece) => surelyHolds(piece, span));
}
