/** What `check` prints. */
import type { ExplainedVerdict } from '../engine/explain.ts';
import type { CheckName, SkipCounts, Verdict } from '../verdict.ts';

const OWNER_CHARACTERS = 60;

export interface OwnerTally {
  records: number;
  invalid: number;
  violations: number;
}

/** Escapes control characters, so that a record cannot move the cursor or fake a line of output. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cf}]/gu,
    (char) => `\\u${char.codePointAt(0)!.toString(16).padStart(4, '0')}`,
  );
}

function ownerLabel(owner: string): string {
  return printable(
    owner.length > OWNER_CHARACTERS ? `${owner.slice(0, OWNER_CHARACTERS)}…` : owner,
  );
}

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount.toLocaleString('en')} ${amount === 1 ? singular : plural}`;
}

export function jsonReport(line: number, { owner, violations }: Verdict): string {
  const listed = violations.map(({ rule, check, reason, message }) => ({
    rule,
    check,
    reason,
    message,
  }));
  return `${JSON.stringify({ line, owner, violations: listed })}\n`;
}

export function textReport(line: number, { violations }: ExplainedVerdict): string {
  let text = '';
  for (const { owner, rule, check, reason, message, values } of violations) {
    const heading = `line ${line}: owner ${ownerLabel(owner)}: ${rule} ${check} (${reason}): ${message}`;
    const shown = values.map(({ field, value }) =>
      value === undefined ? `${field} is absent` : `${field} = ${value}`,
    );
    text += `${printable(heading.replace(/\s*\n\s*/g, ' '))}\n`;
    if (shown.length > 0) text += `    ${printable(shown.join(', '))}\n`;
  }
  return text;
}

/** The owners that have invalid records, worst first, then the totals of all. */
export function summary(tallies: ReadonlyMap<string, OwnerTally>): string {
  const total = (key: keyof OwnerTally): number =>
    tallies.values().reduce((sum, tally) => sum + tally[key], 0);
  if (total('invalid') === 0)
    return `${count(total('records'), 'record')} checked, none invalid.\n`;
  const rows = [...tallies]
    .filter(([, { invalid }]) => invalid > 0)
    .sort(([nameA, a], [nameB, b]) => b.invalid - a.invalid || (nameA < nameB ? -1 : 1))
    .map(([owner, { records, invalid, violations }]) =>
      [ownerLabel(owner), records, invalid, violations].map(String),
    );
  rows.unshift(['OWNER', 'RECORDS', 'INVALID', 'VIOLATIONS']);
  const width = rows.reduce((widest, [owner]) => Math.max(widest, owner!.length), 0);
  const table = rows.map(
    ([owner, ...numbers]) =>
      owner!.padEnd(width) + numbers.map((cell) => cell.padStart(12)).join(''),
  );
  const invalid = `${total('invalid').toLocaleString('en')} invalid`;
  const details = `${count(total('violations'), 'violation')}, ${count(rows.length - 1, 'owner')}`;
  return `\n${table.join('\n')}\n\n${count(total('records'), 'record')} checked, ${invalid} (${details}).\n`;
}

function mostSkippedFirst(skipped: SkipCounts): (CheckName & { records: number })[] {
  const checks = [...skipped].map(([name, records]) => ({ ...name, records }));
  return checks.sort((a, b) => b.records - a.records);
}

export function skippedAsText(skipped: SkipCounts): string {
  if (skipped.size === 0) return '';
  const lines = mostSkippedFirst(skipped).map(({ rule, check, records }) =>
    printable(`  ${rule} ${check}: ${count(records, 'record')}`),
  );
  return `\nSkipped, because a field that the check needs is absent or mistyped:\n${lines.join('\n')}\n`;
}

export function skippedAsJson(skipped: SkipCounts): string {
  return skipped.size === 0 ? '' : `${JSON.stringify({ skipped: mostSkippedFirst(skipped) })}\n`;
}
