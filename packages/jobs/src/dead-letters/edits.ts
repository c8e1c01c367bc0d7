/**
 * An export that a person has edited. A line must name a letter, so a file can neither make up a
 * record nor send one to another topic.
 */
import { isUtf8 } from 'node:buffer';
import { EditError } from '@kafka-gatekeeper/serde';
import type { Candidate } from '../replay/candidate.ts';
import type { NewContents, Repair } from '../replay/repair.ts';
import type { LoadedRules } from '../replay/rules.ts';
import type { RunOptions } from '../replay/run.ts';
import type { SourceTopic } from '../replay/topic-replay.ts';
import { openFile } from '../source/index.ts';
import { printable } from '../text.ts';
import { EditedLine } from './edited-line.ts';
import { visitLetters } from './visit.ts';

export class Edits implements Repair {
  readonly #name: string;
  readonly #lines = new Map<string, { number: number; line: EditedLine }>();

  static async read(path: string): Promise<Edits> {
    const source = await openFile(path, { input: 'json' });
    const edits = new Edits(source.name);
    for await (const records of source.read()) {
      for (const { place, view } of records) {
        const bytes = view.bytes.subarray(view.valueStart, view.valueStart + view.valueLength);
        await edits.#atLine(place.line, () => edits.#add(place.line, bytes));
      }
    }
    return edits;
  }

  private constructor(name: string) {
    this.#name = name;
  }

  has({ id }: Candidate): boolean {
    return this.#lines.has(id);
  }

  contentsFor(letter: Candidate, loaded: LoadedRules, source: SourceTopic): Promise<NewContents> {
    const { number, line } = this.#lines.get(letter.id)!;
    return this.#atLine(number, () => line.contentsFor(letter, loaded, source.ranges.length));
  }

  /**
   * Throws if any line is wrong, so that a file with a mistake sends nothing. Outside a dry run it
   * fences earlier runs, or it would wait for a transaction that a killed one left open.
   */
  async check(loaded: LoadedRules, options: RunOptions): Promise<void> {
    const unseen = new Map(this.#lines);
    await visitLetters(loaded.rules, { ...options, filter: {} }, async (facts, letter, from) => {
      if (!unseen.delete(letter.id)) return;
      const { number, line } = this.#lines.get(letter.id)!;
      await this.#atLine(number, () => line.requirePlaceOf(letter));
      if (facts.fate === 'waiting') await this.contentsFor(letter, loaded, from.source);
    });
    for (const [id, { number }] of unseen)
      throw this.#errorAt(number, `no letter of these topics has the id ${id}`);
  }

  #add(number: number, bytes: Buffer): void {
    // An editor that saves in a legacy code page would otherwise change letters unseen.
    if (!isUtf8(bytes)) throw new EditError('it is not UTF-8. Save the file in that encoding');
    const line = new EditedLine(bytes.toString());
    const earlier = this.#lines.get(line.id);
    if (earlier) throw new EditError(`line ${earlier.number} has the same id`);
    this.#lines.set(line.id, { number, line });
  }

  async #atLine<T>(number: number, step: () => T | Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (error) {
      throw error instanceof EditError ? this.#errorAt(number, error.message) : error;
    }
  }

  #errorAt(line: number, cause: string): EditError {
    return new EditError(printable(`${this.#name}, line ${line}: ${cause}`));
  }
}
