/**
 * Prepares `.proto` text for protobufjs, and keeps every statement on its line.
 * - It drops what has no bearing on a record's bytes: services, extensions, reserved numbers and
 *   most options. protobufjs takes quadratic time on each of those, and refuses some valid ones.
 * - It spells out the type of a group and of a map's entry, as protoc does. Message indexes count
 *   them, and protobufjs forgets where a map was.
 * - It turns a oneof into an option on each of its members, so that one of them can be a group.
 */
import { SchemaError } from '../schema.ts';
import type { Budget } from './budget.ts';

/** A comment, a string, a word, a sign or a line's end. */
const TOKEN =
  /\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w.+-]+|\S|\n/g;
const FEATURE = /\b(field_presence|enum_type|utf8_validation|message_encoding) [=:] ([A-Z_]+)/g;
const MAP_FIELD = /^map < (\w+) , ([\w. ]+) > (\w+) (=.*)/;
const GROUP_FIELD = /^(\w+ )?group (\w+) (= \w+)$/;
const SYNTAX = /^(?:syntax = ["'](proto[23])|edition = ["'](\d+))["']$/;
const CLOSERS = new Map([
  ['{', '}'],
  ['[', ']'],
]);

const MAX_STATEMENT_LENGTH = 1000;

interface Token {
  readonly text: string;
  readonly line: number;
}

/** A message or an enum whose closing brace is still to come. */
interface Block {
  readonly name: string;
  readonly isEnum: boolean;
  members: number;
  /** The oneof that is open in the message. */
  oneof?: string;
}

export interface Simplified {
  readonly text: string;
  /** `proto2`, `proto3` or an edition. */
  readonly syntax: string;
}

function* tokensOf(text: string): Generator<Token, void> {
  let line = 1;
  for (const [match] of text.matchAll(TOKEN)) {
    if (match === '"' || match === "'") throw new SchemaError(`a string has no end (line ${line})`);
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
  if (name === 'allow_alias' || name === 'map_entry') return [`${name} = ${value === 'true'}`];
  if (name !== 'features' && !name.startsWith('features.')) return [];
  const features = words.join(' ').matchAll(FEATURE);
  return Array.from(features, ([, feature, choice]) => `${feature} = ${choice}`);
}

function inBrackets(options: readonly string[]): string {
  return options.length === 0 ? '' : ` [${options.join(', ')}]`;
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
    if (first === '}') return this.#close();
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
    const text = words.join(' ');
    if (words.includes('__proto__')) throw this.#error('the name __proto__ is not supported');
    if (text.length > MAX_STATEMENT_LENGTH) {
      throw this.#error(`a statement is longer than ${MAX_STATEMENT_LENGTH} characters`);
    }
    if (this.#blocks.length === 0 && words[1] === '=') this.#syntax = this.#syntaxOf(text);
    const options = this.#inlineOptions();
    const end = this.#take();
    if (words.includes('=')) this.#countMember();
    if (end === ';') return this.#spellOutMap(text, options) ?? this.#member(text, options);
    if (end !== '{') throw this.#error('a semicolon is missing');
    if (words.includes('=')) return this.#spellOutGroup(text);
    if (words[0] === 'oneof') return this.#openOneof(words);
    this.#open(words.at(-2), words.at(-1)!);
    return `${text} {`;
  }

  #member(text: string, options: readonly string[]): string {
    const oneof = this.#blocks.at(-1)?.oneof;
    if (oneof === undefined) return `${text}${inBrackets(options)};`;
    return `${this.#label()} ${text}${inBrackets([...options, `oneof = "${oneof}"`])};`;
  }

  /** Only proto2 needs a label on a single field. */
  #label(): string {
    return this.#syntax === 'proto2' ? 'optional' : '';
  }

  #syntaxOf(statement: string): string {
    const [, syntax, edition] = SYNTAX.exec(statement) ?? [];
    const found = syntax ?? edition;
    if (found === undefined) throw this.#error('the syntax must be proto2, proto3 or an edition');
    return found;
  }

  #inlineOptions(): string[] {
    if (this.#token?.text !== '[') return [];
    const options: string[][] = [];
    while (this.#take() !== ']') options.push(simplifyOption(this.#takeUntil(',', ']')));
    return options.flat();
  }

  #spellOutMap(field: string, options: readonly string[]): string | undefined {
    const [, key, value, name, number] = MAP_FIELD.exec(field) ?? [];
    if (name === undefined) return undefined;
    const label = this.#label();
    const listed = inBrackets(options);
    const fields = `${label} ${key} key = 1${listed}; ${label} ${value} value = 2${listed};`;
    const entry = entryName(name);
    this.#budget.addType(entry);
    const message = `message ${entry} { option implied = true; ${fields} }`;
    return `${message} repeated ${entry} ${name} ${number};`;
  }

  #spellOutGroup(field: string): string {
    const [, label = '', name, number] = GROUP_FIELD.exec(field) ?? [];
    if (name === undefined) throw this.#error('only a group may have both a number and braces');
    const text = `${label}${name} ${name.toLowerCase()} ${number}`;
    const member = this.#member(text, ['message_encoding = DELIMITED']);
    this.#open('message', name);
    return `${member} message ${name} {`;
  }

  #openOneof(words: readonly string[]): string {
    const block = this.#blocks.at(-1);
    if (
      !block ||
      block.isEnum ||
      block.oneof !== undefined ||
      !/^oneof \w+$/.test(words.join(' '))
    ) {
      throw this.#error('a oneof must have a name, and be directly inside a message');
    }
    block.oneof = words[1];
    return '';
  }

  #close(): string {
    const block = this.#blocks.at(-1);
    if (block?.oneof === undefined) {
      this.#blocks.pop();
      return '}';
    }
    block.oneof = undefined;
    return '';
  }

  #open(keyword: string | undefined, ownName: string): void {
    const outer = this.#blocks.at(-1);
    const name = outer ? `${outer.name}.${ownName}` : ownName;
    this.#budget.addType(name);
    this.#blocks.push({ name, isEnum: keyword === 'enum', members: 0 });
  }

  #countMember(): void {
    const block = this.#blocks.at(-1);
    if (block && !block.isEnum) this.#budget.addField(block.name, block.members++);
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
