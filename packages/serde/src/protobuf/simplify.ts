/**
 * Prepares `.proto` text for protobufjs, and keeps every statement on its line.
 * - It drops what has no bearing on a record's bytes: services, extensions, reserved numbers and
 *   most options. protobufjs takes quadratic time on each of those, and refuses some valid ones.
 * - It spells out a map's entry type as protoc does, because protobufjs forgets its position.
 */
import { SchemaError } from '../schema.ts';

const TOKEN =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|[\w.+-]+|\S|\n/g;
const FEATURE = /\b(field_presence|enum_type|utf8_validation|message_encoding) [=:] (\w+)/g;
const MAP_FIELD = /^map < (\w+) , ([\w. ]+) > (\w+) (=.*)/;
const CLOSERS = new Map([
  ['{', '}'],
  ['[', ']'],
]);

/** protobufjs builds the full name of every type. */
const MAX_NAME_LENGTH = 500;
/** protobufjs takes time for each pair of fields in a message, so all messages share one bound. */
const MAX_FIELDS = 2000;
const MAX_PAIRS = MAX_FIELDS ** 2 / 2;

interface Token {
  readonly text: string;
  readonly line: number;
}

/** A message or an enum whose closing brace is still to come. A oneof shares its message's. */
interface Block {
  readonly name: string;
  readonly isEnum: boolean;
  members: number;
}

/** What the files of one schema have used of their shared bound. */
export interface Budget {
  pairs: number;
}

export interface Simplified {
  readonly text: string;
  /** `proto2`, `proto3` or an edition. */
  readonly syntax: string;
}

function* tokensOf(text: string): Generator<Token, void> {
  let line = 1;
  for (const [match] of text.matchAll(TOKEN)) {
    if (match === '\n') line++;
    else if (match.startsWith('/*')) line += match.split('\n').length - 1;
    else if (!match.startsWith('//')) yield { text: match, line };
  }
}

export function firstLineOf(word: string, text: string): number | undefined {
  return tokensOf(text).find((token) => token.text === word)?.line;
}

/** Gives the few options that matter, in their plainest spelling. */
function simplifyOption(words: readonly string[]): string[] {
  const [name = '', , value] = words;
  if (name === 'allow_alias' || name === 'map_entry') return [`${name} = ${value}`];
  if (name !== 'features' && !name.startsWith('features.')) return [];
  const features = words.join(' ').matchAll(FEATURE);
  return Array.from(features, ([, feature, choice]) => `${feature} = ${choice}`);
}

function entryName(fieldName: string): string {
  const camelCase = fieldName.replaceAll(/(?:^|_)([^_]?)/g, (_, first) => first.toUpperCase());
  // The name of a field such as `_1` would otherwise start with a digit.
  return `${camelCase.replace(/^\d/, '_$&')}Entry`;
}

class Simplifier {
  readonly #tokens: Generator<Token, void>;
  readonly #budget: Budget;
  readonly #blocks: Block[] = [];
  #token: Token | void;
  #syntax = 'proto2';
  /** The line on which the current statement starts. */
  #line = 1;

  constructor(text: string, budget: Budget) {
    this.#tokens = tokensOf(text);
    this.#token = this.#tokens.next().value;
    this.#budget = budget;
  }

