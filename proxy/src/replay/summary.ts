import type { ReplaySummary } from './replay.ts';
import { SKIPS, type Skip } from './triage.ts';

export function describeSummary({ topic, dryRun, read, replayed, skipped }: ReplaySummary): string {
  const rows: [number, string][] = [
    [replayed, dryRun ? 'would be replayed (this was a dry run)' : 'replayed'],
    ...Object.entries(skipped).map(([skip, count]): [number, string] => [
      count,
      SKIPS[skip as Skip],
    ]),
  ];
  const lines = rows.map(
    ([count, text]) => `  ${String(count).padStart(String(read).length)} ${text}`,
  );
  return [`Read ${read} from ${topic}:`, ...lines].join('\n');
}
