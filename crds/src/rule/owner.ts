import { z } from 'zod';
import { expression, fieldPath } from './fields.ts';

export const ownerName = z.string().min(1).max(128);

export const MAX_OWNER_MAP_ENTRIES = 4096;

export const KEY_OR_HEADER = 'set key or header, not both';
export const ONE_OWNER_SOURCE = 'set only one of key, keys, header and expression';

export const owner = z
  .strictObject({
    key: fieldPath.optional().describe('The field that names the owner, such as Tags.team.'),
    keys: z
      .array(fieldPath)
      .min(1)
      .max(16)
      .optional()
      .describe('Fields to try in order. The first that holds a name gives the owner.'),
    expression: expression.optional().describe("A CEL expression that gives the owner's name."),
    header: z.string().min(1).max(256).optional().describe('The header that names the owner.'),
    default: ownerName
      .optional()
      .describe('The owner of a record that names none. Without it, that owner is "unknown".'),
    ignoreCase: z
      .boolean()
      .optional()
      .describe('Whether names that differ only in letter case or outer spaces are one owner.'),
    map: z
      .record(z.string(), ownerName)
      .refine((map) => Object.keys(map).length <= MAX_OWNER_MAP_ENTRIES, {
        error: `must have at most ${MAX_OWNER_MAP_ENTRIES} entries`,
      })
      .meta({ maxProperties: MAX_OWNER_MAP_ENTRIES })
      .optional()
      .describe('Gives the owner for a name in a record, such as the team of an account.'),
  })
  .refine(({ key, header }) => !(key && header), { error: KEY_OR_HEADER })
  .refine(
    ({ key, header, keys, expression }) =>
      [key ?? header, keys, expression].filter(Boolean).length <= 1,
    {
      error: ONE_OWNER_SOURCE,
    },
  )
  .optional()
  .describe('Where a record names its owner: in a field, in a header, or by an expression.');
