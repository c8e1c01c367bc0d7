/** The rule file of Ctrip's Kafka Gatekeeper, read as GatekeeperRule resources. */
import { API_VERSION } from '@kafka-gatekeeper/crds';
import { z } from 'zod';
import type { Problem } from '../problem.ts';

const SYNONYMS: Record<string, string[]> = {
  string: ['str', 'text', 'varchar'],
  int: ['integer', 'long', 'short', 'bigint', 'int8', 'int16', 'int32', 'int64'],
  double: ['float', 'number', 'real', 'float32', 'float64'],
  decimal: ['numeric'],
  bool: ['boolean'],
  timestamp: ['time', 'datetime', 'date-time', 'instant'],
  list: ['array', 'slice'],
  map: ['object', 'dict', 'dictionary', 'struct'],
};

const TYPES = new Map<string, string>();
for (const [type, synonyms] of Object.entries(SYNONYMS)) {
  for (const name of [type, ...synonyms]) TYPES.set(name, type);
}

/**
 * The schema of a Ctrip rule file. It covers only the structure, because the values are validated
 * after conversion to GatekeeperRule resources.
 */
export const ctripFile = z.strictObject({
  Topics: z.array(
    z.strictObject({
      Name: z.string(),
      Owner: z.strictObject({ Key: z.string().optional() }).optional(),
      SchemaRules: z
        .array(
          z.strictObject({
            Name: z.string(),
            Type: z.string(),
            Optional: z.boolean().optional(),
            Rule: z.string().optional(),
          }),
        )
        .default([]),
    }),
  ),
});

/**
 * Converts each topic entry to a GatekeeperRule named after the topic. Further entries for the same
 * topic get names such as `orders#2`.
 */
export function ctripResources({ Topics }: z.infer<typeof ctripFile>): unknown[] {
  const seen = new Map<string, number>();
  return Topics.map(({ Name, Owner, SchemaRules }) => {
    const count = (seen.get(Name) ?? 0) + 1;
    seen.set(Name, count);
    return {
      apiVersion: API_VERSION,
      kind: 'GatekeeperRule',
      metadata: { name: count === 1 ? Name : `${Name}#${count}` },
      spec: {
        topics: [Name],
        // Ctrip's files come from Go, which writes an empty string for a value that is not set.
        owner: Owner?.Key ? { key: Owner.Key } : undefined,
        fields: SchemaRules.map((each) => {
          const type = TYPES.get(each.Type.toLowerCase()) ?? each.Type;
          return {
            name: each.Name,
            type,
            optional: each.Optional,
            // In this format, a decimal is always a JSON number.
            fromString: type === 'decimal' ? false : undefined,
            rule: each.Rule?.trim() ? each.Rule : undefined,
          };
        }),
      },
    };
  });
}

/** Translates a path in the converted resource to the matching path in Ctrip's topic entry. */
export function ctripPath([section, key, ...rest]: Problem['path']): Problem['path'] {
  if (section !== 'spec' || key === 'topics') return ['Name'];
  const capitalized = rest.map((step) =>
    typeof step === 'string' ? step[0]!.toUpperCase() + step.slice(1) : step,
  );
  return [key === 'owner' ? 'Owner' : 'SchemaRules', ...capitalized];
}
