/** Gives one rule the values of one record. Each input is decoded at most once. */
import {
  EmbeddedJson,
  isSpelled,
  Malformed,
  RepeatedKey,
  ROOT_SLOT,
  TooManyValues,
  Unchecked,
  type Decoded,
  type DecodedRecord,
  type RecordView,
} from '@kafka-gatekeeper/serde';
import { charge, OVER_BUDGET } from '../cel/budget.ts';
import { ITEM_FIELD_COST, ITEM_MEMBER_COST } from '../cel/cost.ts';
import { Inputs, type DeclaredItem, type InputReader } from '../cel/environment.ts';
import type { KafkaProperty } from '../cel/expr.ts';
import { Failure, SKIPPED } from '../cel/failure.ts';
import { joinPath, withIndexes, type Path } from '../cel/path.ts';
import { MILLISECOND, Timestamp } from '../cel/time.ts';
import type { Binding, BoundField, Parent, Part } from './bind-inputs.ts';
import { celValue } from './cel-value.ts';
import { KeptItem } from './kept-item.ts';

/** What the parts of one record share, for one rule. */
export interface RecordContext {
  readonly binding: Binding;
  readonly record: RecordView;
  readonly topic: string;
  /** Undefined if the key is null, or the rule reads none of its fields. */
  readonly key: Decoded | undefined;
  /** Why the record is malformed, if reading it has shown that it is. */
  malformed?: Malformed;
}

/** The fields that could be read, even of a record that has the wrong schema. */
export function fieldsIn(decoded: Decoded | undefined): DecodedRecord | undefined {
  if (decoded instanceof Unchecked) return undefined;
  return decoded instanceof Malformed ? decoded.fields : decoded;
}

/** Decodes a record's headers. Of several with one key, the last counts, as in Kafka's clients. */
function decodeHeaders(record: RecordView): Map<string, string> {
  const headers = new Map<string, string>();
  for (const { key, value } of record.headers()) {
    if (value === null) headers.delete(key);
    else headers.set(key, value.toString());
  }
  return headers;
}

function hasProperty({ record }: RecordContext, property: KafkaProperty): boolean {
  if (property === 'key') return record.keyLength >= 0;
  return property !== 'timestamp' || record.timestamp !== -1;
}

/** The bytes of a binary key are no text, so it gives the string that it holds, or else its JSON. */
function keyText({ record, key }: RecordContext): string {
  const fields = fieldsIn(key);
  if (fields?.isBinary) return fields.read(ROOT_SLOT, 'string') ?? fields.text(ROOT_SLOT);
  return record.bytes.toString('utf8', record.keyStart, record.keyStart + record.keyLength);
}

function readProperty(context: RecordContext, property: KafkaProperty): unknown {
  const { record, topic } = context;
  switch (property) {
    case 'key':
      return keyText(context);
    case 'headers':
      return decodeHeaders(record);
    case 'topic':
      return topic;
    case 'timestamp':
      return new Timestamp(BigInt(record.timestamp) * MILLISECOND);
  }
}

/**
 * The inputs as seen from one part of a record: its value, its key, or a list item. An input that
 * lies in another part is passed on to the part around this one, or to the key.
 */
export class RecordInputs implements InputReader {
  readonly context: RecordContext;
  /** Undefined if this part is null, or could not be decoded. */
  readonly fields: DecodedRecord | undefined;
  readonly #part: Part;
  readonly #outer: RecordInputs | undefined;
  /** The position of this part in its list, if it is an item. */
  readonly #index: number | undefined;
  readonly #values: unknown[] = [];
  #key: RecordInputs | undefined;

  constructor(
    context: RecordContext,
    part: Part,
    decoded: DecodedRecord | undefined,
    outer?: RecordInputs,
    index?: number,
  ) {
    this.context = context;
    this.#part = part;
    this.#outer = outer;
    this.#index = index;
    let fields = decoded;
    for (const embedding of part.embeddings) fields &&= EmbeddedJson.open(fields, embedding);
    this.fields = fields;
  }

  /** The positions of this item and of the items around it, from the outermost inwards. */
  get indexes(): number[] {
    return this.#index === undefined ? [] : [...this.#outer!.indexes, this.#index];
  }

