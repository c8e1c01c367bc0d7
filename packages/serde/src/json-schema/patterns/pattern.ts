/** The patterns of a schema. None runs on JavaScript's own RegExp, which cannot be stopped. */
import type { AST } from '@eslint-community/regexpp';
import { RE2JS } from 're2js';
import { SchemaError } from '../../schema.ts';
import { charge, chargeSpare } from '../budget.ts';
import { loadRegexpp } from '../load-libraries.cjs';
import { Backtracker } from './backtracker.ts';
import { toRe2 } from './to-re2.ts';

const MAX_PATTERN_LENGTH = 4096;
/** For all patterns of a schema together, since compiling them takes time. */
const MAX_TOTAL_LENGTH = 32_768;
const MAX_TOTAL_INSTRUCTIONS = 50_000;

/** RE2 is charged for its worst case, in which every instruction runs for every character. */
const STEPS_PER_UNIT = 2;
/** A rule charges for that worst case too, and a larger pattern could use up its budget. */
const MAX_INSTRUCTIONS_IN_RULE = 1000;

/** Escapes such as `\A` and `\p`, which lenient ECMA-262 would read as plain letters. */
const FOREIGN_ESCAPE = /^\\[^\dbBcdDfknrsStuvwWx]/;

export interface Pattern {
  /** The same pattern in RE2's syntax, for a rule. Undefined if RE2 lacks it, or it is very large. */
  readonly re2: string | undefined;
  /** Whether the pattern matches anywhere in the text. It charges the budget. */
  test(text: string): boolean;
}

/** Java and Python let a pattern escape any sign, as in `\_`. Strict ECMA-262 wants `\x5f`. */
function withPlainEscapes(source: string): string {
  return source.replace(/\\([^])/gu, (escape, character: string) => {
    if (/[A-Za-z\d]/.test(character)) return escape;
    return character > '~' ? character : `\\x${Buffer.from(character).toString('hex')}`;
  });
}

function parse(source: string, unicode: boolean): AST.Pattern | Error {
  const { RegExpParser } = loadRegexpp();
  try {
    return new RegExpParser({ ecmaVersion: 2024 }).parsePattern(source, 0, undefined, { unicode });
  } catch (error) {
    return error as Error;
  }
}

/** What compiling a pattern that we cannot parse may cost, in instructions. */
function worstSize(re2: string): number {
  const counts = re2.match(/\d+(?=,?\})/g) ?? [];
  // Under `(?i)`, RE2 visits each character of a class.
  const wideClasses = re2.match(/\\[pP]|-\\x\{|-[^\0-\u04ff]/g) ?? [];
  const repeats = counts.reduce((sum, count) => sum + Number(count), 0);
  return re2.length + repeats + wideClasses.length * 1000;
}

export class Patterns {
  readonly #bySource = new Map<string, Pattern>();
  #totalLength = 0;
  #instructionsLeft = MAX_TOTAL_INSTRUCTIONS;

  /** Throws a SchemaError, whose message is to follow the pattern's place. */
  compile(source: string): Pattern {
    if (source.length > MAX_PATTERN_LENGTH) {
      throw new SchemaError(`has more than ${MAX_PATTERN_LENGTH} characters`);
    }
    let pattern = this.#bySource.get(source);
    if (pattern === undefined) this.#bySource.set(source, (pattern = this.#compileNew(source)));
    return pattern;
  }

  #compileNew(source: string): Pattern {
    this.#totalLength += source.length;
    if (this.#totalLength > MAX_TOTAL_LENGTH) {
      throw new SchemaError(`brings the schema's patterns past ${MAX_TOTAL_LENGTH} characters`);
    }
    const plain = withPlainEscapes(source);
    const strict = parse(plain, true);
    if (!(strict instanceof Error)) return this.#fromEcma(strict, true);

    const isForeign = plain.match(/\\./g)?.some((escape) => FOREIGN_ESCAPE.test(escape));
    const lenient = isForeign ? strict : parse(plain, false);
    if (!(lenient instanceof Error)) return this.#fromEcma(lenient, false);

    // RE2 shares much of what Java and Python add, such as `(?i)`, `\A` and `(?P<name>`.
    const re2 = source.replace(/\\./g, (escape) => (escape === '\\Z' ? '\\z' : escape));
    const size = worstSize(re2);
    if (size > this.#instructionsLeft)
      throw new SchemaError('is not ECMA-262, and is too large for RE2');
    const regex = this.#compileRe2(re2, size);
    if (regex) return { re2: forRule(regex), test: (text) => testOnRe2(regex, text) };
    throw new SchemaError(`is not a regular expression: ${strict.message.split(': ').at(-1)}`);
  }

  #fromEcma(tree: AST.Pattern, isUnicode: boolean): Pattern {
    const backtracker = new Backtracker(tree, isUnicode);
    const translated = toRe2(tree);
    const regex = translated && this.#compileRe2(translated.text, translated.size);
    if (!regex) return { re2: undefined, test: (text) => backtracker.test(text) };
    // The backtracker pays only for its real steps. So RE2's worst case, which is huge for a pattern
    // such as `^.{0,1000}$`, never puts a good record over its budget.
    const test = (text: string): boolean =>
      chargeSpare(unitsOnRe2(regex, text)) ? regex.test(text) : backtracker.test(text);
    return { re2: forRule(regex), test };
  }

  #compileRe2(text: string, expectedSize: number): RE2JS | undefined {
    if (expectedSize > this.#instructionsLeft) return undefined;
    try {
      const regex = RE2JS.compile(text);
      this.#instructionsLeft -= Math.max(expectedSize, regex.programSize());
      return regex;
    } catch {
      // RE2 refuses some legal patterns, such as a count above 1,000.
      return undefined;
    }
  }
}

function forRule(regex: RE2JS): string | undefined {
  return regex.programSize() <= MAX_INSTRUCTIONS_IN_RULE ? regex.pattern() : undefined;
}

function unitsOnRe2(regex: RE2JS, text: string): number {
  return 8 + text.length * (1 + regex.programSize() / STEPS_PER_UNIT);
}

function testOnRe2(regex: RE2JS, text: string): boolean {
  const units = unitsOnRe2(regex, text);
  if (!chargeSpare(units)) charge(units);
  return regex.test(text);
}
