/** Produces again the records that the gateway kept from consumers and would deliver now. */
import { Edits } from '../dead-letters/edits.ts';
import { Selector, type LetterFilter } from './filter.ts';
import { Repairer } from './repair.ts';
import { withRules, type RuleOptions } from './rules.ts';
import { emptySummary, runOverLetters, type RunOptions } from './run.ts';
import { SetRepair } from './set-repair.ts';
import type { ReplaySummary } from './summary.ts';

export interface ReplayOptions extends RunOptions, RuleOptions {
  readonly filter?: LetterFilter;
  /** Each is `FIELD=EXPR`. */
  readonly set?: readonly string[];
  readonly unset?: readonly string[];
  /** Lets `set` and `unset` change valid values too. */
  readonly overwrite?: boolean;
  /** The path of an edited export. */
  readonly from?: string;
  readonly reason?: string;
}

export function replay(options: ReplayOptions): Promise<ReplaySummary> {
  return withRules(options, async (loaded) => {
    const { rules } = loaded;
    const { filter = {}, set = [], unset = [], overwrite, from, reason } = options;
    const summary = emptySummary(rules, options);
    const edits = from === undefined ? undefined : await Edits.read(from);
    await edits?.check(loaded, options);
    const hasSets = set.length + unset.length > 0;
    const repair = hasSets
      ? new SetRepair({ set, unset, overwrite, filter, summary }, loaded)
      : edits;
    const repairer = repair && new Repairer(repair, loaded, { summary, reason });

    const selector = new Selector(filter);
    await runOverLetters(rules, options, {
      summary,
      repairer,
      selects: (letter) =>
        Promise.resolve(selector.selects(letter) && (edits?.has(letter) ?? true)),
    });
    selector.reportMisses(summary);

    // A dead letter may have been written twice.
    const left = new Map(summary.left.map((letter) => [letter.id, letter]));
    for (const preview of summary.previews)
      preview.verdict = left.get(preview.id)?.reason ?? 'replayed';
    return { ...summary, left: [...left.values()] };
  });
}
