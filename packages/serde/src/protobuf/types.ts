/** A schema's messages once every name is resolved: all that reading a record needs. */
import type { UntypedValue } from '../values.ts';
import type { Scalar } from './scalars.ts';
import type { WellKnown } from './well-known.ts';
import { WireType } from './wire.ts';

export interface Field {
  readonly name: string;
  readonly number: number;
  /** Exactly one of `scalar` and `message` is set. An enum is a scalar. */
  readonly scalar: Scalar | undefined;
  readonly message: MessageType | undefined;
  readonly wireType: number;
  readonly isRepeated: boolean;
  readonly isRequired: boolean;
  /** Whether the field is null when it is not on the wire. */
  readonly hasPresence: boolean;
  readonly oneof: string | undefined;
  readonly mustBeUtf8: boolean;
}

/** Most fields have small numbers, and an array finds those faster than a Map. */
const MAX_DENSE_NUMBER = 63;

export class MessageType {
  readonly fullName: string;
  readonly isMapEntry: boolean;
  readonly fields: Field[] = [];
  readonly fieldNames = new Set<string>();
  readonly requiredFields: Field[] = [];
  /** Whether this message, or one anywhere inside it, has a required field. */
  holdsRequired = false;
  wellKnown: WellKnown | undefined;
  readonly #dense: (Field | undefined)[] = [];
  readonly #sparse = new Map<number, Field>();
  #defaults: Map<string, UntypedValue> | undefined;
  #selections: WeakMap<object, ReadonlySet<Field>> | undefined;

  constructor(fullName: string, isMapEntry = false) {
    this.fullName = fullName;
    this.isMapEntry = isMapEntry;
  }

  add(field: Field): void {
    this.fields.push(field);
    this.fieldNames.add(field.name);
    if (field.isRequired) this.requiredFields.push(field);
    if (field.number <= MAX_DENSE_NUMBER) this.#dense[field.number] = field;
    else this.#sparse.set(field.number, field);
  }

  field(number: number): Field | undefined {
    return number <= MAX_DENSE_NUMBER ? this.#dense[number] : this.#sparse.get(number);
  }

  /** What a rule sees of a message with nothing set. */
  defaults(): ReadonlyMap<string, UntypedValue> {
    if (this.#defaults) return this.#defaults;
    const entries = this.fields.map((field) => [field.name, defaultOf(field)] as const);
    this.#defaults = new Map(entries.filter(([, value]) => value !== null));
    return this.#defaults;
  }

  /** Remembered, so that a long list of a wide message costs no more than the fields read. */
  fieldsAmong(wanted: { has(name: string): boolean }): ReadonlySet<Field> {
    this.#selections ??= new WeakMap();
    let fields = this.#selections.get(wanted);
    if (fields === undefined) {
      fields = new Set(this.fields.filter(({ name }) => wanted.has(name)));
      this.#selections.set(wanted, fields);
    }
    return fields;
  }

  /** As in Google's libraries, a known field with the wrong wire type is an unknown field. */
  fieldOnWire(number: number, wireType: number): Field | undefined {
    const field = this.field(number);
    if (field === undefined || field.wireType === wireType) return field;
    const isPacked = wireType === WireType.Length && field.isRepeated && field.scalar !== undefined;
    return isPacked ? field : undefined;
  }
}

function defaultOf(field: Field): UntypedValue {
  if (isMap(field)) return new Map();
  if (field.isRepeated) return [];
  return field.hasPresence ? null : field.scalar!.zero;
}

export function isMap(field: Field): boolean {
  return field.isRepeated && field.message?.isMapEntry === true;
}

/** Whether a list of the field's values may be written as one run of bytes, without their tags. */
export function isPackable(field: Field): boolean {
  return field.scalar !== undefined && field.wireType !== WireType.Length;
}
