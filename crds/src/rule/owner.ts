import { z } from 'zod';
import { fieldPath } from './fields.ts';

export const ownerName = z.string().min(1).max(128);

export const owner = z
  .strictObject({
    key: fieldPath.optional().describe('The field that names the owner, such as Tags.team.'),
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
      .optional()
      .describe('Gives the owner for a name in a record, such as the team of an account.'),
  })
  .refine((value) => value.key === undefined || value.header === undefined, {
    error: 'set key or header, not both',
  })
  .optional()
  .describe('Where a record names its owner: in a field (key) or in a header.');