  /** The inputs of the part that holds a field. */
  around(field: BoundField): RecordInputs {
    if (field.part === this.#part) return this;
    return this.#outer?.around(field) ?? (this.#key ??= this.#openKey(field.part));
  }

  has(number: number): boolean {
    const input = this.context.binding.inputs[number]!;
    if ('kafka' in input) return hasProperty(this.context, input.kafka);
    return this.around(input).fields?.has(input.slot) === true;
  }

  isNull(number: number): boolean {
    const field = this.field(number);
    return this.around(field).fields?.isNull(field.slot) === true;
  }

  isPlainlyAbsent(number: number): boolean {
    if (this.has(number)) return false;
    const field = this.field(number);
    const { fields } = this.around(field);
    return field.declaredParents.every(({ slot, declared }) =>
      fields?.has(slot) ? fields.is(slot, 'map') : declared!.mayLackValue,
    );
  }

  read(number: number): unknown {
    const value = this.valueOrFailure(number);
    if (value instanceof Failure) throw value;
    return value;
  }

  valueOrFailure(number: number): unknown {
    const input = this.context.binding.inputs[number]!;
    if ('kafka' in input) {
      // Only the outermost part decodes the headers, or each item of a list would do so again.
      if (this.#outer) return this.#outer.valueOrFailure(number);
      if (!this.has(number)) return new Failure(`${input.name} is absent`);
      return (this.#values[number] ??= readProperty(this.context, input.kafka));
    }
    const holder = this.around(input);
    return (holder.#values[number] ??= holder.#decode(input) ?? holder.#whyUnreadable(input));
  }

  field(number: number): BoundField {
    return this.context.binding.inputs[number] as BoundField;
  }

  /** Whether a declared field is present and has its type. */
  isWellTyped(field: BoundField): boolean {
    const { fields } = this.around(field);
    return fields !== undefined && isSpelled(fields, field.slot, field.declared!);
  }

  /** The field, or the first one above it, that the record holds twice. */
  repeatedAt(field: BoundField): Pick<Parent, 'path'> | undefined {
    const { fields } = this.around(field);
    const parent = field.parents.find(({ slot }) => fields?.isRepeated(slot));
    return parent ?? (fields?.isRepeated(field.slot) ? field : undefined);
  }

  /** Notes that the record is malformed if it holds one of the fields twice. */
  requireOnce(fields: readonly BoundField[]): void {
    for (const field of fields) {
      const repeated = this.repeatedAt(field);
      if (repeated) return this.#noteRepeat(repeated.path, 'is given twice');
    }
  }

  /** The items of a list in this part. Each is valid until the next. Throws if over the budget. */
  *items(list: BoundField): Generator<RecordInputs> {
    const { part } = list.item!;
    let index = 0;
    for (const decoded of this.fields!.items(list.slot, part.tree)) {
      charge(part.fields.length * ITEM_FIELD_COST);
      const item = new RecordInputs(this.context, part, decoded, this, index++);
      item.requireOnce(part.fields);
      yield item;
    }
  }

  #noteRepeat(path: Path, problem: string): void {
    const name = withIndexes(joinPath(path), this.indexes) || 'the value';
    this.context.malformed ??= new Malformed(`duplicate key: ${name} ${problem}`);
  }

  #openKey(part: Part): RecordInputs {
    const { context } = this;
    if (context.key instanceof Malformed) context.malformed ??= context.key;
    return new RecordInputs(context, part, fieldsIn(context.key), this);
  }

  #decode(field: BoundField): unknown {
    if (!this.fields?.has(field.slot)) return undefined;
    try {
      return field.item ? this.#declaredList(field, field.item) : celValue(this.fields, field);
    } catch (error) {
      // Another format can hold a time that CEL cannot.
      if (error instanceof Failure && error !== OVER_BUDGET) return error;
      if (error instanceof TooManyValues) return new Failure(OVER_BUDGET.message);
      if (!(error instanceof RepeatedKey)) throw error;
      this.#noteRepeat(field.path, 'holds a key twice');
      return new Failure('a map holds a key twice');
    }
  }

  /** Reads a list whose items have a declared type. One item of another type makes it unknown. */
  #declaredList(list: BoundField, each: BoundField): unknown {
    if (!this.fields!.is(list.slot, 'list')) return undefined;
    const members = each.part.fields.filter(({ isItemMember }) => isItemMember);
    const values: unknown[] = [];
    for (const item of this.items(list)) {
      // Null means absent, so the list leaves a null item out, as a map does with a null entry.
      if (each.declared!.mayLackValue && !item.has(each.number)) continue;
      const value = item.valueOrFailure(each.number);
      if (value instanceof Failure) return value;
      if (members.length > 0) {
        charge(members.length * ITEM_MEMBER_COST);
        (value as DeclaredItem).inputs = new Inputs(new KeptItem(item, members));
      }
      values.push(value);
    }
    return values;
  }

  #whyUnreadable({ name, declared, declaredParents }: BoundField): Failure {
    if (declared !== undefined) return SKIPPED;
    if (declaredParents.some(({ slot }) => !this.fields?.is(slot, 'map'))) return SKIPPED;
    return new Failure(`${name} is absent`);
  }
}
