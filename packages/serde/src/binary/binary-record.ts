import { describeMismatch, type DecodedRecord } from '../decoder.ts';
import { ROOT_SLOT, type FieldNode, type FieldTree } from '../field-tree.ts';
import type { TypedValues, UntypedValue, ValueType } from '../values.ts';
import { DatumList, DatumMap, SparseDatumMap, type Datum } from './datum.ts';
import { readableJson } from './readable-json.ts';
import { describeDatum, readScalar } from './scalars.ts';
import { UntypedBuilder } from './untyped.ts';

/** The fields of an Avro or Protobuf record, or of one item of a list in it. */
export class BinaryRecord implements DecodedRecord {
  readonly isBinary = true;
  readonly #slots: (Datum | undefined)[] = [];
  readonly #recordBytes: number;
  /** The items of one list share a builder, so that its limit holds for the list as a whole. */
  readonly #builder: UntypedBuilder | undefined;
  #repeated: Set<number> | undefined;

  constructor(root: Datum, tree: FieldTree, recordBytes: number, builder?: UntypedBuilder) {
    this.#recordBytes = recordBytes;
    this.#builder = builder;
    this.#fill(tree.nodes[ROOT_SLOT]!, root);
  }

  has(slot: number): boolean {
    return this.#slots[slot] !== undefined && this.#slots[slot] !== null;
  }

  isNull(slot: number): boolean {
    return this.#slots[slot] === null;
  }

  is(slot: number, type: ValueType): boolean {
    const datum = this.#slots[slot];
    if (type === 'list') return datum instanceof DatumList;
    if (type === 'map') return datum instanceof DatumMap;
    return readScalar(datum, type) !== undefined;
  }

  read<T extends ValueType>(slot: number, type: T): TypedValues[T] | undefined {
    const isCollection = (type === 'list' || type === 'map') && this.is(slot, type);
    const value = isCollection ? this.readUntyped(slot) : readScalar(this.#slots[slot], type);
    return value as TypedValues[T] | undefined;
  }

  readUntyped(slot: number): UntypedValue {
    return this.#builderOfRead().build(this.#slots[slot]!);
  }

  readWhole(): Map<string, UntypedValue> | UntypedValue[] {
    return this.read(ROOT_SLOT, 'map') ?? this.read(ROOT_SLOT, 'list')!;
  }

  keys(slot: number): Iterable<string> {
    const map = this.#slots[slot] as DatumMap;
    if (map instanceof SparseDatumMap) return map.fieldNames();
    return Iterator.from(map.entries()).map(([key]) => key);
  }

  *items(slot: number, itemTree: FieldTree): Iterable<DecodedRecord> {
    const builder = this.#builderOfRead();
    for (const item of (this.#slots[slot] as DatumList).items()) {
      yield new BinaryRecord(item, itemTree, this.#recordBytes, builder);
    }
  }

  isRepeated(slot: number): boolean {
    return this.#repeated?.has(slot) === true;
  }

  describeMismatch(slot: number, type: ValueType): string {
    return describeMismatch(type, this.describeKind(slot));
  }

  describeKind(slot: number): string {
    return describeDatum(this.#slots[slot]);
  }

  text(slot: number): string {
    const datum = this.#slots[slot];
    return datum === undefined ? '' : readableJson(datum);
  }

  #builderOfRead(): UntypedBuilder {
    return this.#builder ?? new UntypedBuilder(this.#recordBytes);
  }

  #fill(node: FieldNode, datum: Datum): void {
    if (this.#slots[node.slot] !== undefined) {
      (this.#repeated ??= new Set()).add(node.slot);
      this.#slots.fill(undefined, node.slot, node.lastDescendant + 1);
    }
    this.#slots[node.slot] = datum;
    if (node.children.length === 0 || !(datum instanceof DatumMap)) return;
    for (const [key, value] of datum.entries(node.childByKey)) {
      const child = node.childByKey.get(key);
      if (child) this.#fill(child, value);
    }
  }
}
