/** A mark tells that a record broke a rule. It is a header, or one attribute bit if no header fits. */
import { z } from 'zod';
import { ACTIONS, keepStrictest, type Action } from '@kafka-gatekeeper/crds';
import type { RecordCursor } from '@kafka-gatekeeper/wire';

/** The header that the proxy adds to a bad record. The audit leaves it out of the record's hash. */
export const VIOLATIONS_HEADER = 'kafka-gatekeeper-violations';
export const VIOLATIONS_VERSION = 1;
export const MAX_HEADER_BYTES = 1024;
const MAX_LISTED_VIOLATIONS = 16;

/**
 * A bit of a record's attributes byte, which Kafka stores and does not use. It marks a record as
 * quarantined where the batch has no room for a header.
 */
export const QUARANTINE_FLAG = 0x40;

/** How a quarantined record's header value starts, so that finding one needs no JSON parsing. */
const QUARANTINED = Buffer.from('{"action":"Quarantine"');

const failedCheck = z.object({ rule: z.string(), check: z.string(), reason: z.string() });

/** The short form of the header has only the action and the version. */
export const violationsJson = z.object({
  action: z.enum(ACTIONS),
  version: z.literal(VIOLATIONS_VERSION),
  owner: z.string().optional(),
  violations: z.array(failedCheck).optional(),
  /** How many more violations the record has than the header lists. */
  omitted: z.int().optional(),
});

type ViolationsJson = z.infer<typeof violationsJson>;

/** What the header says of a bad record. */
export interface MarkContents {
  readonly action: Action;
  readonly owner: string;
  readonly violations: readonly (z.infer<typeof failedCheck> & { readonly action: Action })[];
}

/**
 * The header's value, with as many violations as fit in `MAX_HEADER_BYTES`. The mildest are left
 * out first, so that the header names the check for which the record was marked.
 */
export function violationsHeader({ action, owner, violations }: MarkContents): Buffer {
  let chosen = keepStrictest(violations, MAX_LISTED_VIOLATIONS);
  for (;;) {
    const listed = chosen.map(({ rule, check, reason }) => ({ rule, check, reason }));
    // `action` must stay first, because `isQuarantined` matches that prefix.
    const header: ViolationsJson = {
      action,
      version: VIOLATIONS_VERSION,
      owner: owner.slice(0, 128),
      violations: listed,
      omitted: violations.length - listed.length || undefined,
    };
    const bytes = Buffer.from(JSON.stringify(header));
    if (bytes.length <= MAX_HEADER_BYTES || listed.length === 0) return bytes;
    chosen = keepStrictest(chosen, chosen.length - 1);
  }
}

/** The header's value for a batch that has no room for the violations. */
export function shortViolationsHeader(action: Action): Buffer {
  const header: ViolationsJson = { action, version: VIOLATIONS_VERSION };
  return Buffer.from(JSON.stringify(header));
}

export function hasQuarantineFlag({ bytes, bodyStart }: RecordCursor): boolean {
  return (bytes[bodyStart]! & QUARANTINE_FLAG) !== 0;
}

export function isQuarantined(record: RecordCursor): boolean {
  if (hasQuarantineFlag(record)) return true;
  if (record.end - record.headersStart < VIOLATIONS_HEADER.length) return false;
  return record
    .headers()
    .some(({ key, value }) => key === VIOLATIONS_HEADER && value?.indexOf(QUARANTINED) === 0);
}

/**
 * The rules that a record's violations header names. Empty if the header is missing or malformed.
 * The schema is not applied, so that a record marked by a later release is still withheld.
 */
export function rulesInMark(record: RecordCursor): string[] {
  const header = record.headers().find(({ key }) => key === VIOLATIONS_HEADER);
  try {
    const { violations } = JSON.parse(String(header?.value)) as { violations: { rule: string }[] };
    return violations.map(({ rule }) => rule);
  } catch {
    return [];
  }
}
