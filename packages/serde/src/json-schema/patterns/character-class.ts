/** A part of a pattern that matches one character, so that JavaScript's own RegExp is safe for it. */
import type { AST } from '@eslint-community/regexpp';
import { charge } from '../budget.ts';

/** A lookbehind reads backwards. */
export type Direction = 1 | -1;

const ASCII_COUNT = 128;

export class CharacterClass {
  readonly #regex: RegExp;
  /** Most text is ASCII, and a table is quicker than a RegExp. */
  readonly #ascii = new Uint8Array(ASCII_COUNT);

  constructor(source: string, flags: string) {
    // A Unicode property has hundreds of ranges to compile.
    const properties = source.match(/\\p/gi) ?? [];
    charge(4000 + 100_000 * properties.length);
    this.#regex = new RegExp(source, flags);
    for (let code = 0; code < ASCII_COUNT; code++) {
      this.#ascii[code] = Number(this.#regex.test(String.fromCharCode(code)));
    }
  }

  has(code: number): boolean {
    if (code < ASCII_COUNT) return this.#ascii[code] === 1;
    charge(8);
    return this.#regex.test(String.fromCodePoint(code));
  }
}

/** The patterns of a schema use the same few classes many times. */
export class CharacterClasses {
  readonly #known = new Map<string, CharacterClass>();

  of(node: AST.Element, flags: string): CharacterClass {
    // Alone, a character's own spelling may mean something else, as with `\1`.
    const source = node.type === 'Character' ? escape(node.value) : node.raw;
    const key = `${flags}/${source}`;
    if (!this.#known.has(key)) this.#known.set(key, new CharacterClass(source, flags));
    return this.#known.get(key)!;
  }
}

function escape(code: number): string {
  const hex = code.toString(16).padStart(4, '0');
  return code > 0xffff ? `\\u{${hex}}` : `\\u${hex}`;
}
