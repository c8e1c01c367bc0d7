/** One line of an edited export, and what it makes of its letter. Every mistake is an EditError. */
import { isDeepStrictEqual } from 'node:util';
import { reportPartition as defaultPartition } from '@kafka-gatekeeper/audit';
import { EditError, ExactNumber, hasLostDigits, isSameJson } from '@kafka-gatekeeper/serde';
import { jsonText, parseJson, type Json } from '@kafka-gatekeeper/serde';
import type { Candidate } from '../replay/candidate.ts';
import type { NewContents } from '../replay/repair.ts';
import { openLetterValue, type LoadedRules } from '../replay/rules.ts';
import { bytesIn, headersIn } from './byte-fields.ts';

const OWN_HEADERS = 'kafka-gatekeeper-';
const VALUE_FIELDS = ['value', 'valueText', 'valueBase64'];
const PLACE_FIELDS = ['topic', 'partition', 'offset', 'timestamp'] as const;
const OTHER_FIELDS = ['key', 'keyBase64', 'headers', 'toPartition'];
const REMARKS = ['owner', 'fate', 'violations', 'note'];
const FIELDS = new Set(['id', ...PLACE_FIELDS, ...REMARKS, ...OTHER_FIELDS, ...VALUE_FIELDS]);

export class EditedLine {
  readonly id: string;
  readonly #fields: Map<string, Json>;

  constructor(text: string) {
    if (text.startsWith('"{'))
      throw new EditError('it is CSV, as a spreadsheet saves it. Edit the export in a text editor');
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
    this.id = id;
    this.#fields = fields;
  }

  /** A line that was given the id of another letter would put its contents in that one's place. */
  requirePlaceOf({ original }: Candidate): void {
    for (const name of PLACE_FIELDS.filter((each) => this.#fields.has(each))) {
      if (!isSameJson(this.#fields.get(name), parseJson(JSON.stringify(original[name]))))
        throw new EditError(`${name} is not the letter's. Keep a line's id and place as exported`);
    }
  }

  async contentsFor(
    letter: Candidate,
    loaded: LoadedRules,
    partitions: number,
  ): Promise<NewContents> {
    const given = bytesIn(this.#fields, 'key');
    const key = given === undefined ? letter.key : given;
    return {
      key,
      partition: this.#partitionFor(letter, key, partitions),
      headers: this.#headersFor(letter),
      value: await this.#valueFor(letter, loaded),
    };
  }

  /** A key's records keep their order only if they share a partition, so a new key may move. */
  #partitionFor(letter: Candidate, key: Buffer | null, partitions: number): number {
    const named = this.#fields.get('toPartition');
    if (named !== undefined) {
      const partition = named instanceof ExactNumber ? Number(named.text) : NaN;
      if (Number.isInteger(partition) && partition >= 0 && partition < partitions) return partition;
      throw new EditError(`toPartition must be a partition from 0 to ${partitions - 1}`);
    }
    if (key === null || letter.key?.equals(key)) return letter.partition;
    if (letter.key === null || defaultPartition(letter.key, partitions) === letter.partition)
      return defaultPartition(key, partitions);
    throw new EditError(
      "its producer does not place keys as Java's default partitioner does. Give the new key's partition as toPartition",
    );
  }

  #headersFor(letter: Candidate): Candidate['headers'] {
    const list = this.#fields.get('headers');
    if (list === undefined) return letter.headers;
    const headers = headersIn(list);
    const isNew = (header: object): boolean =>
      !letter.headers.some((old) => isDeepStrictEqual(old, header));
    const own = headers.find((header) => header.key.startsWith(OWN_HEADERS) && isNew(header));
    if (own) throw new EditError(`only the gateway and replay write the header ${own.key}`);
    return headers;
  }

  async #valueFor(letter: Candidate, loaded: LoadedRules): Promise<Buffer | null> {
    const bytes = bytesIn(this.#fields, 'valueText', 'valueBase64');
    if (bytes) return bytes;
    const wanted = this.#fields.get('value') ?? null;
    if (wanted === null && letter.value === null) return null;
    const opened = await openLetterValue(letter, loaded);
    if (!(opened instanceof EditError) && isSameJson(opened.json, wanted)) return letter.value;
    if (!(wanted instanceof Map) && !Array.isArray(wanted))
      throw new EditError('value must be an object or an array');
    if (opened instanceof EditError) {
      // Plain JSON would lose the id of the record's schema.
      if (letter.value?.includes(0)) throw opened;
      return Buffer.from(jsonText(wanted));
    }
    if (hasLostDigits(opened.json, wanted)) {
      throw new EditError(
        'a long number has lost digits. Edit the file with a tool that keeps them, or round with --set',
      );
    }
    return opened.write(wanted);
  }
}
