/** Decides whether one record is replayed. */
import { recordView, type TopicValidator } from '@kafka-gatekeeper/rules';
import type { DeadLetterHeader } from '@kafka-gatekeeper/stored';
import { VIOLATIONS_HEADER } from '@kafka-gatekeeper/wire';
import { violationsHeader } from '../produce/mark.ts';
import type { Candidate } from './candidate.ts';
import type { OriginalState } from './source-log.ts';
import type { SkipReason } from './summary.ts';

export interface ReplaySelection {
  readonly includeDelivered?: boolean;
  readonly includeTransactional?: boolean;
  /** What to do with a refused record whose key and value have been replayed already. */
  readonly repeats?: 'send' | 'discard';
}

/** The record as the gateway would deliver it now, or undefined if it would not. */
export function asDelivered(
  candidate: Candidate,
  validator: TopicValidator | undefined,
): Candidate | undefined {
  const { key, value, timestamp, headers } = candidate;
  const view = { ...recordView({ key, value, timestamp }), headers: () => headers };
  const verdict = validator?.validate(view);
  if (verdict === undefined || verdict.action === 'Observe') return candidate;
  if (verdict.action !== 'Mark') return undefined;
  const mark = { key: VIOLATIONS_HEADER, value: violationsHeader(verdict) };
  return { ...candidate, headers: [...headers, mark] };
}

/** What the source topic says about a letter's original, which was not among its withheld records. */
export interface Original {
  /** This is also `gone` if the log could not be read. */
  readonly stored: OriginalState;
  /** The whole log was searched for withheld records. */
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
