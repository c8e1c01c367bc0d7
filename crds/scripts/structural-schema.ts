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
    result.additionalProperties = restrict(additionalProperties);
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

/** Adds keywords that zod cannot express to the property at a dotted path. */
export function addKeywords(root: OpenApiSchema, path: string, keywords: OpenApiSchema): void {
  let schema = root;
  for (const name of path.split('.')) {
    const next = schema.properties?.[name];
    if (!next) throw new Error(`the schema has no property ${path}`);
    schema = next;
  }
  Object.assign(schema, keywords);
}
