/** Why a record is not replayed. */
export const SKIPS = {
  duplicate: 'replayed before, or a second copy',
  copy: 'letters for records that were read from their source topic',
  invalid: 'still invalid',
  noRegistry: 'left, since they name a schema in a registry (see --schema-registry)',
  delivered: 'not withheld from consumers (see --include-delivered)',
  aborted: 'from a transaction that was aborted',
  transactional: 'from a transaction that may have been aborted (see --include-transactional)',
  unconfirmed: 'never stored, and never acknowledged',
  superseded: 'superseded: on a compacted topic, their key has a later record',
  repeat:
    'possible repeats: refused, with the key and value of a stored or replayed record (see --repeats)',
  unchecked: 'left, since their key may have a later record',
  otherRules: 'left, since the gateway enforces other rules',
  refused: 'refused by the broker or the gateway',
  unclaimed: 'from a topic whose rules do not name this dead-letter topic',
  otherTopic: 'from another topic than --source-topic',
  unreadable: 'not a dead letter, or of a newer format',
} as const;

export type SkipReason = keyof typeof SKIPS;

export interface ReplaySummary {
  /** The dead-letter topic, if there is exactly one. */
  readonly topic?: string;
  /** The source and dead-letter topics that were read. */
  readonly topics: string[];
  readonly dryRun: boolean;
  /** How many offsets there are to search in all. `searched` counts those that are done. */
  total: number;
  searched: number;
  /**
   * How many withheld records and dead letters were read. Each is replayed, or counted in
   * `skipped`.
   */
  read: number;
  replayed: number;
  readonly skipped: Partial<Record<SkipReason, number>>;
  /** The reasons for which the replay is incomplete. */
  readonly problems: string[];
  /** Remarks that explain why fewer records were found than the user may expect. */
  readonly notes: string[];
}

export function countSkipped(summary: ReplaySummary, skip: SkipReason, count = 1): void {
  if (count > 0) summary.skipped[skip] = (summary.skipped[skip] ?? 0) + count;
}

export function addProblem({ problems }: ReplaySummary, problem: string): void {
  if (!problems.includes(problem)) problems.push(problem);
}

export function cannotRead(topic: string): string {
  return `Cannot read ${topic}, so replay saw only letters. It needs Read on that topic.`;
}

export function needsRegistry(topic: string): string {
  return `Records of ${topic} name a schema, and cannot be checked without it. Pass the gateway's --schema-registry.`;
}

export function describeSummary({
  topics,
  dryRun,
  read,
  replayed,
  skipped,
  problems,
  notes,
}: ReplaySummary): string {
  const rows: [number, string][] = [
    [replayed, dryRun ? 'would be replayed (this was a dry run)' : 'replayed'],
    ...Object.entries(skipped).map(([skip, count]): [number, string] => [
      count,
      SKIPS[skip as SkipReason],
    ]),
  ];
  const lines = rows.map(
    ([count, text]) => `  ${String(count).padStart(String(read).length)} ${text}`,
  );
  const from = topics.length > 0 ? ` from ${topics.join(', ')}` : '';
  return [`Read ${read}${from}:`, ...lines, ...problems, ...notes].join('\n');
}
