/**
 * The reference scanner: checks all of RFC 8259's syntax and notes where the wanted fields are.
 * JSON.parse would round large integers, hide repeated keys and repair bad UTF-8.
 *
 * Each method takes the position of a token and returns the position after it, or FAILED.
 */
import { isUtf8 } from 'node:buffer';
import type { FieldNode, FieldTree } from '../field-tree.ts';
import { END, FLAGS, KIND, Kind, SLOT_WORDS, SlotFlag, START } from '../slots.ts';
import { Char, decodeString, isDigit, isSpace } from './tokens.ts';

const FAILED = -1;
const MAX_JSON_DEPTH = 1000;
const ESCAPES = new Set(Buffer.from('"\\/bfnrt'));
const HEX_DIGITS = new Set(Buffer.from('0123456789abcdefABCDEF'));

/** A scanner's result: where each field is in `bytes`. A string's span includes its quotes. */
export interface ScanResult {
  readonly bytes: Buffer;
  readonly slots: Int32Array;
}

const NO_BYTES = Buffer.alloc(0);

export class Scanner implements ScanResult {
  bytes: Buffer = NO_BYTES;
  readonly slots: Int32Array;
  readonly #root: FieldNode;
  #start = 0;
  #end = 0;
  #syntaxError = '';
  /**
   * `#kind` describes the last value scanned, and `#escaped` says if the last string had an escape.
   */
  #kind: number = Kind.Absent;
  #escaped = false;

  constructor(tree: FieldTree) {
    this.#root = tree.nodes[0]!;
    this.slots = new Int32Array(tree.nodes.length * SLOT_WORDS);
  }

  /**
   * Scans the bytes into `slots`. Returns undefined if they are one valid JSON value, and otherwise
   * an error message that quotes none of them.
   */
  scan(bytes: Buffer, start: number, end: number): string | undefined {
    this.bytes = bytes;
    this.#start = start;
    this.#end = end;
    this.slots.fill(0);
    if (start === end) return 'the value is empty';
    if (this.#startsWithByteOrderMark()) return 'the value starts with a byte order mark';
    if (!isUtf8(bytes.subarray(start, end))) return 'the value holds invalid UTF-8';
    const after = this.#value(this.#skipSpace(start), this.#root, 0);
    if (after === FAILED) return this.#syntaxError;
    const rest = this.#skipSpace(after);
    return rest < end ? `trailing bytes after the JSON value, at byte ${rest - start}` : undefined;
  }

  /** Scans each item of a list into `slots` in turn. The list must have been scanned before. */
  *scanItems(bytes: Buffer, start: number, end: number): Generator<void> {
    this.bytes = bytes;
    this.#end = end;
    let position = this.#skipSpace(start + 1);
    while (position < end - 1) {
      this.slots.fill(0);
      position = this.#nextToken(this.#value(position, this.#root, 0));
      yield;
    }
  }

  /** Gives the keys of an object, which must have been scanned before. */
  *scanKeys(bytes: Buffer, start: number, end: number): Generator<string> {
    this.bytes = bytes;
    this.#end = end;
    let position = this.#skipSpace(start + 1);
    while (position < end - 1) {
      const keyEnd = this.#string(position);
      yield decodeString(bytes, position, keyEnd);
      position = this.#nextToken(this.#value(this.#nextToken(keyEnd), undefined, 0));
    }
  }

  /** Passes over one comma, colon or closing bracket, and the white space around it. */
  #nextToken(position: number): number {
    return this.#skipSpace(this.#skipSpace(position) + 1);
  }

  #startsWithByteOrderMark(): boolean {
    const pair = (this.#at(this.#start) << 8) | this.#at(this.#start + 1);
    return (
      pair === 0xfffe || pair === 0xfeff || (pair === 0xefbb && this.#at(this.#start + 2) === 0xbf)
    );
  }

  #at(position: number): number {
    return position < this.#end ? this.bytes[position]! : -1;
  }

  #skipSpace(position: number): number {
    while (isSpace(this.#at(position))) position++;
    return position;
  }

  #expected(what: string, position: number): number {
    const place = position < this.#end ? `at byte ${position - this.#start}` : 'at the end';
    this.#syntaxError = `JSON syntax error ${place}: expected ${what}`;
    return FAILED;
  }

