import { STANDINGS } from '@kafka-gatekeeper/stored';
import { z } from 'zod';

export const letterQuery = z.object({
  topic: z.string().min(1).max(249).describe('The topic that the records were sent to.'),
  owner: z.string().optional(),
  check: z.string().optional(),
});

const letter = z.object({
  id: z.string(),
  topic: z.string(),
  partition: z.int(),
  offset: z.int().nullable().describe('Null if the record was refused.'),
  timestamp: z.number(),
  key: z.string().optional().describe('The start of the key, in hex if it is not text.'),
  state: z.enum(['delivered', 'withheld', 'refused']),
  owner: z.string(),
  violations: z
    .array(
      z.object({
        rule: z.string(),
        check: z.string(),
        reason: z.string(),
        message: z.string().optional(),
      }),
    )
    .readonly(),
  fate: z.enum(STANDINGS),
  decidedAt: z.number().optional(),
  by: z.string().optional(),
  reason: z.string().optional(),
  copy: z
    .object({ partition: z.int(), offset: z.int() })
    .optional()
    .describe('Where it was replayed to.'),
});

const group = z.object({
  owner: z.string(),
  check: z.string().nullable(),
  total: z.int(),
  fates: z.partialRecord(z.enum(STANDINGS), z.int()),
});

export const letterList = z.object({
  query: letterQuery,
  total: z.int(),
  groups: z.array(group).describe('A letter that failed two checks is in two groups.'),
  letters: z.array(letter).describe('The first ones, with those that are waiting first.'),
  problems: z.array(z.string()).describe('Why letters may be missing.'),
  notes: z.array(z.string()),
  narrowed: z.boolean().describe('Whether the caller may see only their own letters.'),
  topicPrefix: z.string(),
  usesRegistry: z.boolean(),
});

export type LetterQuery = z.infer<typeof letterQuery>;
export type LetterList = z.infer<typeof letterList>;
