import { z } from 'zod';

export interface OpenApiSchema {
  properties?: Record<string, OpenApiSchema>;
  items?: OpenApiSchema;
  additionalProperties?: OpenApiSchema | boolean;
  [keyword: string]: unknown;
}

/** Turns a zod schema into a structural schema, the subset of OpenAPI that a CRD may use. */
export function structuralSchema(schema: z.ZodType): OpenApiSchema {
  return restrict(z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' }) as OpenApiSchema);
}

function restrict(schema: OpenApiSchema): OpenApiSchema {
  // A CRD may not set `additionalProperties` beside `properties`. The API server prunes or rejects
  // unknown fields by itself.
  const { additionalProperties, ...rest } = schema;
  const result: OpenApiSchema = rest;
  if (typeof additionalProperties === 'object' && !result.properties) {
    const allowsAnything = Object.keys(additionalProperties).length === 0;
    if (allowsAnything) result['x-kubernetes-preserve-unknown-fields'] = true;
    else result.additionalProperties = restrict(additionalProperties);
  }
  if (result.type === 'integer') result.format = 'int64';
  if (result.format === 'date-time') delete result.pattern;
  if (result.minimum === Number.MIN_SAFE_INTEGER) delete result.minimum;
  if (result.maximum === Number.MAX_SAFE_INTEGER) delete result.maximum;
  if (result.items) result.items = restrict(result.items);
  if (result.properties) {
    const entries = Object.entries(result.properties);
    result.properties = Object.fromEntries(entries.map(([name, value]) => [name, restrict(value)]));
  }
  return result;
}

/** Finds the schema at a dotted path, in which `*` is each item of a list or each entry of a map. */
function schemaAt(root: OpenApiSchema, path: string): OpenApiSchema {
  let schema = root;
  for (const name of path.split('.')) {
    const next =
      name === '*' ? (schema.items ?? schema.additionalProperties) : schema.properties?.[name];
    if (typeof next !== 'object') throw new Error(`the schema has no property ${path}`);
    schema = next;
  }
  return schema;
}

/** Adds keywords that zod cannot express. */
export function addKeywords(root: OpenApiSchema, path: string, keywords: OpenApiSchema): void {
  Object.assign(schemaAt(root, path), keywords);
}

export function addValidation(
  root: OpenApiSchema,
  path: string,
  validation: { rule: string; message: string },
): void {
  const schema = schemaAt(root, path);
  const earlier = (schema['x-kubernetes-validations'] ?? []) as object[];
  schema['x-kubernetes-validations'] = [...earlier, validation];
}