  run(): Simplified {
    let text = '';
    while (this.#token) {
      text += '\n'.repeat(this.#token.line - this.#line);
      this.#line = this.#token.line;
      text += `${this.#statement()} `;
    }
    const open = this.#blocks.at(-1);
    if (open) throw this.#error(`the text ends inside ${open.name}`);
    return { text, syntax: this.#syntax };
  }

  #statement(): string {
    const first = this.#take();
    if (first === ';') return '';
    if (first === '}') {
      this.#blocks.pop();
      return first;
    }
    // An enum's value may have a keyword for its name.
    const keyword = this.#token?.text === '=' ? '' : first;
    if (keyword === 'option') {
      const options = simplifyOption(this.#takeUntil(';'));
      this.#take();
      return options.map((option) => `option ${option};`).join(' ');
    }
    if (keyword === 'reserved' || keyword === 'extensions') {
      this.#takeUntil(';');
      return '';
    }
    if (keyword === 'extend' || (keyword === 'service' && this.#blocks.length === 0)) {
      this.#takeUntil('{');
      this.#take();
      this.#takeUntil('}');
      this.#take();
      return '';
    }
    return this.#declaration([first, ...this.#takeUntil(';', '{', '[', '}')]);
  }

  #declaration(words: readonly string[]): string {
    this.#checkWords(words);
    if (words[0] === 'syntax' || words[0] === 'edition') {
      if (this.#blocks.length === 0) this.#syntax = words[2]?.slice(1, -1) ?? '';
    }
    const options = this.#inlineOptions();
    const end = this.#take();
    if (end !== ';' && end !== '{') throw this.#error('a semicolon is missing');
    if (words.includes('=')) this.#countMember();
    if (end === '{') this.#open(words);
    const text = words.join(' ');
    // protobufjs takes no options on a group, and none of a group's matter.
    if (end === '{') return `${text} {`;
    return `${this.#spellOutMap(text)}${options};`;
  }

  #checkWords(words: readonly string[]): void {
    if (words.includes('__proto__')) throw this.#error('the name __proto__ is not supported');
    if (words.join('').length > 2 * MAX_NAME_LENGTH) {
      throw this.#error(`a statement is longer than ${2 * MAX_NAME_LENGTH} characters`);
    }
  }

  #inlineOptions(): string {
    if (this.#token?.text !== '[') return '';
    const options: string[][] = [];
    while (this.#take() !== ']') options.push(simplifyOption(this.#takeUntil(',', ']')));
    const text = options.flat().join(', ');
    return text === '' ? '' : ` [${text}]`;
  }

  #spellOutMap(field: string): string {
    const [, key, value, name, number] = MAP_FIELD.exec(field) ?? [];
    if (name === undefined) return field;
    const label = this.#syntax === 'proto2' ? 'optional' : '';
    const fields = `${label} ${key} key = 1; ${label} ${value} value = 2;`;
    const entry = entryName(name);
    return `message ${entry} { option implied = true; ${fields} } repeated ${entry} ${name} ${number}`;
  }

  #open(words: readonly string[]): void {
    const outer = this.#blocks.at(-1);
    if (words[0] === 'oneof' && outer) {
      this.#blocks.push(outer);
      return;
    }
    const ownName = words.at(words.includes('=') ? -3 : -1);
    const name = outer ? `${outer.name}.${ownName}` : `${ownName}`;
    if (name.length > MAX_NAME_LENGTH) {
      throw this.#error(`a type's name is longer than ${MAX_NAME_LENGTH} characters`);
    }
    this.#blocks.push({ name, isEnum: words.at(-2) === 'enum', members: 0 });
  }

  #countMember(): void {
    const block = this.#blocks.at(-1);
    if (block === undefined || block.isEnum) return;
    this.#budget.pairs += block.members++;
    if (this.#budget.pairs <= MAX_PAIRS) return;
    const limit = `${MAX_FIELDS} in one message, and fewer if several are that wide`;
    throw this.#error(`${block.name} has too many fields: the limit is ${limit}`);
  }

  #take(): string {
    if (!this.#token) throw this.#error('the text ends inside a statement');
    const { text } = this.#token;
    this.#token = this.#tokens.next().value;
    return text;
  }

  /** Stops before the first of the `ends` that is not in brackets. */
  #takeUntil(...ends: string[]): string[] {
    const words: string[] = [];
    const closers: string[] = [];
    while (closers.length > 0 || !ends.includes(this.#token?.text ?? '')) {
      const word = this.#take();
      if (CLOSERS.has(word)) closers.push(CLOSERS.get(word)!);
      else if (word === closers.at(-1)) closers.pop();
      words.push(word);
    }
    return words;
  }

  #error(cause: string): SchemaError {
    return new SchemaError(`${cause} (line ${this.#line})`);
  }
}

export function simplify(text: string, budget: Budget): Simplified {
  return new Simplifier(text, budget).run();
}
