/** The text that `dead-letters list` and `discard` print. */
import { printable } from '../check/report.ts';
import { describePlace, section } from '../replay/describe.ts';
import type { Discarded } from './discard.ts';
import type { LetterGroup, LetterList } from './list.ts';
import type { LetterFacts } from './visit.ts';

function describeGroup({ owner, check, total, fates }: LetterGroup, width: number): string {
  const counts = Object.entries(fates).map(([fate, count]) => `${count} ${fate}`);
  return `  ${String(total).padStart(width)}  ${owner}  ${check ?? '-'}  (${counts.join(', ')})`;
}

function describeLetter(letter: LetterFacts): string {
  const { timestamp, owner, violations, fate, by, reason, copy } = letter;
  const time = new Date(timestamp).toJSON() as string | null;
  const checks = [...new Set(violations.map(({ check }) => check))].join(',') || '-';
  const outcome = [
    fate,
    copy && `to offset ${copy.offset}`,
    by && `by ${by}`,
    reason && `(${reason})`,
  ];
  const cells = [
    describePlace(letter),
    time ?? '-',
    owner,
    checks,
    outcome.filter(Boolean).join(' '),
  ];
  return `  ${cells.join('  ')}`;
}

function describe({ total, groups, letters, problems, notes }: LetterList, result: string): string {
  const width = String(total).length;
  const lines = [
    ...section('Letters:', letters.map(describeLetter)),
    ...section(
      'By owner and check:',
      groups.map((group) => describeGroup(group, width)),
    ),
    `${total} ${total === 1 ? 'letter' : 'letters'}${result}.`,
    ...problems,
    ...notes,
  ];
  return lines.map(printable).join('\n');
}

export function describeList(list: LetterList): string {
  const { total, letters } = list;
  return describe(
    list,
    letters.length < total ? `, of which ${letters.length} are shown (see --limit)` : '',
  );
}

export function describeDiscarded(result: Discarded): string {
  return describe(
    result,
    result.dryRun ? ' would be discarded (this was a dry run)' : ' discarded',
  );
}
