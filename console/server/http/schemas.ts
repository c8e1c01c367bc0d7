/** Shapes that the whole API shares. Every time is in milliseconds since the epoch. */
import { z } from 'zod';

export const errorBody = z.object({
  error: z.string(),
  field: z.string().optional().describe('The part of the request that is at fault.'),
});

export const staleness = z.object({
  updatedAt: z.int().nullable().describe('When Kafka last confirmed this answer.'),
  stale: z.boolean(),
  staleCause: z.string().optional(),
});

export type ErrorBody = z.infer<typeof errorBody>;
export type Staleness = z.infer<typeof staleness>;
