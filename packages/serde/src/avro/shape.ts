/** Describes an Avro type in a rule's terms. A rule cannot tell a union's branches apart, so they merge. */
import type { Shape } from '../schema.ts';
import type { ValueType } from '../values.ts';
import { DURATION_FIELDS } from './logical-types.ts';
import type { AvroType, BranchType, Field } from './types.ts';

/**
 * Unions of recursive records can merge in exponentially many ways. Past this many steps, each
 * value that is not yet described may be anything.
 */
const MAX_STEPS = 400_000;
const ANYTHING: Shape = { types: [], optional: true };

const NULL: BranchType = { kind: 'null' };
const DURATION: Field[] = DURATION_FIELDS.map((name) => ({ name, type: { kind: 'long' } }));

const VALUE_TYPES: Record<Exclude<BranchType['kind'], 'null'>, ValueType> = {
  boolean: 'bool',
  int: 'int',
  long: 'int',
  float: 'double',
  double: 'double',
  bytes: 'string',
  fixed: 'string',
  string: 'string',
  enum: 'string',
  array: 'list',
  map: 'map',
  record: 'map',
};

type Draft = { -readonly [Key in keyof Shape]: Shape[Key] };

function valueTypeOf(type: BranchType): ValueType | undefined {
  if (type.kind === 'null') return undefined;
  return ('logical' in type ? type.logical?.valueType : undefined) ?? VALUE_TYPES[type.kind];
}

function originalTypeOf(type: BranchType): string | undefined {
  if ('logical' in type && type.logical) {
    const { name, valueType } = type.logical;
    return ['decimal', 'timestamp', 'date'].includes(valueType) ? undefined : name;
  }
  if (type.kind === 'bytes' || type.kind === 'fixed') return type.kind;
  return 'connectName' in type ? type.connectName : undefined;
}

function fieldsOf(type: BranchType): readonly Field[] | undefined {
  if (type.kind === 'record') return type.fields;
  return type.kind === 'fixed' && type.logical?.name === 'duration' ? DURATION : undefined;
}

function itemsOf(branches: readonly BranchType[], kind: 'array' | 'map'): AvroType[] {
  return branches.flatMap((type) => (type.kind === kind ? [type.items] : []));
}

class ShapeBuilder {
  readonly #ids = new Map<BranchType, number>();
  /** A shape for each set of branches. Named types chain deeper than the stack, so this is a queue. */
  readonly #shapes = new Map<string, { shape: Draft; branches: BranchType[] }>();
  #stepsLeft = MAX_STEPS;

  build(root: AvroType): Shape {
    const rootShape = this.#shapeOf([root]);
    for (const { shape, branches } of this.#shapes.values()) this.#fill(shape, branches);
    return rootShape;
  }

  /** The shape of a value that has any of the types. It is filled in later. */
  #shapeOf(types: readonly AvroType[]): Shape {
    if (this.#stepsLeft < 0) return ANYTHING;
    const listed = types.flatMap((type) => (type.kind === 'union' ? type.branches : type));
    this.#stepsLeft -= listed.length;
    const branches = [...new Set(listed.map((type) => (type.kind === 'null' ? NULL : type)))];
    const ids = branches.map((type) => this.#idOf(type));
    const key = ids.sort((a, b) => a - b).join();
    if (!this.#shapes.has(key)) this.#shapes.set(key, { shape: { ...ANYTHING }, branches });
    return this.#shapes.get(key)!.shape;
  }

  #idOf(type: BranchType): number {
    if (!this.#ids.has(type)) this.#ids.set(type, this.#ids.size);
    return this.#ids.get(type)!;
  }

  #fill(shape: Draft, branches: readonly BranchType[]): void {
    if (this.#stepsLeft < 0) return;
    const present = branches.filter((type) => type !== NULL);
    shape.types = [...new Set(present.map((type) => valueTypeOf(type)!))];
    shape.optional = present.length < branches.length;

    const [originalType, ...others] = new Set(present.map(originalTypeOf));
    if (originalType !== undefined && others.length === 0) shape.originalType = originalType;

    const strings = present.filter((type) => valueTypeOf(type) === 'string');
    if (strings.length > 0 && strings.every((type) => type.kind === 'enum')) {
      const symbols = strings.flatMap((type) => type.symbols);
      this.#stepsLeft -= symbols.length;
      shape.symbols = [...new Set(symbols)];
    }

    const items = itemsOf(present, 'array');
    if (items.length > 0) shape.items = this.#shapeOf(items);
    const mapValues = itemsOf(present, 'map');
    if (mapValues.length > 0) shape.otherFields = this.#shapeOf(mapValues);
    const records = present.map(fieldsOf).filter((fields) => fields !== undefined);
    if (records.length > 0) shape.fields = this.#mergeFields(records, mapValues);
  }

  /** A map beside the records may hold any of their fields, or lack it. */
  #mergeFields(records: (readonly Field[])[], mapValues: AvroType[]): Map<string, Shape> {
    const fields = new Map<string, Shape>();
    for (const [name, namesakes] of Map.groupBy(records.flat(), (field) => field.name)) {
      const types = namesakes.map((field) => field.type);
      if (namesakes.length < records.length || mapValues.length > 0) types.push(NULL);
      fields.set(name, this.#stepsLeft < 0 ? ANYTHING : this.#shapeOf(types.concat(mapValues)));
    }
    return fields;
  }
}

export function shapeOf(type: AvroType): Shape {
  return new ShapeBuilder().build(type);
}
