import type { ValueType } from '../cel/expr.ts';
import { parseDecimal } from '../cel/functions/decimals.ts';
import { parseTimestamp } from '../cel/time.ts';
import { decodeValue } from '../json/decode-value.ts';
import { END, FLAGS, KIND, Kind, REPEATED, SLOT_WORDS, START } from '../json/spans.ts';
import type { Spans } from '../json/spans.ts';
import { decodeInt, decodeString } from '../json/tokens.ts';

const KIND_NAMES = [
  'absent',
  'null',
  'a bool',
  'a bool',
  'a number',
  'a string',
  'a list',
  'a map',
];

/** Reads the fields of the record that a scanner saw last. */
export class ScannedRecord {
  readonly #spans: Spans;

  constructor(spans: Spans) {
    this.#spans = spans;
  }

  #word(slot: number, word: number): number {
    return this.#spans.slots[slot * SLOT_WORDS + word]!;
  }

  kind(slot: number): number {
    return this.#word(slot, KIND);
  }

  describeKind(slot: number): string {
    return KIND_NAMES[this.kind(slot)]!;
  }

  has(slot: number): boolean {
    return this.kind(slot) > Kind.Null;
  }

  isRepeated(slot: number): boolean {
    return (this.#word(slot, FLAGS) & REPEATED) !== 0;
  }

  /** The JSON text, as written. */
  text(slot: number): string {
    return this.#spans.bytes.toString('utf8', this.#word(slot, START), this.#word(slot, END));
  }

  string(slot: number): string {
    return decodeString(this.#spans.bytes, this.#word(slot, START), this.#word(slot, END));
  }

  /** Decodes only where the kind alone does not decide. */
  is(slot: number, type: ValueType): boolean {
    const kind = this.kind(slot);
    switch (type) {
      case 'string':
        return kind === Kind.String;
      case 'double':
      case 'decimal':
        return kind === Kind.Number;
      case 'bool':
        return kind === Kind.True || kind === Kind.False;
      case 'list':
        return kind === Kind.List;
      case 'map':
        return kind === Kind.Map;
      case 'int':
      case 'timestamp':
        return this.value(slot, type) !== undefined;
    }
  }

  /** The value for CEL. Nothing if it is absent, null or not of the declared type. */
  value(slot: number, type: ValueType | undefined): unknown {
    const kind = this.kind(slot);
    if (type === 'int') return kind === Kind.Number ? decodeInt(this.text(slot)) : undefined;
    if (type === 'timestamp') {
      return kind === Kind.String ? parseTimestamp(this.string(slot)) : undefined;
    }
    if (type === undefined ? !this.has(slot) : !this.is(slot, type)) return undefined;
    if (type === 'double') return Number(this.text(slot));
    if (type === 'decimal') return parseDecimal(this.text(slot));
    return decodeValue(this.#spans.bytes, this.#word(slot, START), this.#word(slot, END));
  }

  /** A non-empty string or a number, as text. A key given twice names nobody. */
  owner(slot: number): string | undefined {
    if (this.isRepeated(slot)) return undefined;
    if (this.kind(slot) === Kind.String) return this.string(slot).toWellFormed() || undefined;
    if (this.kind(slot) !== Kind.Number) return undefined;
    return String(decodeInt(this.text(slot)) ?? this.text(slot));
  }
}
