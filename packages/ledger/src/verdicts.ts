/** What the audit can say of an offset. docs/reference/verdicts.md explains each verdict and reason. */
import { byBegin, subtract, type Range, type Ranges } from './ranges.ts';

/** From best to worst. */
export const VERDICTS = [
  'complete',
  'delivered',
  'pending',
  'unverifiable',
  'skipped',
  'corrupt',
  'lost',
] as const;

export const REASONS = [
  'seek',
  'reset',
  'expired',
  'truncated',
  'topic-deleted',
  'mismatch',
  'deadline',
  'ambiguous-client',
  'bypass',
  'blind-window',
  'leader-change',
  'log-gone',
  'prefetch',
  'other-fetchers',
  'earlier-method',
] as const;

export type Verdict = (typeof VERDICTS)[number];
export type Reason = (typeof REASONS)[number];

export interface VerdictRange extends Range {
  readonly verdict: Verdict;
  readonly reason?: Reason;
}

export type Verdicts = readonly VerdictRange[];

/** Gives one verdict to all the ranges. */
export function judged(ranges: Ranges, verdict: Verdict, reason?: Reason): VerdictRange[] {
  return ranges.map(({ begin, end }) =>
    reason ? { begin, end, verdict, reason } : { begin, end, verdict },
  );
}

export function isReceived({ verdict }: Pick<VerdictRange, 'verdict'>): boolean {
  return verdict === 'complete' || verdict === 'delivered';
}

export function isMissed({ verdict }: VerdictRange): boolean {
  return verdict === 'skipped' || verdict === 'lost';
}

export function raisesFinding(range: VerdictRange): boolean {
  return isMissed(range) || range.verdict === 'corrupt';
}

/** Each offset gets the verdict of the first range in the list that holds the offset. */
export function firstOf(ranges: Verdicts): VerdictRange[] {
  const parts: VerdictRange[] = [];
  for (const range of ranges) {
    const isHighest = range.begin >= (parts.at(-1)?.end ?? 0);
    if (isHighest) {
      parts.push(range);
    } else {
      parts.push(...subtract([range], parts));
      parts.sort(byBegin);
    }
  }
  const joined: VerdictRange[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    const alike = last?.verdict === part.verdict && last.reason === part.reason;
    if (alike && last.end === part.begin) joined[joined.length - 1] = { ...last, end: part.end };
    else joined.push(part);
  }
  return joined.slice();
}

/**
 * Gives each offset the strongest of its verdicts, as a group that goes back can pass an offset
 * more than once. Corruption outweighs a delivery, a delivery a doubt, and a doubt a miss.
 */
export function strongestOf(ranges: Verdicts): VerdictRange[] {
  return firstOf(ranges.toSorted((a, b) => rank(a) - rank(b)));
}

/** The verdict's precedence where two cover one offset. The lowest rank wins. */
function rank(range: VerdictRange): number {
  if (range.verdict === 'corrupt') return 0;
  if (range.reason === 'earlier-method') return 3;
  if (isReceived(range)) return range.verdict === 'complete' ? 1 : 2;
  if (range.verdict === 'unverifiable') return 4;
  return isMissed(range) ? 5 : 6;
}
