/** Decides whether one record is replayed. */
import { qualifiedName, UNKNOWN_OWNER } from '@kafka-gatekeeper/crds';
import { recordView, type RecordVerdict, type TopicValidator } from '@kafka-gatekeeper/rules';
import { asksForRegistry, findFraming, type RecordView } from '@kafka-gatekeeper/serde';
import {
  VIOLATIONS_HEADER,
  violationsHeader,
  type DeadLetterHeader,
} from '@kafka-gatekeeper/stored';
import { waitForSchemas } from '../wait-for-schemas.ts';
import type { Candidate, FailedCheck } from './candidate.ts';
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

const PARTS = ['key', 'value'] as const;

export function viewOf({
  key,
  value,
  timestamp,
  headers,
}: Pick<Candidate, 'key' | 'value' | 'timestamp' | 'headers'>): RecordView {
  return { ...recordView({ key, value, timestamp }), headers: () => headers };
}

/** JSON can be read without its schema, so it would pass here although the gateway found it wrong. */
function brokeRegistrySchema(candidate: Candidate, { rules }: TopicValidator): boolean {
  const framed = PARTS.filter((part) => candidate[part] && findFraming(viewOf(candidate), part));
  return candidate.violations.some(({ rule, reason }) => {
    if (reason !== 'schema') return false;
    // The rule may have been renamed since. A schema that it spells out has just been checked.
    const spec = rules.find(({ metadata }) => qualifiedName(metadata) === rule)?.spec;
    const ofPart = { key: spec?.key, value: spec?.schema };
    return framed.some((part) => ofPart[part]?.jsonSchema === undefined);
  });
}

/** Whether this command has no registry, and a gateway that has one may judge the record otherwise. */
function lacksRegistry(
  candidate: Candidate,
  validator: TopicValidator,
  { violations, exempt = [], unchecked }: RecordVerdict,
): boolean {
  if (validator.prepare !== undefined) return false;
  if (unchecked) return true;
  if (validator.strictestAction === 'Observe') return false;
  const isUnread = [...violations, ...exempt].some(({ message }) => asksForRegistry(message));
  return isUnread || brokeRegistrySchema(candidate, validator);
}

/**
 * The record as the gateway would deliver it now, or the reason to leave it. Throws if the registry
 * gives no answer. The run then ends, so that later records do not overtake this one.
 */
export async function asDelivered(
  candidate: Candidate,
  validator: TopicValidator | undefined,
): Promise<Candidate | 'invalid' | 'noRegistry'> {
  if (validator === undefined) return candidate;
  const record = viewOf(candidate);
  await waitForSchemas(validator, record);
  const verdict = validator.validate(record);
  if (lacksRegistry(candidate, validator, verdict)) return 'noRegistry';
  if (verdict.unchecked) {
    throw new Error(
      `a record in ${candidate.foundIn} cannot be checked: ${verdict.unchecked.cause}. ` +
        'Run replay again when the registry answers: it goes on with the records that are left',
    );
  }
  if (verdict.action === 'Observe') return candidate;
  if (verdict.action !== 'Mark') return 'invalid';
  const mark = { key: VIOLATIONS_HEADER, value: violationsHeader(verdict) };
  return { ...candidate, headers: [...candidate.headers, mark] };
}

/** What today's rules find wrong with a record. */
export async function judge(
  candidate: Candidate,
  validator: TopicValidator | undefined,
): Promise<{ owner: string; violations: FailedCheck[] }> {
  if (validator === undefined) return { owner: UNKNOWN_OWNER, violations: [] };
  const record = viewOf(candidate);
  await waitForSchemas(validator, record);
  const verdict = validator.validate(record);
  const violations = verdict.violations.map(({ rule, check, reason, message }) => {
    return { rule, check, reason, message };
  });
  return { owner: verdict.owner, violations };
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
