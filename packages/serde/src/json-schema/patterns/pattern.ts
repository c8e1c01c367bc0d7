/**
 * The patterns of a schema. None runs on JavaScript's own RegExp, which cannot be stopped. The
 * backtracker goes first, since it pays only for its real steps. Where it takes many, RE2 gives the
 * answer in linear time, but has to be paid for its worst case.
 */
import type { AST } from '@eslint-community/regexpp';
import { RE2JS } from 're2js';
import { SchemaError } from '../../schema.ts';
import { charge, OverBudget } from '../budget.ts';
import { loadRegexpp } from '../load-libraries.cjs';
import { Backtracker } from './backtracker.ts';
import { CharacterClasses } from './character-class.ts';
import { toRe2, type Re2Pattern } from './to-re2.ts';

const MAX_PATTERN_LENGTH = 4096;
/** Priced for the memory that a pattern keeps. */
const UNITS_TO_READ_A_CHARACTER = 400;
/** For all patterns of a schema together. Those that come after have only the backtracker. */
const MAX_RE2_INSTRUCTIONS = 10_000;
/** A larger pattern could use up a rule's budget, and RE2 refuses a count above this. */
const MAX_INSTRUCTIONS_OF_ONE = 1000;
const UNITS_PER_RE2_MATCH = 2000;
/** In RE2's worst case, every instruction runs for every character. */
const UNITS_PER_RE2_STEP = 3;

/** Escapes such as `\Q` and `\p`, which lenient ECMA-262 would read as plain letters. */
const FOREIGN_ESCAPE = /^\\[^\dbBcdDfknrsStuvwWx]/;
const RESPELLINGS: Record<string, string> = { '\\A': '^', '\\Z': '$', '\\z': '$', '(?P<': '(?<' };
/** Classes are among these, so that nothing inside one is respelled. */
const TOKENS = /\[(?:\\.|[^\]\\])*\]?|\\.|\(\?P</gs;
const LEADING_FLAGS = /^(\^?)\(\?(i|s|is|si)\)/;

export interface Pattern {
  /** The same pattern in RE2's syntax, for a rule. Undefined if RE2 lacks it, or it is very large. */
  readonly re2: string | undefined;
  /** Whether the pattern matches anywhere in the text. It charges the budget. */
  test(text: string): boolean;
}

/** Respells what Java and Python add to ECMA-262: `(?i)`, `(?P<name>`, `\A`, and escapes like `\_`. */
function toEcma(source: string): { text: string; flags: string } {
  const flags = LEADING_FLAGS.exec(source)?.[2] ?? '';
  const text = source
    .replace(LEADING_FLAGS, '$1')
    .replace(TOKENS, (token) => RESPELLINGS[token] ?? token)
    .replace(/\\([^A-Za-z\d])/gu, (_, escaped: string) => {
      return escaped > '~' ? escaped : `\\x${Buffer.from(escaped).toString('hex')}`;
    });
  return { text, flags };
}

function parseAs(text: string, unicode: boolean): AST.Pattern | Error {
  const { RegExpParser } = loadRegexpp();
  try {
    return new RegExpParser({ ecmaVersion: 2024 }).parsePattern(text, 0, undefined, { unicode });
  } catch (error) {
    return error as Error;
  }
}

function parse(source: string): { tree: AST.Pattern; flags: string } {
  const { text, flags } = toEcma(source);
  const strict = parseAs(text, true);
  if (!(strict instanceof Error)) return { tree: strict, flags: `${flags}u` };
  const isForeign = text.match(/\\./g)?.some((escape) => FOREIGN_ESCAPE.test(escape));
  const lenient = isForeign ? strict : parseAs(text, false);
  if (!(lenient instanceof Error)) return { tree: lenient, flags };
  throw new SchemaError(`is not a regular expression: ${strict.message.split(': ').at(-1)}`);
}

function backtrackerAlone(backtracker: Backtracker): Pattern['test'] {
  return (text) => {
    const isMatch = backtracker.test(text, Infinity);
    if (isMatch === undefined) throw new OverBudget();
    return isMatch;
  };
}

function backtrackerThenRe2(backtracker: Backtracker, re2: Re2Pattern): Pattern['test'] {
  let regex: RE2JS | undefined;
  return (text) => {
    const unitsOnRe2 = UNITS_PER_RE2_MATCH + UNITS_PER_RE2_STEP * re2.size * text.length;
    const isMatch = backtracker.test(text, unitsOnRe2 / 2);
    if (isMatch !== undefined) return isMatch;
    charge(unitsOnRe2);
    regex ??= RE2JS.compile(re2.text);
    // Unlike `test`, this builds no automaton, which could keep 8 MB for each pattern.
    return regex.matcher(text).find();
  };
}

export class Patterns {
  readonly #bySource = new Map<string, Pattern>();
  readonly #classes = new CharacterClasses();
  #instructionsLeft = MAX_RE2_INSTRUCTIONS;

  /** Throws a SchemaError, whose message is to follow the pattern's place. */
  compile(source: string): Pattern {
    if (source.length > MAX_PATTERN_LENGTH) {
      throw new SchemaError(`has more than ${MAX_PATTERN_LENGTH} characters`);
    }
    if (!this.#bySource.has(source)) this.#bySource.set(source, this.#compileNew(source));
    return this.#bySource.get(source)!;
  }

  #compileNew(source: string): Pattern {
    charge(UNITS_TO_READ_A_CHARACTER * (5 + source.length));
    const { tree, flags } = parse(source);
    const backtracker = new Backtracker(tree, flags, this.#classes);
    const re2 = toRe2(tree, flags);
    if (re2 === undefined || re2.size > MAX_INSTRUCTIONS_OF_ONE) {
      return { re2: undefined, test: backtrackerAlone(backtracker) };
    }
    // A Unicode category has hundreds of ranges for RE2 to sort and to keep.
    const hasCategory = /\\p\{[^Z]/i.test(re2.text);
    this.#instructionsLeft -= re2.size * (hasCategory ? 20 : 1);
    if (this.#instructionsLeft < 0) return { re2: re2.text, test: backtrackerAlone(backtracker) };
    return { re2: re2.text, test: backtrackerThenRe2(backtracker, re2) };
  }
}
