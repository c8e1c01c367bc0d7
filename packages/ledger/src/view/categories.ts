/** How offsets are counted and named, wherever they are shown. */
import { VERDICTS } from '../verdicts.ts';
import type { Category, GroupView, JudgedRange, PartitionView, Span } from './schemas.ts';

const [COMPLETE, DELIVERED, ...NOT_ARRIVED] = VERDICTS;

/**
 * What offsets are counted under, from best to worst. The earlier method's `complete` and
 * `delivered` are no proof, so they are counted apart.
 */
export const CATEGORIES = [COMPLETE, DELIVERED, 'earlier-method', ...NOT_ARRIVED] as const;

export function categoryOf({ verdict, reason }: Pick<JudgedRange, 'verdict' | 'reason'>): Category {
  const arrived = verdict === 'complete' || verdict === 'delivered';
  return arrived && reason === 'earlier-method' ? reason : verdict;
}

export function noOffsets(): Record<Category, number> {
  return Object.fromEntries(CATEGORIES.map((name) => [name, 0])) as Record<Category, number>;
}

/** The offsets below a group's start that are still in the log, or that the audit saw produced. */
export function beforeStart({ log, produced }: PartitionView, group: GroupView): Span | undefined {
  const begin = Math.min(log.begin, produced[0]?.begin ?? Infinity);
  const end = Math.min(group.start, group.ranges[0]?.begin ?? Infinity);
  return begin < end ? { begin, end } : undefined;
}
