/** Changes a letter before it is checked. Its topic and timestamp never change. */
import { isDeepStrictEqual } from 'node:util';
import { EditError, isSameJson, jsonText, parseJson, type Json } from '@kafka-gatekeeper/serde';
import { keyAndHeaders } from '../dead-letters/byte-fields.ts';
import type { Candidate } from './candidate.ts';
import { openLetterValue, type LoadedRules } from './rules.ts';
import { addNote, placeOf, type RepairPreview, type ReplaySummary } from './summary.ts';
import type { SourceTopic } from './topic-replay.ts';

const MAX_PREVIEWS = 1000;

export type NewContents = Partial<Pick<Candidate, 'key' | 'headers' | 'value' | 'partition'>>;

export interface Repair {
  /** What the repair gives the letter, if anything. Throws an EditError if it cannot be made. */
  contentsFor(
    letter: Candidate,
    loaded: LoadedRules,
    source: SourceTopic,
  ): Promise<NewContents | undefined>;
}

/** What a repair may change besides the value, under the names that rules use. */
function envelopeOf(letter: Candidate): Json {
  const { partition } = letter;
  return parseJson(JSON.stringify({ kafka: { partition, ...keyAndHeaders(letter) } }));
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
  async repair(letter: Candidate, source: SourceTopic): Promise<Candidate | string> {
    try {
      const contents = await this.#repair.contentsFor(letter, this.#loaded, source);
      const repaired = { ...letter, ...contents };
      if (isDeepStrictEqual(repaired, letter)) return letter;
      // An offset says nothing about another partition.
      const laterFrom = repaired.partition === letter.partition ? letter.laterFrom : undefined;
      return { ...repaired, laterFrom, decision: { fate: 'repaired', reason: this.#run.reason } };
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
      changes: [
        ...changesOf(before, after),
        ...changesOf(envelopeOf(letter), envelopeOf(repaired)),
      ],
      verdict: 'replayed',
    });
  }

  async #shown(letter: Candidate): Promise<Json> {
    const opened = await openLetterValue(letter, this.#loaded);
    return opened instanceof EditError ? (letter.value?.toString() ?? null) : opened.json;
  }
}
