/** What a JSON Schema asks of a value beyond its type, for a rule that is to ask the same. */
import { BOUNDS, COUNTS, isFalse, type Bound, type Count, type Subschema } from './subschema.ts';
import { LEFT_OUT, type Way } from './ways.ts';

export type Constraint =
  /** A number is its exact text. */
  | { readonly keyword: Bound | Count | 'multipleOf'; readonly number: string }
  /** The values are JSON texts, and null is not among them. */
  | { readonly keyword: 'enum'; readonly values: readonly string[] }
  | { readonly keyword: 'pattern'; readonly re2: string | undefined }
  | { readonly keyword: 'format'; readonly format: string }
  /** The map may hold only the fields of its shape. */
  | { readonly keyword: 'closed' | 'uniqueItems' }
  /** A keyword that a shape cannot describe. */
  | { readonly keyword: 'other'; readonly name: string };

const OTHERS: [keyof Subschema, name: string][] = [
  ['not', 'not'],
  ['if', 'if, or a dependency between properties'],
  ['prefixItems', 'a schema for each position'],
  ['contains', 'contains'],
  ['unevaluatedItems', 'unevaluatedItems'],
  ['patternProperties', 'patternProperties'],
  ['propertyNames', 'propertyNames'],
];

/** The only values that fit, or undefined if the way lists none. */
export function valuesOf(way: Way): string[] | undefined {
  const lists = way.flatMap((one) => [one.enum, one.const === undefined ? undefined : [one.const]]);
  const [first, ...others] = lists
    .filter((list) => list !== undefined)
    .map((list) => new Set(list));
  return first && [...others.reduce((common, next) => common.intersection(next), first)];
}

function* ownConstraints(subschema: Subschema, way: Way): Generator<Constraint> {
  const { pattern, format, additionalProperties, unevaluatedProperties } = subschema;
  for (const keyword of [...BOUNDS, 'multipleOf', ...COUNTS] as const) {
    if (subschema[keyword] !== undefined) yield { keyword, number: String(subschema[keyword]) };
  }
  if (pattern) yield { keyword: 'pattern', re2: pattern.re2 };
  if (format !== undefined) yield { keyword: 'format', format };
  if (subschema.uniqueItems) yield { keyword: 'uniqueItems' };
  if (isFalse(additionalProperties) && !subschema.patternProperties) yield { keyword: 'closed' };
  if (unevaluatedProperties) {
    const mayEvaluateMore = (one: Subschema): boolean =>
      Boolean(one.if ?? one.patternProperties ?? one.additionalProperties ?? one.anyOf) ||
      one === LEFT_OUT ||
      (one !== subschema && one.unevaluatedProperties !== undefined);
    const isClosed = isFalse(unevaluatedProperties) && !way.some(mayEvaluateMore);
    yield isClosed ? { keyword: 'closed' } : { keyword: 'other', name: 'unevaluatedProperties' };
  }
  for (const [key, name] of OTHERS) if (subschema[key]) yield { keyword: 'other', name };
  if (subschema === LEFT_OUT) yield { keyword: 'other', name: 'a large allOf, anyOf or oneOf' };
}

/** `ways` are those in which a value other than null can fit. */
export function constraintsOf(ways: readonly Way[]): Constraint[] {
  const listed = ways.map(valuesOf);
  const isEnum = listed.every((values) => values !== undefined);
  const values = [...new Set(listed.flatMap((some) => some ?? []))].filter((one) => one !== 'null');
  const constraints: Constraint[] = isEnum ? [{ keyword: 'enum', values }] : [];
  if (ways.length > 1 && !isEnum) {
    constraints.push({ keyword: 'other', name: 'what only some of its alternatives ask' });
  }
  const [first = [], ...others] = ways;
  const common = first.filter((subschema) => others.every((way) => way.includes(subschema)));
  return [...constraints, ...common.flatMap((one) => [...ownConstraints(one, ways.flat())])];
}
