/** Writes a trial's report for a terminal. */
import { formatCount, plural, printable } from '../text.ts';
import type { Breakdown, Comparison, Example, OutcomeChange } from '../trial/index.ts';
import { describePlace } from '../source/source.ts';
import { shortOwner, violationAsText } from './report.ts';

const INDENT = '    ';

function section(title: string, body: readonly string[]): string {
  return body.length === 0 ? '' : `\n${title}:\n${body.join('')}`;
}

function row(name: string, records: number, examples: readonly Example[]): string {
  const shown = examples.map((example) => violationAsText(example.place, example, INDENT));
  return `  ${printable(name)}: ${plural(records, 'record')}\n${shown.join('')}`;
}

/** An owner's examples take one line, because those under the checks show the values. */
function shortRow(name: string, records: number, examples: readonly Example[]): string {
  const places = examples.map(({ place, check }) => `${describePlace(place)} (${check})`);
  const suchAs = places.length === 0 ? '' : `, such as ${places.join('; ')}`;
  return `  ${printable(`${name}: ${plural(records, 'record')}${suchAs}`)}\n`;
}

export function breakdownAsText(title: string, { checks, owners, moreOwners }: Breakdown): string {
  const byCheck = checks.map((it) => row(`${it.rule} ${it.check}`, it.records, it.examples));
  const byOwner = owners.map((it) => shortRow(shortOwner(it.owner), it.records, it.examples));
  if (moreOwners > 0) byOwner.push(`  and ${plural(moreOwners, 'more owner')}\n`);
  return section(`${title}, by check`, byCheck) + section(`${title}, by owner`, byOwner);
}

function outcomeRow({ from, to, records, examples }: OutcomeChange): string {
  return shortRow(`${from} → ${to}`, records, examples);
}

export function comparisonAsText(comparison: Comparison): string {
  const { newlyFailing, newlyPassing, outcomes, checks } = comparison;
  const checkRows = checks.map(({ rule, check, before, after }) => {
    const change = `${formatCount(before)} → ${plural(after, 'record')}`;
    return `  ${printable(`${rule} ${check}`)}: ${change}\n`;
  });
  const changed = outcomes.reduce((sum, { records }) => sum + records, 0);
  const otherAction = changed - newlyFailing.records - newlyPassing.records;
  const totals = [
    `${plural(newlyFailing.records, 'record')} would newly fail`,
    `${formatCount(newlyPassing.records)} would newly pass`,
    `and ${formatCount(otherAction)} would meet another action`,
  ];
  return [
    breakdownAsText('Newly failing', newlyFailing),
    breakdownAsText('Newly passing', newlyPassing),
    section('Checks that would fail more or fewer records', checkRows),
    section('What would happen to records', outcomes.map(outcomeRow)),
    `\nAgainst the rules in force, ${totals.join(', ')}.\n`,
  ].join('');
}

/** Without the examples, because JSON output never holds a field's value. */
export function comparisonAsJson(comparison: Comparison): string {
  const withoutExamples = (key: string, value: unknown): unknown =>
    key === 'examples' ? undefined : value;
  return `${JSON.stringify({ comparison }, withoutExamples)}\n`;
}
