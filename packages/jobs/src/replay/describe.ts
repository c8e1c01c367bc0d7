/** The text that `replay` prints. */
import { plural, printable } from '../text.ts';
import { SKIPS, type LetterPlace, type RepairPreview, type ReplaySummary } from './summary.ts';
import type { SkipReason } from './summary.ts';

function describePlace({ id, topic, partition, offset }: LetterPlace): string {
  const where = offset === null ? 'no offset' : `offset ${offset}`;
  return `${id}  ${topic}, partition ${partition}, ${where}`;
}

function describePreview(preview: RepairPreview): string[] {
  const verdict = preview.verdict === 'replayed' ? 'would be replayed' : SKIPS[preview.verdict];
  const changes = preview.changes.map(
    ({ field, before = 'absent', after = 'absent' }) =>
      `    ${field || 'value'}: ${before} -> ${after}`,
  );
  return [`  ${describePlace(preview)}: ${verdict}`, ...changes];
}

function section(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [title, ...lines];
}

export function describeSummary(summary: ReplaySummary): string {
  const { topics, dryRun, replayed, repaired, problems, notes } = summary;
  // A withheld record and its dead letter are one letter.
  const { copy = 0, ...skipped } = summary.skipped;
  const read = summary.read - copy;
  const sent = dryRun ? 'would be replayed (this was a dry run)' : 'replayed';
  const rows: [number, string][] = [
    [replayed, repaired > 0 ? `${sent}, ${repaired} of them repaired` : sent],
    ...Object.entries(skipped).map(([skip, count]): [number, string] => [
      count,
      SKIPS[skip as SkipReason],
    ]),
  ];
  const counts = rows.map(
    ([count, text]) => `  ${String(count).padStart(String(read).length)} ${text}`,
  );
  const left = summary.left.map(
    (each) => `  ${describePlace(each)}: ${each.reason}: ${each.message}`,
  );
  const from = topics.length > 0 ? ` from ${topics.join(', ')}` : '';
  const lines = [
    ...section('Repairs:', summary.previews.flatMap(describePreview)),
    ...section('Left:', left),
    `Read ${plural(read, 'letter')}${from}:`,
    ...counts,
    ...problems,
    ...notes,
  ];
  return lines.map(printable).join('\n');
}
