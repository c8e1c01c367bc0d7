/** What the audit can say of an offset. */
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

export interface JudgedRange extends Range {
  readonly verdict: Verdict;
  readonly reason?: Reason;
}

export type Verdicts = readonly JudgedRange[];

export function judged(ranges: Ranges, verdict: Verdict, reason?: Reason): JudgedRange[] {
  return ranges.map(({ begin, end }) =>
    reason ? { begin, end, verdict, reason } : { begin, end, verdict },
  );
}

export function isReceived({ verdict }: JudgedRange): boolean {
  return verdict === 'complete' || verdict === 'delivered';
}

export function isMissed({ verdict }: JudgedRange): boolean {
  return verdict === 'skipped' || verdict === 'lost';
}

/** Each offset gets its verdict from the first of these ranges that holds it. */
export function firstOf(ranges: Verdicts): JudgedRange[] {
  const parts: JudgedRange[] = [];
  for (const range of ranges) {
    const isHighest = range.begin >= (parts.at(-1)?.end ?? 0);
    parts.push(...(isHighest ? [range] : subtract([range], parts)));
    if (!isHighest) parts.sort(byBegin);
  }
  const joined: JudgedRange[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    const alike = last?.verdict === part.verdict && last.reason === part.reason;
    if (alike && last.end === part.begin) joined[joined.length - 1] = { ...last, end: part.end };
    else joined.push(part);
  }
  return joined.slice();
}

/**
 * A group can pass an offset more than once. One proof is enough, and a pass that may have received
 * the record outweighs one that did not.
 */
export function strongestOf(ranges: Verdicts): JudgedRange[] {
  return firstOf(ranges.toSorted((a, b) => weight(a) - weight(b)));
}

function weight(range: JudgedRange): number {
  if (range.verdict === 'corrupt') return 0;
  if (range.reason === 'earlier-method') return 3;
  if (isReceived(range)) return range.verdict === 'complete' ? 1 : 2;
  if (range.verdict === 'unverifiable') return 4;
  return isMissed(range) ? 5 : 6;
}
