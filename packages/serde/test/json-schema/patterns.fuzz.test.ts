/** Both engines match as JavaScript's own RegExp does, and no pattern makes either one throw. */
import * as fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { SchemaError } from '../../src/index.ts';
import { OverBudget, startBudget } from '../../src/json-schema/budget.ts';
import { Patterns } from '../../src/json-schema/patterns/pattern.ts';
import { listOf } from './checking.ts';

const ATOMS = String.raw`a b . \d \w \W \s \S [ab] [^a] [\s1] [^\S] [] [^] \u00e9 \u{1F600} \p{L} \P{Ll} \. [\-a]`;

function patterns(depth, hasLookaround) {
  const atom = fc.constantFrom(...ATOMS.split(' '));
  const repeat = fc.constantFrom('', '', '*', '+', '?', '*?', '{2}', '{0,02}', '{1,}?');
  const parts = [fc.tuple(atom, repeat), fc.constantFrom(['^'], ['$'], ['\\b'])];
  if (depth > 0) {
    const inner = patterns(depth - 1, hasLookaround);
    parts.push(fc.tuple(fc.constantFrom('(', '(?:'), inner, fc.constant(')'), repeat));
    const look = fc.constantFrom('(?=', '(?!', '(?<=', '(?<!');
    if (hasLookaround)
      parts.push(fc.tuple(look, inner, fc.constant(')')), fc.constantFrom(['\\1'], ['\\2']));
  }
  const sequence = fc.array(fc.oneof(...parts), { minLength: 1, maxLength: 3 });
  return fc
    .array(sequence, { minLength: 1, maxLength: 2 })
    .map((choices) => choices.map((choice) => choice.flat().join('')).join('|'));
}

const unit = fc.constantFrom(...'aaabA1 .-é\n\r\v\u00a0\u2028\ufeff'.split(''), '😀');
const TEXTS = await fc.sample(fc.string({ unit, maxLength: 5 }), { numRuns: 40 });

function compile(source) {
  startBudget(1e9);
  return new Patterns().compile(source);
}

/** V8 also tries to match between the halves of a pair, so its search is spelled out. */
function expectSameMatches(regex, source, flags = '', texts = TEXTS) {
  const oracle = new RegExp(`^[^]*?(?:${source})`, `u${flags}`);
  expect(texts.filter((text) => regex.test(text) !== oracle.test(text))).toEqual([]);
}

/** RegExp has no budget, and would take hours on the rare pattern that uses this one up. */
function endsSoon(pattern) {
  startBudget(1e8);
  try {
    for (const text of TEXTS) pattern.test(text);
    return true;
  } catch (error) {
    if (error instanceof OverBudget) return false;
    throw error;
  }
}

test('a pattern with lookarounds and backreferences matches as RegExp does', async () => {
  const wrapping = fc.constantFrom(
    (body) => `^(a?)(?:${body})(b*)$`,
    (body) => `${body}(.?)()`,
  );
  await fc.assert(
    fc.property(patterns(2, true), wrapping, (body, wrap) => {
      fc.pre(endsSoon(compile(wrap(body))));
      expectSameMatches(compile(wrap(body)), wrap(body));
    }),
  );
});

test('any other pattern matches as RegExp does, and so does its spelling for RE2', async () => {
  await fc.assert(
    fc.property(
      patterns(1, false),
      fc.boolean(),
      fc.constantFrom('', 's'),
      (body, isWhole, flags) => {
        const source = isWhole ? `^(?:${body})$` : body;
        const pattern = compile(flags ? `(?${flags})${source}` : source);
        expectSameMatches(pattern, source, flags);
        expectSameMatches(RE2JS.compile(pattern.re2), source, flags);
      },
    ),
  );
});

test.each(['\\s', '\\S', '[\\S]', '.'])('%s has the same members on RE2', (source) => {
  const characters = listOf(0x3100, (code) => String.fromCharCode(code));
  expectSameMatches(RE2JS.compile(compile(source).re2), source, '', characters);
});

test('any text is either refused as a pattern, or runs on both engines', async () => {
  const pieces = String.raw`a é 😀 . ^ $ | * + ? - ( ) ( ) [ ] [^ { } {0} {2,} {999} (?i) (?: (?<= (?P<n> \ \1 \k<n> \c \0 \B \A \z \_ \S \p{Lu} \ud800`;
  const sources = fc.string({ unit: fc.constantFrom(...pieces.split(' ')), maxLength: 8 });
  await fc.assert(
    fc.property(sources, fc.string({ unit }), (source, text) => {
      try {
        const pattern = compile(source);
        startBudget(1e6);
        pattern.test(text);
        if (pattern.re2 !== undefined) RE2JS.compile(pattern.re2).matcher(text).find();
      } catch (error) {
        expect(error).toBeInstanceOf(error instanceof OverBudget ? OverBudget : SchemaError);
      }
    }),
  );
});
