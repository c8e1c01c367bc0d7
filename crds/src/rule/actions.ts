import { z } from 'zod';

/** What a rule can do with a bad record, in order from the mildest to the strictest. */
export const ACTIONS = ['Observe', 'Mark', 'Quarantine', 'Reject'] as const;
export type Action = (typeof ACTIONS)[number];

export const checkAction = z
  .enum(ACTIONS)
  .optional()
  .describe("What happens to a record that fails this check, in place of the rule's action.");
