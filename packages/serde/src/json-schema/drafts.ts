/** The drafts of JSON Schema, and which keywords each has. */
import { SchemaError } from '../schema.ts';
import { isObject, type Json, type JsonObject } from './json-value.ts';

/** A later draft has a larger number. */
export type Draft = 4 | 6 | 7 | 2019 | 2020;

/** Confluent's registry reads a schema as draft-07 unless it knows its `$schema`. */
export const DEFAULT_DRAFT = 7;

const DRAFT_URL = /^https?:\/\/json-schema\.org\/(draft[-/][\w-]+)\/(?:hyper-)?schema\/?#?$/;
const DRAFTS = new Map<string, Draft>([
  ['draft-04', 4],
  ['draft-06', 6],
  ['draft-07', 7],
  ['draft/2019-09', 2019],
  ['draft/2020-12', 2020],
]);

/** The first and the last draft of each keyword that not all drafts have. */
const LIFETIMES: Record<string, readonly [first: Draft, last: Draft]> = {
  id: [4, 4],
  dependencies: [4, 7],
  additionalItems: [4, 2019],
  $id: [6, 2020],
  const: [6, 2020],
  contains: [6, 2020],
  propertyNames: [6, 2020],
  if: [7, 2020],
  $recursiveAnchor: [2019, 2019],
  $recursiveRef: [2019, 2019],
  $anchor: [2019, 2020],
  dependentRequired: [2019, 2020],
  dependentSchemas: [2019, 2020],
  maxContains: [2019, 2020],
  minContains: [2019, 2020],
  unevaluatedItems: [2019, 2020],
  unevaluatedProperties: [2019, 2020],
  $dynamicAnchor: [2020, 2020],
  $dynamicRef: [2020, 2020],
  prefixItems: [2020, 2020],
};

export function draftOf(schema: Json, inherited: Draft): Draft {
  const url = isObject(schema) ? schema.$schema : undefined;
  const name = typeof url === 'string' ? DRAFT_URL.exec(url)?.[1] : undefined;
  if (name === undefined) return inherited;
  const draft = DRAFTS.get(name);
  if (draft !== undefined) return draft;
  throw new SchemaError(`its $schema is ${name}, and only draft-04 to 2020-12 are read`);
}

/** A keyword's value, or undefined if the schema or its draft lacks the keyword. */
export function keywordOf(schema: JsonObject, keyword: string, draft: Draft): Json | undefined {
  const [first, last] = LIFETIMES[keyword] ?? [draft, draft];
  return first <= draft && draft <= last ? schema[keyword] : undefined;
}

/** Up to draft-07, the keywords beside a `$ref` mean nothing. */
export function isOnlyRef(schema: JsonObject, draft: Draft): boolean {
  return draft <= 7 && schema.$ref !== undefined;
}
