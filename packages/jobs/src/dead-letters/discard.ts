/**
 * Gives up letters for good. A discard writes under the same transactional id as a replay of the
 * topic, so whichever starts later fences the other, and only then reads the journal.
 */
import type { RuleSet } from '@kafka-gatekeeper/rules';
import { LetterTally, type LetterList } from './list.ts';
import { visitLetters, type VisitOptions } from './visit.ts';

export interface DiscardOptions extends VisitOptions {
  readonly reason: string;
}

export interface Discarded extends LetterList {
  readonly dryRun: boolean;
  readonly discarded: number;
}

export async function discardLetters(rules: RuleSet, options: DiscardOptions): Promise<Discarded> {
  const { reason, by, dryRun = false } = options;
  const tally = new LetterTally();
  const filter = { ...options.filter, fate: ['waiting' as const] };
  const remarks = await visitLetters(rules, { ...options, filter }, (facts, letter, from) => {
    from.outbox.discard({ ...letter, decision: { fate: 'discarded', reason } });
    tally.add(dryRun ? facts : { ...facts, fate: 'discarded', by, reason });
  });
  const list = tally.list(remarks);
  return { dryRun, discarded: list.total, ...list };
}
