/** Visits each letter once, from the same two places as `replay`, and says what became of it. */
import { UNKNOWN_OWNER } from '@kafka-gatekeeper/crds';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import {
  STANDINGS,
  type OriginalRecord,
  type ReplayEntry,
  type Standing,
} from '@kafka-gatekeeper/stored';
import type { Candidate, FailedCheck } from '../replay/candidate.ts';
import { Selector, type LetterFilter } from '../replay/filter.ts';
import { emptySummary, runOverLetters, type RunOptions } from '../replay/run.ts';
import type { ReplaySummary } from '../replay/summary.ts';
import type { FoundLetter, TopicReplay } from '../replay/topic-replay.ts';

/** All that is known of a letter, but for its contents. */
export interface LetterFacts extends OriginalRecord, Pick<ReplayEntry, 'by' | 'reason' | 'copy'> {
  readonly id: string;
  readonly owner: string;
  readonly violations: readonly FailedCheck[];
  readonly fate: Standing;
  readonly decidedAt?: number;
}

export interface VisitOptions extends RunOptions {
  readonly filter?: LetterFilter & { readonly fate?: readonly Standing[] };
  /** Asked before anything else, so that a letter which the caller may not see leaves no trace. */
  readonly mayRead?: (letter: Candidate) => Promise<boolean>;
}

export type Remarks = Pick<ReplaySummary, 'problems' | 'notes'>;

function factsOf({ letter, entry, skip }: FoundLetter): LetterFacts {
  const { id, original, owner = UNKNOWN_OWNER, violations } = letter;
  const fate = entry?.fate ?? STANDINGS.find((standing) => standing === skip) ?? 'waiting';
  const { time: decidedAt, by, reason, copy } = entry ?? {};
  return { id, ...original, owner, violations, fate, decidedAt, by, reason, copy };
}

export async function visitLetters(
  rules: RuleSet,
  options: VisitOptions,
  visit: (facts: LetterFacts, letter: Candidate, from: TopicReplay) => void | Promise<void>,
): Promise<Remarks> {
  const { filter = {}, mayRead } = options;
  const summary = emptySummary(rules, options);
  const selector = new Selector(filter);
  const seen = new Set<string>();
  await runOverLetters(rules, options, {
    summary,
    selects: async (letter) => (!mayRead || (await mayRead(letter))) && selector.selects(letter),
    async take(found, from) {
      const facts = factsOf(found);
      if (seen.has(facts.id) || filter.fate?.includes(facts.fate) === false) return;
      seen.add(facts.id);
      await visit(facts, found.letter, from);
    },
  });
  selector.reportMisses(summary);
  return { problems: summary.problems, notes: summary.notes };
}
