/** Gives a letter a new value before it is checked. Its key, partition and headers never change. */
import type { TopicValidator } from '@kafka-gatekeeper/rules';
import { EditError, isSameJson, jsonText, type Json } from '@kafka-gatekeeper/serde';
import type { Candidate } from './candidate.ts';
import { openLetterValue, type LoadedRules } from './rules.ts';
import { addNote, placeOf, type RepairPreview, type ReplaySummary } from './summary.ts';

const MAX_PREVIEWS = 1000;

export interface Repair {
  /** The letter's new value, or undefined to keep its own. Throws an EditError if there is none. */
  valueFor(
    letter: Candidate,
    loaded: LoadedRules,
    validator: TopicValidator | undefined,
  ): Promise<Buffer | undefined>;
}

function changesOf(
  before: Json | undefined,
  after: Json | undefined,
  field = '',
): RepairPreview['changes'] {
  if (isSameJson(before, after)) return [];
  if (before instanceof Map && after instanceof Map) {
    return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) =>
      changesOf(before.get(key), after.get(key), field === '' ? key : `${field}.${key}`),
    );
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return before.flatMap((item, index) => changesOf(item, after[index], `${field}[${index}]`));
  const text = (value?: Json): string | undefined =>
    value === undefined ? value : jsonText(value);
  return [{ field, before: text(before), after: text(after) }];
}

export class Repairer {
  readonly #repair: Repair;
  readonly #loaded: LoadedRules;
  readonly #run: { summary: ReplaySummary; reason?: string };

  constructor(
    repair: Repair,
    loaded: LoadedRules,
    run: { summary: ReplaySummary; reason?: string },
  ) {
    this.#repair = repair;
    this.#loaded = loaded;
    this.#run = run;
  }

  /** Returns the letter itself if it stays as it is, and the cause if it cannot be repaired. */
  async repair(
    letter: Candidate,
    validator: TopicValidator | undefined,
  ): Promise<Candidate | string> {
    try {
      const value = await this.#repair.valueFor(letter, this.#loaded, validator);
      if (value === undefined || letter.value?.equals(value)) return letter;
      return { ...letter, value, decision: { fate: 'repaired', reason: this.#run.reason } };
    } catch (error) {
      if (error instanceof EditError) return error.message;
      throw error;
    }
  }

  async preview(letter: Candidate, repaired: Candidate): Promise<void> {
    const { summary } = this.#run;
    if (!summary.dryRun || repaired === letter) return;
    if (summary.previews.length === MAX_PREVIEWS)
      return addNote(summary, `Only the first ${MAX_PREVIEWS} repairs are shown.`);
    const [before, after] = [await this.#shown(letter), await this.#shown(repaired)];
    summary.previews.push({
      ...placeOf(letter),
      before: jsonText(before),
      after: jsonText(after),
      changes: changesOf(before, after),
      verdict: 'replayed',
    });
  }

  async #shown(letter: Candidate): Promise<Json> {
    const opened = await openLetterValue(letter, this.#loaded);
    return opened instanceof EditError ? (letter.value?.toString() ?? null) : opened.json;
  }
}
