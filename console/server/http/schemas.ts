/** Shapes that the whole API shares. Every time is in milliseconds since the epoch. */
import { z } from 'zod';

export const problem = z.object({
  error: z.string(),
  field: z.string().optional().describe('The part of the request that is at fault.'),
});

export const currency = z.object({
  updatedAt: z.int().nullable().describe('When Kafka last confirmed this answer.'),
  stale: z.boolean(),
  staleCause: z.string().optional(),
});

export type Problem = z.infer<typeof problem>;
export type Currency = z.infer<typeof currency>;
