/** JSON inside a string, in a record of any format. */
import type { DecodedRecord } from '../decoder.ts';
import { ROOT_SLOT, type FieldTree } from '../field-tree.ts';
import type { TypedValues, UntypedValue, ValueType } from '../values.ts';
import { JsonRecord } from './json-record.ts';
import { Scanner } from './scanner.ts';

/** A list or a map that a record may hold as a string of JSON. */
export interface Embedding {
  readonly slot: number;
  readonly type: 'list' | 'map';
  /** The part of the record's field tree that starts at `slot`. */
  readonly subtree: FieldTree;
}

/**
 * Shows a record as if a field held the list or map that its string spells. The slots stay the
 * same, so a reader need not know which of the two the producer sent.
 */
export class EmbeddedJson implements DecodedRecord {
  readonly #outer: DecodedRecord;
  readonly #inner: DecodedRecord;
  readonly #firstSlot: number;
  readonly #lastSlot: number;

  /** Returns the record unchanged unless the field's string holds JSON of the right type, or null. */
  static open(record: DecodedRecord, embedding: Embedding): DecodedRecord {
    const text = record.read(embedding.slot, 'string');
    if (text === undefined) return record;
    const bytes = Buffer.from(text);
    const scanner = new Scanner(embedding.subtree);
    const inner = new JsonRecord(scanner);
    const isJson = scanner.scan(bytes, 0, bytes.length) === undefined;
    const fits = isJson && (inner.is(ROOT_SLOT, embedding.type) || inner.isNull(ROOT_SLOT));
    return fits ? new EmbeddedJson(record, inner, embedding) : record;
  }

  private constructor(outer: DecodedRecord, inner: DecodedRecord, { slot, subtree }: Embedding) {
    this.#outer = outer;
    this.#inner = inner;
    this.#firstSlot = slot;
    this.#lastSlot = slot + subtree.nodes.length - 1;
  }

  get isBinary(): boolean {
    return this.#outer.isBinary;
  }

  has(slot: number): boolean {
    return this.#holder(slot).has(this.#local(slot));
  }

  isNull(slot: number): boolean {
    return this.#holder(slot).isNull(this.#local(slot));
  }

  is(slot: number, type: ValueType): boolean {
    return this.#holder(slot).is(this.#local(slot), type);
  }

  read<T extends ValueType>(slot: number, type: T): TypedValues[T] | undefined {
    return this.#holder(slot).read(this.#local(slot), type);
  }

  readUntyped(slot: number): UntypedValue {
    return this.#holder(slot).readUntyped(this.#local(slot));
  }

  readWhole(): Map<string, UntypedValue> | UntypedValue[] {
    return this.#holder(ROOT_SLOT).readWhole();
  }

  keys(slot: number): Iterable<string> {
    return this.#holder(slot).keys(this.#local(slot));
  }

  items(slot: number, itemTree: FieldTree): Iterable<DecodedRecord> {
    return this.#holder(slot).items(this.#local(slot), itemTree);
  }

  isRepeated(slot: number): boolean {
    // Only the outer record knows whether it holds the string itself twice.
    if (slot === this.#firstSlot) return this.#outer.isRepeated(slot);
    return this.#holder(slot).isRepeated(this.#local(slot));
  }

  describeMismatch(slot: number, type: ValueType): string {
    return this.#holder(slot).describeMismatch(this.#local(slot), type);
  }

  text(slot: number): string {
    return this.#holder(slot).text(this.#local(slot));
  }

  #isInner(slot: number): boolean {
    return slot >= this.#firstSlot && slot <= this.#lastSlot;
  }

  #holder(slot: number): DecodedRecord {
    return this.#isInner(slot) ? this.#inner : this.#outer;
  }

  #local(slot: number): number {
    return this.#isInner(slot) ? slot - this.#firstSlot : slot;
  }
}
