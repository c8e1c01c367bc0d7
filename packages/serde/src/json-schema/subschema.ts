/** One schema inside a JSON Schema, in the terms of 2020-12 whatever its draft. They form a graph. */
import type { ExactNumber } from './exact-numbers.ts';
import type { Pattern } from './patterns/pattern.ts';

export const TYPE_NAMES = [
  'null',
  'boolean',
  'integer',
  'number',
  'string',
  'array',
  'object',
] as const;
export type TypeName = (typeof TYPE_NAMES)[number];

export const BOUNDS = ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum'] as const;
export type Bound = (typeof BOUNDS)[number];

export const COUNTS = [
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minContains',
  'maxContains',
  'minProperties',
  'maxProperties',
] as const;
export type Count = (typeof COUNTS)[number];

export interface Subschema
  extends Partial<Record<Bound | 'multipleOf', ExactNumber>>, Partial<Record<Count, number>> {
  /** Empty for the schema `false`, which nothing fits. */
  type?: TypeName[];
  /** The allowed values, as canonical JSON text. */
  enum?: string[];
  const?: string;
  pattern?: Pattern;
  format?: string;

  prefixItems?: Subschema[];
  items?: Subschema;
  contains?: Subschema;
  /** Whether the items that fit `contains` count as evaluated, as they do from 2020-12 on. */
  containsEvaluates?: boolean;
  uniqueItems?: boolean;
  unevaluatedItems?: Subschema;

  required?: string[];
  properties?: Map<string, Subschema>;
  patternProperties?: [Pattern, Subschema][];
  additionalProperties?: Subschema;
  propertyNames?: Subschema;
  unevaluatedProperties?: Subschema;

  /** This also holds the targets of `$ref`s, and each of the `dependencies` as an `if`. */
  allOf?: Subschema[];
  anyOf?: Subschema[];
  oneOf?: Subschema[];
  not?: Subschema;
  if?: Subschema;
  ifTrue?: Subschema;
  ifFalse?: Subschema;
}

export function isFalse(subschema: Subschema | undefined): boolean {
  return subschema?.type?.length === 0;
}
