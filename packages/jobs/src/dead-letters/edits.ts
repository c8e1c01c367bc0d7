/**
 * An export that a person has edited. A line gives a letter's value and nothing else, so a file can
 * neither make up a record nor send one to another topic.
 */
import { EditError, ExactNumber, isSameJson, jsonText, parseJson } from '@kafka-gatekeeper/serde';
import type { Json } from '@kafka-gatekeeper/serde';
import type { Candidate } from '../replay/candidate.ts';
import type { Repair } from '../replay/repair.ts';
import { openLetterValue, type LoadedRules } from '../replay/rules.ts';
import type { RunOptions } from '../replay/run.ts';
import { openFile } from '../source/index.ts';
import { printable } from '../check/report.ts';
import { keyFields } from './export.ts';
import { visitLetters } from './visit.ts';

const VALUE_FIELDS = ['value', 'valueText', 'valueBase64'];
const FIXED_FIELDS = ['topic', 'partition', 'offset', 'timestamp', 'key', 'keyBase64'];
const FIELDS = new Set([
  'id',
  'owner',
  'fate',
  'violations',
  'note',
  ...FIXED_FIELDS,
  ...VALUE_FIELDS,
]);

interface Line {
  readonly number: number;
  readonly fields: Map<string, Json>;
  /** The bytes of `valueText` or `valueBase64`. */
  readonly bytes: Buffer | undefined;
}

function bytesIn(fields: Map<string, Json>): Buffer | undefined {
  if (fields.has('value')) return undefined;
  const text = fields.get('valueText') ?? fields.get('valueBase64');
  if (typeof text !== 'string') throw new EditError('valueText and valueBase64 must be strings');
  if (fields.has('valueText')) return Buffer.from(text);
  const bytes = Buffer.from(text, 'base64');
  if (bytes.toString('base64') !== text) throw new EditError('valueBase64 is not base64');
  return bytes;
}

/** Tools that keep numbers as doubles change the long ones, even on a line that nobody edited. */
function hasRounded(before: Json | undefined, after: Json | undefined): boolean {
  if (before instanceof ExactNumber && after instanceof ExactNumber) {
    const asDouble = new ExactNumber(String(Number(before.text)));
    return !isSameJson(before, after) && isSameJson(asDouble, after);
  }
  if (before instanceof Map && after instanceof Map)
    return [...before].some(([key, entry]) => hasRounded(entry, after.get(key)));
  if (!Array.isArray(before) || !Array.isArray(after)) return false;
  return before.some((item, index) => hasRounded(item, after[index]));
}

async function valueOf(
  line: Line,
  letter: Candidate,
  loaded: LoadedRules,
): Promise<Buffer | undefined> {
  if (line.bytes) return line.bytes;
  const wanted = line.fields.get('value')!;
  if (wanted === null && letter.value === null) return undefined;
  const opened = await openLetterValue(letter, loaded);
  if (!(opened instanceof EditError) && isSameJson(opened.json, wanted)) return undefined;
  if (!(wanted instanceof Map) && !Array.isArray(wanted))
    throw new EditError('value must be an object or an array');
  if (opened instanceof EditError) {
    // Plain JSON would lose the id of the record's schema.
    if (letter.value?.includes(0)) throw opened;
    return Buffer.from(jsonText(wanted));
  }
  if (hasRounded(opened.json, wanted))
    throw new EditError('a long number has lost digits. Edit the file with a tool that keeps them');
  return opened.write(wanted);
}

export class Edits implements Repair {
  readonly #name: string;
  readonly #lines = new Map<string, Line>();

  constructor(name: string) {
    this.#name = name;
  }

  add(number: number, text: string): void {
    try {
      const fields = parseJson(text);
      const id = fields instanceof Map ? fields.get('id') : undefined;
      if (!(fields instanceof Map) || typeof id !== 'string')
        throw new EditError(
          'expected an object with the id of a letter, as dead-letters export writes',
        );
      const unknown = [...fields.keys()].find((name) => !FIELDS.has(name));
      if (unknown !== undefined)
        throw new EditError(
          `${unknown} is not a field of an export. A record's fields go inside value`,
        );
      if (VALUE_FIELDS.filter((name) => fields.has(name)).length !== 1)
        throw new EditError('expected exactly one of value, valueText and valueBase64');
      const earlier = this.#lines.get(id);
      if (earlier) throw new EditError(`line ${earlier.number} has the same id`);
      this.#lines.set(id, { number, fields, bytes: bytesIn(fields) });
    } catch (error) {
      throw error instanceof EditError ? this.#errorAt(number, error.message) : error;
    }
  }

  has({ id }: Candidate): boolean {
    return this.#lines.has(id);
  }

  async valueFor(letter: Candidate, loaded: LoadedRules): Promise<Buffer | undefined> {
    const line = this.#lines.get(letter.id)!;
    const fixed = parseJson(JSON.stringify({ ...letter.original, ...keyFields(letter) }));
    const changed = FIXED_FIELDS.find(
      (name) =>
        line.fields.has(name) &&
        !isSameJson(line.fields.get(name), (fixed as Map<string, Json>).get(name)),
    );
    if (changed)
      throw this.#errorAt(
        line.number,
        `${changed} is not the letter's. Only the value can be changed`,
      );
    return valueOf(line, letter, loaded).catch((error: unknown) => {
      throw error instanceof EditError ? this.#errorAt(line.number, error.message) : error;
    });
  }

  requireAllAmong(found: ReadonlySet<string>): void {
    for (const [id, { number }] of this.#lines)
      if (!found.has(id)) throw this.#errorAt(number, `no letter of these topics has the id ${id}`);
  }

  #errorAt(line: number, cause: string): EditError {
    return new EditError(printable(`${this.#name}, line ${line}: ${cause}`));
  }
}

export async function readEdits(path: string): Promise<Edits> {
  const source = await openFile(path, { input: 'json' });
  const edits = new Edits(source.name);
  for await (const records of source.read()) {
    for (const { place, view } of records) {
      const { bytes, valueStart, valueLength } = view;
      edits.add(place.line, bytes.toString('utf8', valueStart, valueStart + valueLength));
    }
  }
  return edits;
}

/** Throws if any line is wrong, so that a file with a mistake sends nothing. */
export async function checkEdits(
  edits: Edits,
  loaded: LoadedRules,
  options: RunOptions,
): Promise<void> {
  const found = new Set<string>();
  const reading = { ...options, filter: {}, dryRun: true };
  await visitLetters(loaded.rules, reading, async ({ fate }, letter) => {
    if (!edits.has(letter)) return;
    found.add(letter.id);
    if (fate === 'waiting') await edits.valueFor(letter, loaded);
  });
  edits.requireAllAmong(found);
}