  #value(start: number, node: FieldNode | undefined, depth: number): number {
    if (node === undefined) return this.#anyValue(start, node, depth);
    const slot = node.slot * SLOT_WORDS;
    if (this.slots[slot + KIND] !== Kind.Absent) {
      this.slots[slot + FLAGS] = SlotFlag.Repeated;
      this.slots.fill(0, slot + SLOT_WORDS, (node.lastDescendant + 1) * SLOT_WORDS);
    }
    const end = this.#anyValue(start, node, depth);
    this.slots[slot + KIND] = this.#kind;
    this.slots[slot + START] = start;
    this.slots[slot + END] = end;
    return end;
  }

  #anyValue(start: number, node: FieldNode | undefined, depth: number): number {
    switch (this.#at(start)) {
      case Char.Quote:
        return this.#string(start);
      case Char.OpenBrace:
        return this.#container(start, Char.CloseBrace, node, depth + 1);
      case Char.OpenBracket:
        return this.#container(start, Char.CloseBracket, undefined, depth + 1);
      case Char.T:
        return this.#word(start, 'true', Kind.True);
      case Char.F:
        return this.#word(start, 'false', Kind.False);
      case Char.N:
        return this.#word(start, 'null', Kind.Null);
      default:
        return this.#number(start);
    }
  }

  #container(start: number, close: number, node: FieldNode | undefined, depth: number): number {
    if (depth > MAX_JSON_DEPTH) {
      this.#syntaxError = `the JSON is nested deeper than ${MAX_JSON_DEPTH} levels`;
      return FAILED;
    }
    const isObject = close === Char.CloseBrace;
    let position = this.#skipSpace(start + 1);
    let more = this.#at(position) !== close;
    while (more) {
      position = isObject
        ? this.#member(position, node, depth)
        : this.#value(position, node, depth);
      if (position === FAILED) return FAILED;
      position = this.#skipSpace(position);
      more = this.#at(position) === Char.Comma;
      if (more) position = this.#skipSpace(position + 1);
    }
    if (this.#at(position) !== close) {
      return this.#expected(isObject ? '"," or "}"' : '"," or "]"', position);
    }
    this.#kind = isObject ? Kind.Map : Kind.List;
    return position + 1;
  }

  #member(start: number, parent: FieldNode | undefined, depth: number): number {
    if (this.#at(start) !== Char.Quote) return this.#expected('a key in double quotes', start);
    const end = this.#string(start);
    if (end === FAILED) return FAILED;
    const node = parent && this.#child(parent, start, end);
    const colon = this.#skipSpace(end);
    if (this.#at(colon) !== Char.Colon) return this.#expected('":"', colon);
    return this.#value(this.#skipSpace(colon + 1), node, depth);
  }

  #child(parent: FieldNode, start: number, end: number): FieldNode | undefined {
    if (this.#escaped) {
      const key = decodeString(this.bytes, start, end);
      return parent.children.find((child) => child.path.at(-1) === key);
    }
    for (const child of parent.children) {
      const { key } = child;
      if (key.length !== end - start - 2) continue;
      let same = 0;
      while (same < key.length && key[same] === this.bytes[start + 1 + same]) same++;
      if (same === key.length) return child;
    }
    return undefined;
  }

  #string(start: number): number {
    this.#kind = Kind.String;
    this.#escaped = false;
    let position = start + 1;
    while (position !== FAILED) {
      const byte = this.#at(position);
      if (byte === Char.Quote) return position + 1;
      if (byte < Char.Space) return this.#expected('a closing quote', position);
      position = byte === Char.Backslash ? this.#escape(position) : position + 1;
    }
    return FAILED;
  }

  #escape(start: number): number {
    this.#escaped = true;
    if (ESCAPES.has(this.#at(start + 1))) return start + 2;
    if (this.#at(start + 1) !== Char.U) return this.#expected('a valid escape', start);
    for (let position = start + 2; position < start + 6; position++) {
      if (!HEX_DIGITS.has(this.#at(position))) return this.#expected('a hex digit', position);
    }
    return start + 6;
  }

  #word(start: number, word: string, kind: number): number {
    for (let index = 1; index < word.length; index++) {
      if (this.#at(start + index) !== word.charCodeAt(index))
        return this.#expected('a value', start);
    }
    this.#kind = kind;
    return start + word.length;
  }

  #number(start: number): number {
    this.#kind = Kind.Number;
    let position = this.#at(start) === Char.Minus ? start + 1 : start;
    if (!isDigit(this.#at(position))) return this.#expected('a value', start);
    position = this.#at(position) === Char.Zero ? position + 1 : this.#digits(position);
    if (this.#at(position) === Char.Dot) position = this.#digits(position + 1);
    if (position === FAILED || (this.#at(position) | 0x20) !== Char.E) return position;
    const sign = this.#at(position + 1);
    return this.#digits(sign === Char.Plus || sign === Char.Minus ? position + 2 : position + 1);
  }

  #digits(start: number): number {
    let position = start;
    while (isDigit(this.#at(position))) position++;
    return position > start ? position : this.#expected('a digit', start);
  }
}
