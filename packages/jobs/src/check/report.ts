/** Formats the output of the `check` command. */
import type {
  CheckName,
  ExemptCount,
  ExplainedViolation,
  VerdictCounts,
} from '@kafka-gatekeeper/rules';
import { describePlace, type Place } from '../source/source.ts';
import { formatCount, plural, printable } from '../text.ts';
import type { Example, Tried } from '../trial/index.ts';

const OWNER_CHARACTERS = 60;
const NUMBER_WIDTH = 12;

export function shortOwner(owner: string): string {
  return printable(
    owner.length > OWNER_CHARACTERS ? `${owner.slice(0, OWNER_CHARACTERS)}…` : owner,
  );
}

/** The actions are given only in a comparison with the rules in force. */
export function violationsAsJson({ place, verdict, outcome, previousOutcome }: Tried): string {
  const violations = verdict.violations.map(({ rule, check, reason, message }) => ({
    rule,
    check,
    reason,
    message,
  }));
  const actions = previousOutcome && { action: outcome, previousAction: previousOutcome };
  return `${JSON.stringify({ ...place, owner: verdict.owner, violations, ...actions })}\n`;
}

export function violationAsText(
  place: Place,
  {
    owner,
    rule,
    check,
    reason,
    message,
    values,
    hint,
  }: Omit<Example, 'place'> | ExplainedViolation,
  indent = '',
): string {
  const heading = `${describePlace(place)}: owner ${shortOwner(owner)}: ${rule} ${check} (${reason}): ${message}`;
  const shown = values.map(({ field, value }) =>
    value === undefined ? `${field} is absent` : `${field} = ${value}`,
  );
  let text = `${indent}${printable(heading.replace(/\s*\n\s*/g, ' '))}\n`;
  if (shown.length > 0) text += `${indent}    ${printable(shown.join(', '))}\n`;
  if (hint !== undefined) text += `${indent}    ${hint}\n`;
  return text;
}

/** One row for each owner that has invalid records, worst first. */
function ownerRows({ owners }: VerdictCounts): string[][] {
  const failing = [...owners].filter(([, counts]) => counts.ownedInvalid > 0);
  failing.sort(
    ([nameA, a], [nameB, b]) => b.ownedInvalid - a.ownedInvalid || (nameA < nameB ? -1 : 1),
  );
  return failing.map(([owner, { ownedRecords, ownedInvalid, violations }]) =>
    [shortOwner(owner), ownedRecords, ownedInvalid, violations].map(String),
  );
}

function ownerTable(body: readonly string[][]): string {
  const rows = [['OWNER', 'RECORDS', 'INVALID', 'VIOLATIONS'], ...body];
  const ownerWidth = rows.reduce((widest, [owner]) => Math.max(widest, owner!.length), 0);
  const lines = rows.map(([owner, ...numbers]) => {
    const cells = numbers.map((cell) => cell.padStart(NUMBER_WIDTH));
    return owner!.padEnd(ownerWidth) + cells.join('');
  });
  return lines.join('\n');
}

/** The table of owners, worst first, and then the totals. */
export function totalsAsText(counts: VerdictCounts, ownersShown = Infinity): string {
  const { records, invalid, violations } = counts.totals();
  const checked = `${plural(records, 'record')} checked`;
  const total = counts.exempt?.total ?? 0;
  const exempt = total > 0 ? `, and ${plural(total, 'exempt violation')}` : '';
  if (invalid === 0) return `${checked}, none invalid${exempt}.\n`;
  const rows = ownerRows(counts);
  const details = `${plural(violations, 'violation')}, ${plural(rows.length, 'owner')}`;
  const more = rows.length - ownersShown;
  const rest = more > 0 ? `\nand ${plural(more, 'more owner')}` : '';
  return `\n${ownerTable(rows.slice(0, ownersShown))}${rest}\n\n${checked}, ${formatCount(invalid)} invalid (${details})${exempt}.\n`;
}

function mostSkippedFirst(counts: VerdictCounts): (CheckName & { records: number })[] {
  const results = counts.checkResults().filter(({ skipped }) => skipped > 0);
  results.sort((a, b) => b.skipped - a.skipped);
  return results.map(({ rule, check, skipped }) => ({ rule, check, records: skipped }));
}

export function skippedAsText(counts: VerdictCounts): string {
  if (counts.skipped.size === 0) return '';
  const lines = mostSkippedFirst(counts).map(({ rule, check, records }) =>
    printable(`  ${rule} ${check}: ${plural(records, 'record')}`),
  );
  return `\nSkipped, because a field that the check needs is absent or mistyped:\n${lines.join('\n')}\n`;
}

/** For each rule, how many records its `when` left out. */
export type LeftOutCounts = ReadonlyMap<string, number>;

export function leftOutAsText(counts: LeftOutCounts): string {
  const lines = [...counts].map(([rule, records]) => `  ${rule}: ${plural(records, 'record')}`);
  if (lines.length === 0) return '';
  return `\nLeft out, because the rule's "when" is false:\n${lines.join('\n')}\n`;
}

export function leftOutAsJson(counts: LeftOutCounts): string {
  const leftOut = [...counts].map(([rule, records]) => ({ rule, records }));
  return leftOut.length === 0 ? '' : `${JSON.stringify({ leftOut })}\n`;
}

function endOf(exemptUntil: number | undefined): string {
  return new Date(exemptUntil!).toISOString().replace('.000', '');
}

function mostExemptFirst({ exempt }: VerdictCounts): ExemptCount[] {
  return [...(exempt?.values() ?? [])].sort((a, b) => b.count - a.count);
}

export function exemptAsText(counts: VerdictCounts): string {
  const lines = mostExemptFirst(counts).map(
    ({ owner, rule, check, reason, count, exemptUntil }) => {
      const failed = `owner ${shortOwner(owner)}: ${rule} ${check} (${reason})`;
      return printable(`  ${failed}: ${plural(count, 'record')}, until ${endOf(exemptUntil)}`);
    },
  );
  if (lines.length === 0) return '';
  return `\nExempt, so neither enforced nor alerted:\n${lines.join('\n')}\n`;
}

export function exemptAsJson(counts: VerdictCounts): string {
  const exempt = mostExemptFirst(counts).map(({ count, exemptUntil, ...name }) => {
    return { ...name, records: count, until: endOf(exemptUntil) };
  });
  return exempt.length === 0 ? '' : `${JSON.stringify({ exempt })}\n`;
}

export function skippedAsJson(counts: VerdictCounts): string {
  if (counts.skipped.size === 0) return '';
  return `${JSON.stringify({ skipped: mostSkippedFirst(counts) })}\n`;
}
