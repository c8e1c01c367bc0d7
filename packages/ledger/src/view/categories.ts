/** The categories under which the API, the command and the console count offsets. */
import { isReceived, VERDICTS } from '../verdicts.ts';
import type { Category, GroupView, JudgedRange, PartitionView, Span } from './schemas.ts';

const [COMPLETE, DELIVERED, ...NOT_ARRIVED] = VERDICTS;

/**
 * The verdicts from best to worst, and `earlier-method`. That category holds the offsets that are
 * `complete` or `delivered` only by the reports or snapshot of version 1, which are no proof.
 */
export const CATEGORIES = [COMPLETE, DELIVERED, 'earlier-method', ...NOT_ARRIVED] as const;

export function categoryOf(range: Pick<JudgedRange, 'verdict' | 'reason'>): Category {
  return isReceived(range) && range.reason === 'earlier-method' ? range.reason : range.verdict;
}

export function noOffsets(): Record<Category, number> {
  return Object.fromEntries(CATEGORIES.map((name) => [name, 0])) as Record<Category, number>;
}

/**
 * Returns the offsets below a group's start that are still in the log or were seen being produced.
 */
export function beforeStart({ log, produced }: PartitionView, group: GroupView): Span | undefined {
  const begin = Math.min(log.begin, produced[0]?.begin ?? Infinity);
  const end = Math.min(group.start, group.ranges[0]?.begin ?? Infinity);
  return begin < end ? { begin, end } : undefined;
}
