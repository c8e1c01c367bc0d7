/** Reads a rule's exemptions: whose violations are counted but not acted on, and until when. */
import { comparableOwner, writtenOwners, type GatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { parseRfc3339 } from '@kafka-gatekeeper/serde';

export interface Exemption {
  /** Spelt as verdicts and metrics spell it. */
  readonly owner: string;
  /** Undefined if every check is exempt. */
  readonly checks?: readonly string[];
  /** Milliseconds since the epoch. */
  readonly until: number;
  readonly reason?: string;
}

const DATE = /(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)/;
const TIME = /(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))?/;
const ZONE = /Z|UTC|GMT|(?<zoneHours>[+-]\d\d)(?::?(?<zoneMinutes>\d\d))?/;
const END = new RegExp(`^${DATE.source}(?:(?:T| +)${TIME.source} *(?:${ZONE.source})?)?$`, 'i');

/** Whether the text has the form of an end, though it may name a day that does not exist. */
export function looksLikeEnd(text: string): boolean {
  return END.test(text.trim());
}

/**
 * Parses an exemption's end to milliseconds since the epoch. As in YAML, a time with no offset is
 * in UTC, and a date alone is the start of that day. So it means the same with or without quotes.
 */
export function parseEnd(text: string): number | undefined {
  const parts = END.exec(text.trim())?.groups;
  if (parts === undefined) return undefined;
  const padded = (name: string): string => (parts[name] ?? '').padStart(2, '0');
  const date = `${parts.year}-${padded('month')}-${padded('day')}`;
  const time = `${padded('hour')}:${padded('minute')}:${padded('second')}`;
  const offset = `${parts.zoneHours ?? '+00'}:${padded('zoneMinutes')}`;
  const nanos = parseRfc3339(`${date}T${time}${offset}`);
  return nanos === undefined ? undefined : Number(nanos / 1_000_000n);
}

/** The exemptions of a rule that has loaded, including those that have ended. */
export function exemptionsOf(spec: GatekeeperRuleSpec): Exemption[] {
  if (spec.exemptions === undefined) return [];
  const spellings = writtenOwners(spec);
  return spec.exemptions.map(({ owner, checks, until, reason }) => {
    const comparable = comparableOwner(spec, owner);
    return {
      owner: spellings.get(comparable) ?? comparable,
      checks,
      until: parseEnd(until)!,
      reason,
    };
  });
}
