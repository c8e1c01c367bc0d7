import { z } from 'zod';
import { storedMove } from '../cluster/moves/schemas.ts';

export const loggedChange = z.object({
  id: z.string(),
  at: z.int(),
  by: z.string(),
  description: z.string(),
  error: z.string().optional().describe('Why it failed, if it did.'),
});

/** `session` is the id inside a cookie. It is not a secret, because cookies are signed. */
const signOut = z.object({ session: z.string(), expiresAt: z.int() });

/** A record of the topic `<prefix>.console`. */
export const journalEntry = z.union([
  z.object({ version: z.literal(1), change: loggedChange }),
  z.object({ version: z.literal(1), move: storedMove }),
  z.object({ version: z.literal(1), signOut }),
]);

export type LoggedChange = z.infer<typeof loggedChange>;

export type SignOut = z.infer<typeof signOut>;
export type JournalEntry = z.infer<typeof journalEntry>;
