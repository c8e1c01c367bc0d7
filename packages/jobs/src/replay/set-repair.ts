/** Repairs letters with `--set` and `--unset`. Every expression reads the letter as it was. */
import { isDeepStrictEqual } from 'node:util';
import { EditError, isSameJson, type EditableValue } from '@kafka-gatekeeper/serde';
import { Assignment, type Change } from './assignment.ts';
import type { Candidate } from './candidate.ts';
import type { LetterFilter } from './filter.ts';
import { valueAt, withValueAt } from './json-paths.ts';
import type { NewContents, Repair } from './repair.ts';
import { openLetterValue, type LoadedRules } from './rules.ts';
import { addNote, type ReplaySummary } from './summary.ts';
import type { SourceTopic } from './topic-replay.ts';
import { judge } from './triage.ts';

const PASSED_ALREADY =
  'Letters that break no check today are replayed unchanged. To change one, name it with --id.';

const BY_INDEX = new Intl.Collator('en', { numeric: true });

export interface SetOptions {
  readonly set: readonly string[];
  readonly unset: readonly string[];
  readonly overwrite?: boolean;
  readonly filter: LetterFilter;
  readonly summary: ReplaySummary;
}

type JudgeWith = (some: Change[]) => ReturnType<typeof judge>;

function parseSet(text: string, loaded: LoadedRules): Assignment {
  const [, field, expression] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (field === undefined) throw new Error(`--set ${text}: expected FIELD=EXPR`);
  return new Assignment(field.trim(), expression!.trim(), loaded);
}

function written(opened: EditableValue, changes: readonly Change[]): Buffer {
  const sets = changes.filter(({ value }) => value !== undefined);
  // Removing an item moves the later ones up, so those go first.
  const removals = changes.filter(({ value }) => value === undefined);
  removals.sort((a, b) => BY_INDEX.compare(b.path.join(), a.path.join()));
  let { json } = opened;
  for (const { path, value } of [...sets, ...removals]) json = withValueAt(json, path, value);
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

  async contentsFor(
    letter: Candidate,
    loaded: LoadedRules,
    { validator }: SourceTopic,
  ): Promise<NewContents | undefined> {
    const { filter, overwrite, summary } = this.#options;
    const { violations } = await judge(letter, validator);
    if (violations.length === 0 && filter.id === undefined) {
      addNote(summary, PASSED_ALREADY);
      return undefined;
    }
    const opened = await openLetterValue(letter, loaded);
    if (opened instanceof EditError) throw opened;
    const broken = { letter, json: opened.json, violations, rules: validator?.rules ?? [] };
    const changes = this.#assignments
      .flatMap((assignment) => assignment.changesFor(broken))
      .filter(({ path, value }) => !isSameJson(valueAt(opened.json, path), value));
    if (changes.length === 0) return undefined;
    const withChanges = (some: Change[]): Candidate => ({
      ...letter,
      value: written(opened, some),
    });
    const judgeWith: JudgeWith = (some) => judge(withChanges(some), validator);
    if (!overwrite) await requireKnown(changes, judgeWith);
    if (!overwrite && filter.id === undefined) await requireNeeded(changes, judgeWith);
    return { value: written(opened, changes) };
  }
}

/** A misspelt name must not add a field. One that mends a violation, as of a schema, is meant. */
async function requireKnown(changes: Change[], judgeWith: JudgeWith): Promise<void> {
  const doubts = new Map(changes.map(({ flag, doubt }) => [flag, doubt]));
  for (const [flag, doubt] of doubts) {
    if (doubt === undefined) continue;
    const without = await judgeWith(changes.filter((other) => other.flag !== flag));
    const { violations } = await judgeWith(changes);
    // A schema names only its first fault, so the count may stay the same.
    const mends = without.violations.some(
      (one) => !violations.some((other) => isDeepStrictEqual(one, other)),
    );
    if (!mends) throw new EditError(`${flag}: ${doubt}`);
  }
}

/**
 * `--set cost=0 --set currency='"USD"'` must not turn a letter's valid EUR into USD unasked, nor
 * `--set 'items[].price=0'` wipe the prices that are right.
 */
async function requireNeeded(changes: Change[], judgeWith: JudgeWith): Promise<void> {
  const remaining = (await judgeWith(changes)).violations.length;
  for (const change of changes.filter(({ overwrites }) => overwrites !== undefined)) {
    const { violations } = await judgeWith(changes.filter((other) => other !== change));
    const isNeeded =
      violations.length > remaining || violations.some(({ check }) => check === change.overwrites);
    if (isNeeded) continue;
    throw new EditError(
      `${change.flag} would change a valid value, which the letter does not need. Keep it, as in 'it < 0 ? 0 : it', or pass --overwrite`,
    );
  }
}
