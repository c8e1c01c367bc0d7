import type { SkipCounts, TopicValidator, Verdict, Violation } from '@kafka-gatekeeper/rules';
import type { StoredRecord } from '@kafka-gatekeeper/wire';

export interface BadRecord {
  /** The record's position in the batch, which is also its distance from the base offset. */
  readonly index: number;
  readonly verdict: Verdict;
  /** Kept only if a violated rule asks for dead letters or samples. */
  readonly copy?: Omit<StoredRecord, 'offset'>;
}

export interface CheckCount extends Pick<Violation, 'rule' | 'check' | 'reason'> {
  count: number;
}

export function checkKey({ rule, check, reason }: Omit<CheckCount, 'count'>): string {
  return `${reason}\0${rule}\0${check}`;
}

export interface Producer {
  readonly id: number;
  readonly epoch: number;
  readonly baseSequence: number;
  readonly transactional: boolean;
}

/** The result of validating one partition's batch. It keeps no view into the request's bytes. */
export interface BatchResult {
  readonly topic: string;
  readonly partition: number;
  readonly validator: TopicValidator;
  /** Only for an idempotent producer. */
  producer?: Producer;
  /** The number of valid records of each owner. */
  readonly valid: Map<string, number>;
  readonly bad: BadRecord[];
  /** Violations that were counted and then dropped, to save memory. Their owners are not kept. */
  droppedViolations?: Map<string, CheckCount>;
  /** For each check, how many records skipped it because its result was unknown. */
  skipped?: SkipCounts;
  /** The memory that `bad` keeps, roughly. */
  bytes: number;
  uninspected?: { readonly reason: 'too_large' | 'undecodable'; readonly cause: string };
  /** Why the gateway refuses this batch, in words for the producer. */
  refusal?: string;
}

/**
 * A batch that could not be read to its end has no verdicts, so its skips are not counted either.
 */
export function skipsOf({ skipped, uninspected }: BatchResult): SkipCounts | [] {
  return uninspected || !skipped ? [] : skipped;
}
