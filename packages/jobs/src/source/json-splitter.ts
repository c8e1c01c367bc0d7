/**
 * Finds where the records start and end in an array, or in values that follow each other. It does
 * not parse them: a parser would round numbers, and hide repeated keys and invalid UTF-8, which the
 * rules must see as the proxy does.
 */
import { MAX_LINE_BYTES, type Line } from './json-lines.ts';

const [QUOTE, BACKSLASH, COMMA, SPACE, LF, CR] = Buffer.from('"\\, \n\r');
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('[]{}');

/** Where the splitter is, while it is between records. */
type Position = 'outside' | 'arrayStart' | 'afterItem' | 'afterComma';

export class JsonSplitter {
  /** The records so far. The caller takes them out. */
  readonly found: Line[] = [];
  readonly #opensArrays: boolean;
  #position: Position = 'outside';
  #line = 1;
  #previous = 0;
  /** The record that is being read. */
  #record: { line: number; pieces: Buffer[]; length: number } | undefined;
  #depth = 0;
  #isInString = false;
  #isEscaped = false;

  /** With `opensArrays`, the items of a top-level array are the records. */
  constructor(opensArrays: boolean) {
    this.#opensArrays = opensArrays;
  }

  write(chunk: Buffer): void {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at]!;
      if (this.#record && this.#endsBareItem(byte)) this.#finish(chunk.subarray(start, at));
      if (!this.#record && this.#startsRecord(byte)) {
        this.#record = { line: this.#line, pieces: [], length: 0 };
        start = at;
      }
      if (this.#record && this.#endsRecord(byte)) this.#finish(chunk.subarray(start, at + 1));
      if (byte === CR || (byte === LF && this.#previous !== CR)) this.#line++;
      this.#previous = byte;
    }
    if (this.#record) this.#keep(chunk.subarray(start));
  }

  end(): void {
    if (this.#record)
      this.#fail(
        'the record that starts here is never closed. Is the file cut short?',
        this.#record.line,
      );
    if (this.#position !== 'outside')
      this.#fail('the array is never closed. Is the file cut short?');
  }

  /** An item such as a number has no closing bracket of its own. */
  #endsBareItem(byte: number): boolean {
    if (this.#depth > 0 || this.#isInString) return false;
    return byte <= SPACE! || byte === COMMA || byte === CLOSE_ARRAY;
  }

  #startsRecord(byte: number): boolean {
    if (byte <= SPACE!) return false;
    if (this.#position === 'outside') {
      if (byte !== OPEN_ARRAY && byte !== OPEN_OBJECT)
        this.#fail('there is text outside the JSON. Remove it');
      if (byte === OPEN_OBJECT || !this.#opensArrays) return true;
      this.#position = 'arrayStart';
    } else if (byte === CLOSE_ARRAY) {
      if (this.#position === 'afterComma')
        this.#fail('JSON allows no comma after the last item of an array');
      this.#position = 'outside';
    } else if (this.#position === 'afterItem') {
      if (byte !== COMMA) this.#fail('a comma or ] must follow an item of the array');
      this.#position = 'afterComma';
    } else {
      if (byte === COMMA || byte === CLOSE_OBJECT) this.#fail('an item of the array is missing');
      this.#position = 'afterItem';
      return true;
    }
    return false;
  }

  #endsRecord(byte: number): boolean {
    if (this.#isInString) {
      if (byte === LF)
        this.#fail('a string is not closed', this.#line - Number(this.#previous === CR));
      if (byte === QUOTE && !this.#isEscaped) this.#isInString = false;
      this.#isEscaped = byte === BACKSLASH && !this.#isEscaped;
    } else if (byte === QUOTE) this.#isInString = true;
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.#depth++;
    else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) return --this.#depth <= 0;
    return false;
  }

  #keep(piece: Buffer): void {
    const record = this.#record!;
    record.pieces.push(piece);
    record.length += piece.length;
    if (record.length > MAX_LINE_BYTES)
      this.#fail(`the record that starts here is longer than ${MAX_LINE_BYTES} bytes`, record.line);
  }

  #finish(last: Buffer): void {
    this.#keep(last);
    const { line, pieces } = this.#record!;
    this.found.push({ number: line, value: Buffer.concat(pieces) });
    this.#record = undefined;
    this.#depth = 0;
  }

  #fail(cause: string, line = this.#line): never {
    throw new Error(`line ${line}: ${cause}`);
  }
}
