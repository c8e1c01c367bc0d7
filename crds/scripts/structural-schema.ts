import { z } from 'zod';

export interface Schema {
  properties?: Record<string, Schema>;
  items?: Schema;
  [keyword: string]: unknown;
}

/** Turns a zod schema into the subset of OpenAPI that the API server takes. */
export function structuralSchema(schema: z.ZodType): Schema {
  return restrict(z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' }) as Schema);
}

function restrict(schema: Schema): Schema {
  // The API server prunes or refuses unknown fields by itself, and forbids saying so.
  const { additionalProperties: _, ...result } = schema;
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
export function extend(root: Schema, path: string, keywords: Schema): void {
  let schema = root;
  for (const name of path.split('.')) {
    const next = schema.properties?.[name];
    if (!next) throw new Error(`the schema has no property ${path}`);
    schema = next;
  }
  Object.assign(schema, keywords);
}
