import {
  joinPath,
  ROOT_SLOT,
  type DecodedRecord,
  type FieldTree,
  type RecordView,
  type ValueType,
} from '@kafka-gatekeeper/serde';
import type { InputReader } from '../cel/environment.ts';
import type { Input, KafkaProperty } from '../cel/expr.ts';
import { Failure, SKIPPED } from '../cel/failure.ts';
import { parseDecimal } from '../cel/functions/decimals.ts';
import { MILLISECOND, Timestamp } from '../cel/time.ts';

/** Ties one of a rule's inputs to its slot in the field tree, which all rules of a topic share. */
export interface BoundInput {
  readonly input: Input;
  /** The field's slot, or -1 if the input is a property such as `kafka.key`. */
  readonly slot: number;
  /** The fields above this one that the rule declares. Their declared type is always `map`. */
  readonly declaredParents: readonly { readonly slot: number; readonly optional: boolean }[];
}

export function bindInputs(inputs: readonly Input[], tree: FieldTree): BoundInput[] {
  const maps = inputs.flatMap((input) =>
    'path' in input && input.declared === 'map'
      ? [{ ...tree.nodes[tree.slotOf(input.path)]!, optional: input.optional }]
      : [],
  );
  return inputs.map((input) => {
    const slot = 'path' in input ? tree.slotOf(input.path) : -1;
    const declaredParents = maps.filter((node) => node.slot < slot && slot <= node.lastDescendant);
    return { input, slot, declaredParents };
  });
}

export function inputName(input: Input): string {
  return 'path' in input ? joinPath(input.path) : `kafka.${input.kafka}`;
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

/** One rule's view of one record. Each input is decoded at most once. */
export class RecordInputs implements InputReader {
  readonly #bound: readonly BoundInput[];
  readonly #fields: DecodedRecord;
  readonly #record: RecordView;
  readonly #topic: string;
  readonly #values: unknown[] = [];

  constructor(
    bound: readonly BoundInput[],
    fields: DecodedRecord,
    record: RecordView,
    topic: string,
  ) {
    this.#bound = bound;
    this.#fields = fields;
    this.#record = record;
    this.#topic = topic;
  }

  has(number: number): boolean {
    const { input, slot } = this.#bound[number]!;
    if ('path' in input) return this.#fields.has(slot);
    if (input.kafka === 'key') return this.#record.keyLength >= 0;
    return input.kafka !== 'timestamp' || this.#record.timestamp !== -1;
  }

  isPlainlyAbsent(number: number): boolean {
    const fields = this.#fields;
    const { slot, declaredParents } = this.#bound[number]!;
    if (fields.has(slot)) return false;
    return declaredParents.every((parent) =>
      fields.has(parent.slot) ? fields.is(parent.slot, 'map') : parent.optional,
    );
  }

  read(number: number): unknown {
    this.#values[number] ??= this.#decode(number) ?? this.#failure(number);
    const value = this.#values[number];
    if (value instanceof Failure) throw value;
    return value;
  }

  #decode(number: number): unknown {
    const { input, slot } = this.#bound[number]!;
    if (!this.has(number)) return undefined;
    return 'path' in input ? this.#field(slot, input.declared) : this.#kafka(input.kafka);
  }

  /** Reads a field that is present as a CEL value. Returns undefined if it has the wrong type. */
  #field(slot: number, type: ValueType | undefined): unknown {
    const fields = this.#fields;
    if (slot === ROOT_SLOT) return fields.readWhole();
    if (type === undefined) return fields.readUntyped(slot);
    if (type === 'timestamp') {
      const nanos = fields.read(slot, type);
      return nanos === undefined ? undefined : new Timestamp(nanos);
    }
    if (type === 'decimal') {
      const text = fields.read(slot, type);
      return text === undefined ? undefined : parseDecimal(text);
    }
    return fields.read(slot, type);
  }

  #failure(number: number): Failure {
    const { input, declaredParents } = this.#bound[number]!;
    if ('path' in input && input.declared !== undefined) return SKIPPED;
    if (declaredParents.some(({ slot }) => !this.#fields.is(slot, 'map'))) return SKIPPED;
    return new Failure(`${inputName(input)} is absent`);
  }

  #kafka(property: KafkaProperty): unknown {
    const record = this.#record;
    switch (property) {
      case 'key':
        return record.bytes.toString('utf8', record.keyStart, record.keyStart + record.keyLength);
      case 'headers':
        return decodeHeaders(record);
      case 'topic':
        return this.#topic;
      case 'timestamp':
        return new Timestamp(BigInt(record.timestamp) * MILLISECOND);
    }
  }
}
