/**
 * Says what a JSON Schema's values look like. A shape may allow more than the schema does, but
 * never less. It is worked out as it is read, since a small schema can describe very many places.
 */
import type { Shape } from '../schema.ts';
import type { ValueType } from '../values.ts';
import { constraintsOf, type Constraint } from './constraints.ts';
import { isFalse, TYPE_NAMES, type Subschema, type TypeName } from './subschema.ts';
import { LEFT_OUT, Ways, type Way } from './ways.ts';

export interface JsonShape extends Shape {
  /** Whether the key must be there, though its value may be null if the shape is optional. */
  readonly isRequired: boolean;
  readonly constraints: readonly Constraint[];
  readonly fields?: ReadonlyMap<string, JsonShape>;
  readonly otherFields?: JsonShape;
  readonly items?: JsonShape;
}

const VALUE_TYPES: Partial<Record<TypeName, ValueType>> = {
  boolean: 'bool',
  integer: 'int',
  number: 'double',
  string: 'string',
  array: 'list',
  object: 'map',
};

function once<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => (result ??= { value: compute() }).value;
}

function valueTypes(names: Set<TypeName>): ValueType[] {
  const all = TYPE_NAMES.filter((name) => name !== 'null');
  if (all.every((name) => names.has(name))) return [];
  const distinct = all.filter((name) => name !== 'integer' || !names.has('number'));
  return distinct.filter((name) => names.has(name)).map((name) => VALUE_TYPES[name]!);
}

function namesIn(subschema: Subschema): string[] {
  const { properties, required = [] } = subschema;
  return [...(properties?.keys() ?? []), ...required];
}

/** What a subschema asks of the value under a key, whether or not the key matches a pattern. */
function schemaUnder(name: string | undefined, subschema: Subschema): Subschema | undefined {
  const declared = name === undefined ? undefined : subschema.properties?.get(name);
  return declared ?? (subschema.patternProperties ? undefined : subschema.additionalProperties);
}

class Shapes {
  readonly #ways = new Ways();
  readonly #shapes = new Map<string, { required: JsonShape; optional: JsonShape }>();
  readonly #required = new Map<Subschema, Set<string>>();

  /** The shape of a value that fits all subschemas of any one choice. */
  of(choices: (Subschema | undefined)[][], isRequired: boolean): JsonShape {
    const present = choices.map((choice) => choice.filter((one) => one !== undefined));
    const ways = this.#ways.either(present.map((choice) => this.#ways.ofAll(choice)));
    const key = this.#ways.keyOf(ways);
    if (!this.#shapes.has(key)) this.#shapes.set(key, this.#create(ways));
    return this.#shapes.get(key)![isRequired ? 'required' : 'optional'];
  }

  #create(ways: Way[]): { required: JsonShape; optional: JsonShape } {
    const typed = ways.map((way) => ({ way, types: this.#ways.typesOf(way) }));
    const allowing = (test: (name: TypeName) => boolean): Way[] =>
      typed.filter(({ types }) => types.some(test)).map(({ way }) => way);
    const names = new Set(typed.flatMap(({ types }) => types));
    const types = valueTypes(names);
    const objects = allowing((name) => name === 'object');
    const fields = once(() => this.#fields(objects));
    const otherFields = once(() => this.#otherFields(objects));
    const items = once(() => this.#items(allowing((name) => name === 'array')));
    const notNull = allowing((name) => name !== 'null');
    const constraints = once(() =>
      constraintsOf(this.#ways.canAffordEnums(notNull) ? notNull : [[LEFT_OUT]]),
    );

    const create = (isRequired: boolean): JsonShape => ({
      types,
      optional: !isRequired || names.has('null'),
      isRequired,
      get fields() {
        return fields();
      },
      get otherFields() {
        return otherFields();
      },
      get items() {
        return items();
      },
      get constraints() {
        return constraints();
      },
      get symbols() {
        if (types.join() !== 'string') return undefined;
        const values = constraints().find((one) => one.keyword === 'enum')?.values;
        return values
          ?.map((text) => JSON.parse(text) as unknown)
          .filter((one) => typeof one === 'string');
      },
    });
    return { required: create(true), optional: create(false) };
  }

  #fields(objects: Way[]): Map<string, JsonShape> | undefined {
    const subschemas = [...new Set(objects.flat())];
    const conditional = subschemas.flatMap(({ ifTrue, ifFalse }) => [ifTrue ?? {}, ifFalse ?? {}]);
    const names = new Set([...subschemas, ...conditional].flatMap(namesIn));
    if (names.size === 0) return undefined;
    const fields = new Map<string, JsonShape>();
    for (const name of names) {
      if (!this.#ways.canAfford(objects)) {
        fields.set(name, this.of([[LEFT_OUT]], false));
        continue;
      }
      const choices = objects.map((way) => way.map((one) => schemaUnder(name, one)));
      const isRequired = objects.every((way) => way.some((one) => this.#requires(one, name)));
      fields.set(name, this.of(choices, isRequired));
    }
    return fields;
  }

  #requires(subschema: Subschema, name: string): boolean {
    if (!this.#required.has(subschema)) this.#required.set(subschema, new Set(subschema.required));
    return this.#required.get(subschema)!.has(name);
  }

  #otherFields(objects: Way[]): JsonShape | undefined {
    const describesOthers = ({ additionalProperties, patternProperties }: Subschema): boolean =>
      patternProperties !== undefined ||
      (additionalProperties !== undefined && !isFalse(additionalProperties));
    if (!objects.flat().some(describesOthers)) return undefined;
    return this.of(
      objects.map((way) => way.map((one) => schemaUnder(undefined, one))),
      true,
    );
  }

  #items(arrays: Way[]): JsonShape | undefined {
    if (!arrays.flat().some(({ items, prefixItems }) => items ?? prefixItems)) return undefined;
    return this.of(
      arrays.map((way) => way.map((one) => (one.prefixItems ? undefined : one.items))),
      true,
    );
  }
}

export function shapeOf(root: Subschema): JsonShape {
  return new Shapes().of([[root]], true);
}
