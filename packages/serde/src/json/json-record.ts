import type { DecodedRecord } from '../decoder.ts';
import { ROOT_SLOT } from '../field-tree.ts';
import { END, FLAGS, KIND, Kind, SLOT_WORDS, SlotFlag, START } from '../slots.ts';
import { parseRfc3339 } from '../timestamps.ts';
import type { TypedValues, UntypedValue, ValueType } from '../values.ts';
import { decodeValue } from './decode-value.ts';
import { decodeInt, decodeString } from './tokens.ts';

/** A scanner's result: where each field is in `bytes`. A string's span includes its quotes. */
export interface ScanResult {
  readonly bytes: Buffer;
  readonly slots: Int32Array;
}

const KIND_NAMES: Record<number, string> = {
  [Kind.Absent]: 'absent',
  [Kind.Null]: 'null',
  [Kind.False]: 'a bool',
  [Kind.True]: 'a bool',
  [Kind.Number]: 'a number',
  [Kind.String]: 'a string',
  [Kind.List]: 'a list',
  [Kind.Map]: 'a map',
};

/** Reads the fields of the record that a scanner saw last. Each value is built only on demand. */
export class JsonRecord implements DecodedRecord {
  readonly #scan: ScanResult;

  constructor(scan: ScanResult) {
    this.#scan = scan;
  }

  has(slot: number): boolean {
    return this.#word(slot, KIND) > Kind.Null;
  }

  is(slot: number, type: ValueType): boolean {
    // Not every number is an int, nor every string a timestamp, so these two types must be parsed.
    if (type === 'int' || type === 'timestamp') return this.read(slot, type) !== undefined;
    return this.#hasKindFor(slot, type);
  }

  read<T extends ValueType>(slot: number, type: T): TypedValues[T] | undefined {
    if (!this.#hasKindFor(slot, type)) return undefined;
    return this.#parse(slot, type) as TypedValues[T] | undefined;
  }

  readUntyped(slot: number): UntypedValue {
    return decodeValue(this.#scan.bytes, this.#word(slot, START), this.#word(slot, END));
  }

  readWhole(): Map<string, UntypedValue> {
    return this.read(ROOT_SLOT, 'map')!;
  }

  isRepeated(slot: number): boolean {
    return (this.#word(slot, FLAGS) & SlotFlag.Repeated) !== 0;
  }

  describeMismatch(slot: number, type: ValueType): string {
    if (this.#hasKindFor(slot, type)) {
      if (type === 'int') return 'must be a whole number that fits int64';
      return 'must be a real RFC 3339 time, such as 2024-09-01T00:00:00Z';
    }
    const article = type === 'int' ? 'an' : 'a';
    return `must be ${article} ${type}, but is ${this.describeKind(slot)}`;
  }

  describeKind(slot: number): string {
    return KIND_NAMES[this.#word(slot, KIND)]!;
  }

  /** The JSON text, as the producer wrote it. */
  text(slot: number): string {
    return this.#scan.bytes.toString('utf8', this.#word(slot, START), this.#word(slot, END));
  }

  #word(slot: number, word: number): number {
    return this.#scan.slots[slot * SLOT_WORDS + word]!;
  }

  /** Whether the value has the JSON kind in which the type is written. */
  #hasKindFor(slot: number, type: ValueType): boolean {
    const kind = this.#word(slot, KIND);
    switch (type) {
      case 'string':
      case 'timestamp':
        return kind === Kind.String;
      case 'int':
      case 'double':
      case 'decimal':
        return kind === Kind.Number;
      case 'bool':
        return kind === Kind.True || kind === Kind.False;
      case 'list':
        return kind === Kind.List;
      case 'map':
        return kind === Kind.Map;
    }
  }

  #parse(slot: number, type: ValueType): UntypedValue | undefined {
    switch (type) {
      case 'string':
        return this.#string(slot);
      case 'timestamp':
        return parseRfc3339(this.#string(slot));
      case 'int':
        return decodeInt(this.text(slot));
      case 'double':
        return Number(this.text(slot));
      case 'decimal':
        return this.text(slot);
      default:
        return this.readUntyped(slot);
    }
  }

  #string(slot: number): string {
    return decodeString(this.#scan.bytes, this.#word(slot, START), this.#word(slot, END));
  }
}
