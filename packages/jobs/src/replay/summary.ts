import type { OriginalRecord } from '@kafka-gatekeeper/stored';
import type { Candidate } from './candidate.ts';

/** Why a record is not replayed. */
export const SKIPS = {
  duplicate: 'replayed before, or a second copy',
  discarded: 'discarded before',
  unselected: 'outside the filters',
  copy: 'letters for records that were read from their source topic',
  invalid: 'still invalid',
  unrepairable: 'could not be repaired',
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

/** These records need nothing from the user, so they are only counted. */
const SETTLED = new Set<SkipReason>(['duplicate', 'discarded', 'unselected', 'copy', 'delivered']);

export interface LetterPlace extends Pick<OriginalRecord, 'topic' | 'partition' | 'offset'> {
  readonly id: string;
}

export interface LeftLetter extends LetterPlace {
  readonly reason: SkipReason;
  /** For an invalid letter, the checks that it fails today. */
  readonly message: string;
}

/** What a repair would do to one letter. Values are JSON text, so that numbers stay exact. */
export interface RepairPreview extends LetterPlace {
  readonly before: string;
  readonly after: string;
  readonly changes: readonly { field: string; before?: string; after?: string }[];
  verdict: 'replayed' | SkipReason;
}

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
  /** How many of those in `replayed` were changed. */
  repaired: number;
  readonly left: LeftLetter[];
  /** In a dry run, the first of the letters that a repair changes. */
  readonly previews: RepairPreview[];
  readonly skipped: Partial<Record<SkipReason, number>>;
  /** The reasons for which the replay is incomplete. */
  readonly problems: string[];
  /** Remarks that explain why fewer records were found than the user may expect. */
  readonly notes: string[];
}

export function countSkipped(summary: ReplaySummary, skip: SkipReason): void {
  summary.skipped[skip] = (summary.skipped[skip] ?? 0) + 1;
}

export function placeOf({ id, original: { topic, partition, offset } }: Candidate): LetterPlace {
  return { id, topic, partition, offset };
}

export function leave(
  summary: ReplaySummary,
  letter: Candidate,
  reason: SkipReason,
  message: string = SKIPS[reason],
): void {
  countSkipped(summary, reason);
  if (!SETTLED.has(reason)) summary.left.push({ ...placeOf(letter), reason, message });
}

export function addNote({ notes }: ReplaySummary, note: string): void {
  if (!notes.includes(note)) notes.push(note);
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
