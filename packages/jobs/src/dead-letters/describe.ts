/** The text that `dead-letters list` and `discard` print. */
import { FATES } from '@kafka-gatekeeper/stored';
import { alignColumns, printable } from '../text.ts';
import type { Discarded } from './discard.ts';
import type { LetterGroup, LetterList } from './list.ts';
import type { LetterFacts } from './visit.ts';

const COUNTED = ['waiting', ...FATES] as const;
const GROUP_COLUMNS = ['owner', 'check', ...COUNTED, 'all'];
const LETTER_COLUMNS = ['id', 'topic', 'partition', 'offset', 'time', 'owner', 'checks', 'fate'];

/** The lines of a table and a blank one, or none if it has no rows. */
function table(columns: string[], body: string[][]): string[] {
  if (body.length === 0) return [];
  const rows = [
    columns.map((name) => name.toUpperCase()),
    ...body.map((row) => row.map(printable)),
  ];
  return [...alignColumns(rows), ''];
}

function groupRow({ owner, check, total, fates }: LetterGroup): string[] {
  return [owner, check ?? '-', ...COUNTED.map((fate) => `${fates[fate] ?? 0}`), `${total}`];
}

function letterRow(letter: LetterFacts): string[] {
  const { id, topic, partition, offset, timestamp, owner, violations } = letter;
  const { fate, by, reason, copy } = letter;
  const time = new Date(timestamp).toJSON() as string | null;
  const checks = [...new Set(violations.map(({ check }) => check))].join(',') || '-';
  const outcome = [
    fate,
    copy && `to offset ${copy.offset}`,
    copy && copy.partition !== partition && `of partition ${copy.partition}`,
    by && `by ${by}`,
    reason && `(${reason})`,
  ];
  const place = [id, topic, `${partition}`, `${offset ?? '-'}`];
  return [...place, time ?? '-', owner, checks, outcome.filter(Boolean).join(' ')];
}

function describe({ total, groups, letters, problems, notes }: LetterList, result: string): string {
  const lines = [
    ...table(LETTER_COLUMNS, letters.map(letterRow)),
    ...table(GROUP_COLUMNS, groups.map(groupRow)),
    `${total} ${total === 1 ? 'letter' : 'letters'}${result}.`,
    ...[...problems, ...notes].map(printable),
  ];
  return lines.join('\n');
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
