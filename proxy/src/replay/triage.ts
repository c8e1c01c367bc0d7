import { recordView, type RuleSet } from '@kafka-gatekeeper/rules';
import type { StoredRecord } from '@kafka-gatekeeper/wire';
import {
  DEAD_LETTER_HEADER,
  deadLetterHeader,
  type DeadLetterHeader,
} from '../dead-letters/format.ts';

export const SKIPS = {
  duplicate: 'replayed before, or a second copy',
  invalid: 'still invalid',
  delivered: 'delivered the first time (see --include-delivered)',
  transactional: 'from a transaction that may have been aborted (see --include-transactional)',
  unclaimed: 'from a topic whose rules do not name this dead-letter topic',
  otherTopic: 'from another topic than --source-topic',
  unreadable: 'not a dead letter, or of a newer format',
} as const;

export type Skip = keyof typeof SKIPS;

export interface Selection {
  /** The dead-letter topic. */
  readonly topic: string;
  readonly sourceTopic?: string;
  readonly includeDelivered?: boolean;
  readonly includeTransactional?: boolean;
}

export interface Revived extends Omit<StoredRecord, 'offset'> {
  readonly source: DeadLetterHeader;
}

/** Decides what becomes of one dead letter. `done` holds the ids that are dealt with. */
export function triage(
  letter: StoredRecord,
  rules: RuleSet,
  selection: Selection,
  done: ReadonlySet<string>,
): Revived | Skip {
  // The gateway's header is the last, whatever the producer put before it.
  const source = parseHeader(letter);
  if (source === undefined) return 'unreadable';
  if (selection.sourceTopic !== undefined && source.topic !== selection.sourceTopic)
    return 'otherTopic';
  // Otherwise anyone who may write dead letters could write anywhere, with our credentials.
  const validator = rules.forTopic(source.topic);
  if (!validator?.rules.some(({ spec }) => spec.deadLetter?.topic === selection.topic))
    return 'unclaimed';
  if (done.has(source.id)) return 'duplicate';

  const { key, value } = letter;
  const { timestamp } = source;
  const headers = letter.headers.slice(0, -1);
  const view = { ...recordView({ key, value, timestamp }), headers: () => headers };
  if (validator.validate(view).violations.length > 0) return 'invalid';
  if (source.fate === 'delivered' && !selection.includeDelivered) return 'delivered';
  if (source.transactional && !selection.includeTransactional) return 'transactional';
  return { source, key, value, headers, timestamp };
}

function parseHeader({ headers }: StoredRecord): DeadLetterHeader | undefined {
  const last = headers.at(-1);
  if (last?.key !== DEAD_LETTER_HEADER) return undefined;
  try {
    return deadLetterHeader.parse(JSON.parse(String(last.value)));
  } catch {
    return undefined;
  }
}
