import type { SkipCounts, TopicValidator, Verdict, Violation } from '@kafka-gatekeeper/rules';
import type { StoredRecord } from '@kafka-gatekeeper/wire';

export interface BadRecord {
  /** Its place in the batch, which is also its distance from the batch's first offset. */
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

/** What the rules made of one partition's batch. It holds no view into the request. */
export interface Finding {
  readonly topic: string;
  readonly partition: number;
  readonly validator: TopicValidator;
  /** Only for an idempotent producer. */
  producer?: Producer;
  /** The number of valid records of each owner. */
  readonly valid: Map<string, number>;
  readonly bad: BadRecord[];
  /** Violations that were only counted, to save memory. They lose their owner. */
  shed?: Map<string, CheckCount>;
  /** The checks that passed records because their result was unknown. */
  skipped?: SkipCounts;
  /** The memory that `bad` keeps, roughly. */
  bytes: number;
  uninspected?: { readonly reason: 'too_large' | 'undecodable'; readonly cause: string };
  /** Why the gateway fails this batch, for the producer to read. */
  refusal?: string;
}

/** A batch that turned out broken is counted in place of its records, and of their skips. */
export function skipsOf({ skipped, uninspected }: Finding): SkipCounts | [] {
  return uninspected || !skipped ? [] : skipped;
}
