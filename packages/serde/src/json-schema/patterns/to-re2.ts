/** Spells an ECMA-262 pattern in RE2's syntax, with the same meaning. */
import type { AST } from '@eslint-community/regexpp';

export interface Re2Pattern {
  readonly text: string;
  /** About how many instructions it compiles to. RE2 writes out a counted repeat in full. */
  readonly size: number;
}

class NotInRe2 extends Error {}

const EVERYTHING = String.raw`\x00-\x{10ffff}`;
const ANY_BUT_LINE_END = String.raw`[^\n\r\x{2028}\x{2029}]`;
/** RE2's own `\s` knows only ASCII. */
const SPACE = String.raw`\t-\r\p{Z}\x{feff}`;
const NOT_SPACE =
  String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}` +
  String.raw`\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;

function character({ value, parent }: AST.Character): string {
  if (value < 0x20 || value > 0x7e) return `\\x{${value.toString(16)}}`;
  const isInClass = parent.type === 'CharacterClass' || parent.type === 'CharacterClassRange';
  const special = isInClass ? /[\\^[\]-]/ : /[\\^$.|?*+()[\]{}]/;
  return String.fromCodePoint(value).replace(special, '\\$&');
}

/** A part of a character class, without the brackets. */
function classPart(node: AST.CharacterClassElement): string {
  if (node.type === 'Character') return character(node);
  if (node.type === 'CharacterClassRange') return `${character(node.min)}-${character(node.max)}`;
  if (node.type !== 'CharacterSet') throw new NotInRe2();
  if (node.kind === 'space') return node.negate ? NOT_SPACE : SPACE;
  if (node.kind !== 'property') return node.raw;
  // RE2 has the short names of categories, but its `C` leaves out unassigned characters.
  const isCategory = ['General_Category', 'gc'].includes(node.key);
  if (!isCategory || !/^[LMNPSZ][a-z]?$/.test(node.value!)) throw new NotInRe2();
  return `\\${node.negate ? 'P' : 'p'}{${node.value}}`;
}

function join(parts: Re2Pattern[], separator: string): Re2Pattern {
  const size = parts.reduce((sum, part) => sum + part.size, 1);
  return { text: parts.map(({ text }) => text).join(separator), size };
}

function choice(alternatives: AST.Alternative[]): Re2Pattern {
  const sequences = alternatives.map(({ elements }) => join(elements.map(element), ''));
  return join(sequences, '|');
}

function repeat({ element: repeated, min, max, raw }: AST.Quantifier): Re2Pattern {
  const { text, size } = element(repeated);
  // RE2 would read a count with a leading zero as plain text.
  const operator = raw.slice(repeated.raw.length).replace(/\d+/g, (count) => `${Number(count)}`);
  const optional = max === Infinity ? 1 : max - min;
  return { text: text + operator, size: Math.max(size, size * min + (size + 1) * optional) };
}

function single(node: AST.Element): string {
  if (node.type === 'Character') return character(node);
  if (node.type === 'CharacterClass') {
    if (node.elements.length === 0) return node.negate ? `[${EVERYTHING}]` : `[^${EVERYTHING}]`;
    return `[${node.negate ? '^' : ''}${node.elements.map(classPart).join('')}]`;
  }
  if (node.type === 'CharacterSet') {
    if (node.kind === 'any') return ANY_BUT_LINE_END;
    return node.kind === 'space' ? `[${node.negate ? '^' : ''}${SPACE}]` : classPart(node);
  }
  if (node.type === 'Assertion' && !('alternatives' in node)) return node.raw;
  throw new NotInRe2();
}

function element(node: AST.Element): Re2Pattern {
  if (node.type === 'Quantifier') return repeat(node);
  if (node.type !== 'Group' && node.type !== 'CapturingGroup')
    return { text: single(node), size: 1 };
  const { text, size } = choice(node.alternatives);
  return { text: `(?:${text})`, size };
}

/** Returns undefined for a pattern that RE2 cannot express, such as one with a lookahead. */
export function toRe2(pattern: AST.Pattern, flags: string): Re2Pattern | undefined {
  try {
    const { text, size } = choice(pattern.alternatives);
    const translated = flags.includes('s') ? text.replaceAll(ANY_BUT_LINE_END, '(?s:.)') : text;
    if (!flags.includes('i')) return { text: translated, size };
    // Under `(?i)`, compiling visits each character of a range.
    return /-\\x\{\w{4}/.test(text) ? undefined : { text: `(?i)${translated}`, size };
  } catch (error) {
    if (error instanceof NotInRe2) return undefined;
    throw error;
  }
}
