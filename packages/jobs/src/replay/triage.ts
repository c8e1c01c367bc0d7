/** Decides whether one record is replayed. */
import { recordView, type RecordView, type TopicValidator } from '@kafka-gatekeeper/rules';
import {
  VIOLATIONS_HEADER,
  violationsHeader,
  type DeadLetterHeader,
} from '@kafka-gatekeeper/stored';
import type { Candidate } from './candidate.ts';
import type { OriginalState } from './source-log.ts';
import type { SkipReason } from './summary.ts';

export interface ReplaySelection {
  readonly includeDelivered?: boolean;
  readonly includeTransactional?: boolean;
  /**
   * What to do with a refused record whose key and value were already replayed, or are already in
   * the source topic.
   */
  readonly repeats?: 'send' | 'discard';
}

function viewOf({ key, value, timestamp, headers }: Candidate): RecordView {
  return { ...recordView({ key, value, timestamp }), headers: () => headers };
}

/**
 * Lets the topic's decoder fetch what the records need, such as their schemas. A failure ends the
 * replay, because records that could not be decoded must not be counted as still invalid.
 */
export async function prepareToCheck(
  candidates: readonly Candidate[],
  validator: TopicValidator | undefined,
): Promise<void> {
  const slowStep = validator?.prepare?.(candidates.map(viewOf), 'replay');
  await slowStep?.();
}

/**
 * The record as the gateway would deliver it now, or undefined if it would not. Call
 * `prepareToCheck` with the record's batch first.
 */
export function asDelivered(
  candidate: Candidate,
  validator: TopicValidator | undefined,
): Candidate | undefined {
  const verdict = validator?.validate(viewOf(candidate));
  if (verdict === undefined || verdict.action === 'Observe') return candidate;
  if (verdict.action !== 'Mark') return undefined;
  const mark = { key: VIOLATIONS_HEADER, value: violationsHeader(verdict) };
  return { ...candidate, headers: [...candidate.headers, mark] };
}

/**
 * What the source topic says about a dead letter's original record, when the search for withheld
 * records did not find it.
 */
export interface Original {
  /** Whether the record is in the log. `gone` includes a log that was not read, or could not be. */
  readonly stored: OriginalState;
  /** Whether the source topic was searched for withheld records, and the search was complete. */
  readonly searched: boolean;
  readonly released: boolean;
}

/** The reason not to replay a dead letter even if it now passes the rules, if there is one. */
export function reasonToLeave(
  { fate, offset, transactional }: DeadLetterHeader,
  { stored, searched, released }: Original,
  selection: ReplaySelection,
): SkipReason | undefined {
  if (stored === 'aborted') return 'aborted';
  if (fate === 'withheld' && offset === null && searched) return 'unconfirmed';
  const nowServed = fate === 'withheld' && (released || stored === 'committed');
  if ((fate === 'delivered' || nowServed) && !selection.includeDelivered) return 'delivered';
  if (transactional && stored === 'gone' && !selection.includeTransactional) return 'transactional';
  return undefined;
}
