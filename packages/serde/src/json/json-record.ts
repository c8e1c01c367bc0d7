import { describeMismatch, type DecodedRecord } from '../decoder.ts';
import { FieldTree, ROOT_SLOT } from '../field-tree.ts';
import { parseFiniteDouble, parseInt64 } from '../numbers.ts';
import { END, FLAGS, KIND, Kind, SLOT_WORDS, SlotFlag, START } from '../slots.ts';
import { parseRfc3339 } from '../timestamps.ts';
import type { TypedValues, UntypedValue, ValueType } from '../values.ts';
import { decodeValue } from './decode-value.ts';
import { Scanner, type ScanResult } from './scanner.ts';
import { decodeString } from './tokens.ts';

const NO_FIELDS = new FieldTree([]);

/** The types that only some values of their JSON kind have. */
const NARROW_TYPES = new Set<ValueType>(['int', 'double', 'timestamp']);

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
  readonly isBinary = false;
  readonly #scan: ScanResult;

  constructor(scan: ScanResult) {
    this.#scan = scan;
  }

  has(slot: number): boolean {
    return this.#word(slot, KIND) > Kind.Null;
  }

  isNull(slot: number): boolean {
    return this.#word(slot, KIND) === Kind.Null;
  }

  is(slot: number, type: ValueType): boolean {
    if (!this.#hasKindFor(slot, type)) return false;
    return !NARROW_TYPES.has(type) || this.#parse(slot, type) !== undefined;
  }

  read<T extends ValueType>(slot: number, type: T): TypedValues[T] | undefined {
    if (!this.#hasKindFor(slot, type)) return undefined;
    return this.#parse(slot, type) as TypedValues[T] | undefined;
  }

  readUntyped(slot: number): UntypedValue {
    return decodeValue(this.#scan.bytes, this.#word(slot, START), this.#word(slot, END));
  }

  readWhole(): Map<string, UntypedValue> | UntypedValue[] {
    return this.read(ROOT_SLOT, 'map') ?? this.read(ROOT_SLOT, 'list')!;
  }

  keys(slot: number): Iterable<string> {
    const scanner = new Scanner(NO_FIELDS);
    return scanner.scanKeys(this.#scan.bytes, this.#word(slot, START), this.#word(slot, END));
  }

  items(slot: number, itemTree: FieldTree): Iterable<DecodedRecord> {
    const scanner = new Scanner(itemTree);
    const item = new JsonRecord(scanner);
    const [start, end] = [this.#word(slot, START), this.#word(slot, END)];
    return scanner.scanItems(this.#scan.bytes, start, end).map(() => item);
  }

  isRepeated(slot: number): boolean {
    return (this.#word(slot, FLAGS) & SlotFlag.Repeated) !== 0;
  }

  describeMismatch(slot: number, type: ValueType): string {
    return describeMismatch(type, this.describeKind(slot));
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
      case 'date':
        // JSON has no dates. spellings.ts reads them from strings and numbers.
        return false;
    }
  }

  #parse(slot: number, type: ValueType): UntypedValue | undefined {
    switch (type) {
      case 'string':
        return this.#string(slot);
      case 'timestamp':
        return parseRfc3339(this.#string(slot));
      case 'int':
        return parseInt64(this.text(slot));
      case 'double':
        return parseFiniteDouble(this.text(slot));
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
