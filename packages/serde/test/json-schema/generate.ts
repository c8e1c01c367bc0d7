/** Small schemas and values from few names and numbers, so that many values fit and many do not. */
import * as fc from 'fast-check';

const NAMES = ['a', 'b', 'ab'];
const name = fc.constantFrom(...NAMES);
const number = fc.constantFrom(-1, 0, 0.5, 1, 1.5, 2, 3, 4);
const count = fc.nat(3);
const scalar = fc.oneof(number, fc.constantFrom(null, true, false, '', 'a', 'ab', 'bab', '😀é'));
const typeName = fc.constantFrom(
  'null',
  'boolean',
  'integer',
  'number',
  'string',
  'array',
  'object',
);
const few = (item) => fc.array(item, { minLength: 1, maxLength: 3 });
const byName = (item) => fc.dictionary(name, item, { maxKeys: 3, noNullPrototype: true });
const names = fc.subarray(NAMES, { minLength: 1, maxLength: 2 });

export function values(depth = 3) {
  if (depth === 0) return scalar;
  const inner = values(depth - 1);
  return fc.oneof(scalar, fc.array(inner, { maxLength: 3 }), byName(inner), byName(inner));
}

const LEAF_KEYWORDS = {
  type: fc.oneof(typeName, fc.uniqueArray(typeName, { minLength: 1, maxLength: 3 })),
  enum: few(scalar),
  const: scalar,
  minimum: number,
  maximum: number,
  exclusiveMinimum: number,
  exclusiveMaximum: number,
  multipleOf: fc.constantFrom(0.5, 1, 2),
  minLength: count,
  maxLength: count,
  pattern: fc.constantFrom('^a', 'b$', '^.{2}$', '^(?!ab)'),
  minItems: count,
  maxItems: count,
  uniqueItems: fc.boolean(),
  minProperties: count,
  maxProperties: count,
  required: names,
};

function applicators(draft, inner) {
  const all = {
    allOf: few(inner),
    anyOf: few(inner),
    oneOf: few(inner),
    not: inner,
    items: draft === '2020-12' ? inner : fc.oneof(inner, few(inner)),
    properties: byName(inner),
    patternProperties: fc.dictionary(fc.constantFrom('^a', 'b$'), inner, { noNullPrototype: true }),
    additionalProperties: inner,
    propertyNames: inner,
    contains: inner,
    ...(draft === '2020-12' ? { prefixItems: few(inner) } : { additionalItems: inner }),
  };
  if (draft === '7') return { ...all, dependencies: byName(fc.oneof(names, inner)) };
  return { ...all, dependentRequired: byName(names), dependentSchemas: byName(inner) };
}

const each = (keywords) =>
  Object.entries(keywords).map(([keyword, value]) => value.map((one) => ({ [keyword]: one })));
const merged = (parts) =>
  fc.array(fc.oneof(...parts), { maxLength: 3 }).map((some) => Object.assign({}, ...some));

function subschemas(draft, depth, more) {
  if (depth === 0) return merged([...each(LEAF_KEYWORDS), ...more]);
  const inner = fc.oneof(
    { arbitrary: subschemas(draft, depth - 1, more), weight: 6 },
    fc.boolean(),
  );
  const condition = fc
    .tuple(inner, inner, inner)
    .map((parts) => Object.fromEntries(['if', 'then', 'else'].map((key, at) => [key, parts[at]])));
  const nested = fc.oneof(condition, ...each(applicators(draft, inner)));
  return merged([fc.oneof(...each(LEAF_KEYWORDS), ...more), nested, nested]);
}

/** A schema may refer to one definition, which refers to itself only inside a property. */
export function schemas(draft) {
  const ref = { $ref: '#/definitions/shared' };
  const shared = subschemas(draft, 1, []).map((own) => ({ allOf: [own], properties: { a: ref } }));
  return fc
    .tuple(subschemas(draft, 2, [fc.constant({ allOf: [ref] })]), shared)
    .map(([root, definition]) => ({ ...root, definitions: { shared: definition } }));
}

/** Lists of alternatives, most of which are a constant or have a constant property. */
export function taggedSchemas() {
  const constant = fc.oneof(
    scalar.map((one) => ({ const: one })),
    few(scalar).map((some) => ({ enum: some })),
  );
  const property = fc.tuple(name, constant).map(([key, one]) => ({ properties: { [key]: one } }));
  const tagged = fc.oneof(
    constant,
    property,
    property.map((one) => ({ allOf: [one] })),
  );
  const alternative = fc.oneof({ arbitrary: tagged, weight: 6 }, merged(each(LEAF_KEYWORDS)));
  const list = fc.array(alternative, { minLength: 4, maxLength: 6 });
  return fc.oneof(...each({ oneOf: list, anyOf: list }));
}

/** Schemas as people write them: each value has a type, and some may be null. */
export function typedSchemas(depth = 2) {
  const typed = (type, keywords) =>
    fc
      .tuple(fc.record(keywords, { requiredKeys: [], noNullPrototype: true }), fc.nat(3))
      .map(([rest, spelling]) => {
        if (spelling === 0) return { oneOf: [{ type: 'null' }, { ...rest, type }] };
        return { ...rest, type: spelling === 1 ? [type, 'null'] : type };
      });
  const leaves = ['integer', 'number', 'string', 'boolean'].map((type) =>
    merged(each(LEAF_KEYWORDS)).chain((rest) =>
      typed(type, {}).map((own) => ({ ...rest, ...own })),
    ),
  );
  if (depth === 0) return fc.oneof(...leaves);
  const inner = typedSchemas(depth - 1);
  const { minItems, maxItems, uniqueItems, required, maxProperties } = LEAF_KEYWORDS;
  const additionalProperties = fc.oneof(fc.constant(false), inner);
  return fc.oneof(
    fc.oneof(...leaves),
    typed('array', { items: inner, minItems, maxItems, uniqueItems }),
    typed('object', { properties: byName(inner), required, additionalProperties, maxProperties }),
  );
}
