/**
 * Cuts the records out of an array, or out of values that follow each other. The parser only says
 * where they start and end, since rules must see numbers, repeated keys and invalid UTF-8 as written.
 */
import { Tokenizer, TokenParser, TokenType, type ParsedTokenInfo } from '@streamparser/json';
import { MAX_LINE_BYTES, type Line } from './json-lines.ts';

const { LEFT_BRACE, LEFT_BRACKET, RIGHT_BRACE, RIGHT_BRACKET, COMMA } = TokenType;
const OUTSIDE = 'there is text outside the JSON. Remove it';
const USUAL_FAULTS: [RegExp, string][] = [
  [
    /^Unexpected RIGHT_BRACKET .* VALUE|RIGHT_BRACE .* KEY/,
    'JSON allows no comma after the last item',
  ],
  [/ in state COMMA/, 'a comma or a closing bracket must follow a value'],
  [/^Unexpected "[\r\n]" .* STRING/, 'a string is not closed'],
  [
    /^Unexpected "[NI]" .* (START|MINUS)/,
    'JSON has no NaN or Infinity, and its text stands in quotes',
  ],
  [/^Unexpected "[/#]"/, 'JSON allows no comments'],
  [/^Unexpected "`"/, 'this is a Markdown fence. Remove it, and the closing one'],
];

function describeFault({ message }: Error): string {
  const usual = USUAL_FAULTS.find(([pattern]) => pattern.test(message));
  const mark = /"([!-~])"/.exec(message)?.[1];
  return usual?.[1] ?? `JSON does not allow ${mark ? JSON.stringify(mark) : 'what stands'} here`;
}

class Fault extends Error {}

export class JsonSplitter {
  /** The records so far. The caller takes them out. */
  readonly found: Line[] = [];
  readonly #opensArrays: boolean;
  readonly #tokenizer = new Tokenizer();
  /** It checks the syntax, and keeps no value. */
  readonly #parser = new TokenParser({ paths: [], keepStack: false, separator: '' });
  /** The bytes since the last record, as Latin-1, and the offset of the first. */
  #held = '';
  #heldFrom = 0;
  #line = 1;
  #depth = 0;
  #isInArray = false;
  #record: { line: number; offset: number } | undefined;

  /** With `opensArrays`, the items of a top-level array are the records. */
  constructor(opensArrays: boolean) {
    this.#opensArrays = opensArrays;
    this.#tokenizer.onToken = (token) => this.#take(token);
  }

  write(chunk: Buffer): void {
    const text = chunk.toString('latin1');
    // The tokenizer would refuse invalid UTF-8, so it is given ASCII only.
    const ascii = text.replace(/[\x80-\xff]/g, '?');
    if (this.#held.endsWith('\r') && text.startsWith('\n')) this.#line--;
    this.#held += text;
    try {
      for (const [piece, lineEnd] of ascii.matchAll(/[^\r\n]*(\r\n?|\n|$)/g)) {
        this.#tokenizer.write(Buffer.from(piece, 'latin1'));
        if (lineEnd) this.#line++;
      }
    } catch (error) {
      this.#fail(error instanceof Fault ? error.message : describeFault(error as Error));
    }
    if (this.#held.length > MAX_LINE_BYTES)
      this.#fail(`the record is longer than ${MAX_LINE_BYTES} bytes`, this.#record?.line);
  }

  end(): void {
    const open = this.#record ? 'the record that starts here' : 'the array';
    if (this.#depth > 0)
      this.#fail(`${open} is never closed. Is the file cut short?`, this.#record?.line);
    if (this.#held.trim() !== '') this.#fail(OUTSIDE);
  }

  #take(info: ParsedTokenInfo): void {
    const { token, offset } = info;
    this.#parser.write(info);
    const opens = token === LEFT_BRACE || token === LEFT_BRACKET;
    const closes = token === RIGHT_BRACE || token === RIGHT_BRACKET;
    if (closes) this.#depth--;
    const depth = this.#depth;
    if (opens) this.#depth++;

    if (depth === 0 && !opens && !closes) throw new Fault(OUTSIDE);
    if (depth === 0 && opens) this.#isInArray = this.#opensArrays && token === LEFT_BRACKET;
    const partsItems = this.#isInArray && (depth === 0 || (depth === 1 && token === COMMA));
    if (partsItems) this.#cut(offset, offset + 1);
    else if (depth === 0 && closes) this.#cut(offset + 1, offset + 1);
    else this.#record ??= { line: this.#line, offset };
  }

  /** Ends the record, if one has started, and lets go of the bytes before `next`. */
  #cut(end: number, next: number): void {
    if (this.#record) {
      const text = this.#held.slice(this.#record.offset - this.#heldFrom, end - this.#heldFrom);
      this.found.push({ number: this.#record.line, value: Buffer.from(text.trimEnd(), 'latin1') });
    }
    this.#record = undefined;
    this.#held = this.#held.slice(next - this.#heldFrom);
    this.#heldFrom = next;
  }

  #fail(cause: string, line = this.#line): never {
    throw new Error(`line ${line}: ${cause}`);
  }
}
