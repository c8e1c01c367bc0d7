/** Repairs letters with `--set` and `--unset`. Every expression reads the letter as it was. */
import type { TopicValidator } from '@kafka-gatekeeper/rules';
import { EditError, isSameJson, type EditableValue } from '@kafka-gatekeeper/serde';
import { Assignment, type Change } from './assignment.ts';
import type { Candidate } from './candidate.ts';
import type { LetterFilter } from './filter.ts';
import { valueAt, withValueAt } from './json-paths.ts';
import type { Repair } from './repair.ts';
import { openLetterValue, type LoadedRules } from './rules.ts';
import { addNote, type ReplaySummary } from './summary.ts';
import { judge } from './triage.ts';

const PASSED_ALREADY =
  'Letters that break no check today are replayed unchanged. To change one, name it with --id.';

export interface SetOptions {
  readonly set: readonly string[];
  readonly unset: readonly string[];
  readonly filter: LetterFilter;
  readonly summary: ReplaySummary;
}

function parseSet(text: string, loaded: LoadedRules): Assignment {
  const [, field, expression] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (field === undefined) throw new Error(`--set ${text}: expected FIELD=EXPR`);
  return new Assignment(field.trim(), expression!.trim(), loaded);
}

function written(opened: EditableValue, changes: readonly Change[]): Buffer {
  let { json } = opened;
  for (const { path, value } of changes) json = withValueAt(json, path, value);
  return opened.write(json);
}

export class SetRepair implements Repair {
  readonly #assignments: Assignment[];
  readonly #options: SetOptions;

  constructor(options: SetOptions, loaded: LoadedRules) {
    this.#options = options;
    const removals = options.unset.map((field) => new Assignment(field, undefined, loaded));
    this.#assignments = [...options.set.map((text) => parseSet(text, loaded)), ...removals];
  }

  async valueFor(
    letter: Candidate,
    loaded: LoadedRules,
    validator: TopicValidator | undefined,
  ): Promise<Buffer | undefined> {
    const { filter, summary } = this.#options;
    const { violations } = await judge(letter, validator);
    if (violations.length === 0 && filter.id === undefined) {
      addNote(summary, PASSED_ALREADY);
      return undefined;
    }
    const opened = await openLetterValue(letter, loaded);
    if (opened instanceof EditError) throw opened;
    const broken = { letter, json: opened.json, violations, rules: validator?.rules ?? [] };
    const changes = this.#assignments
      .flatMap((assignment) => assignment.changeFor(broken) ?? [])
      .filter(({ path, value }) => !isSameJson(valueAt(opened.json, path), value));
    if (changes.length === 0) return undefined;

    // `--set cost=0 --set currency='"USD"'` must not turn a letter's valid EUR into USD unasked.
    const doubtful = changes.filter(({ overwritesValid }) => overwritesValid);
    for (const change of (filter.id ?? filter.check) ? [] : doubtful) {
      const others = changes.filter((other) => other !== change);
      const without = await judge({ ...letter, value: written(opened, others) }, validator);
      if (without.violations.length > 0) continue;
      throw new EditError(
        `${change.flag} would change a valid value, and the letter passes without it. If that is meant, pick the letter with --check or --id`,
      );
    }
    return written(opened, changes);
  }
}
