/**
 * The topic in which the console's replicas share partition moves, changes, reads and sign-outs.
 * The web app imports this module, so the module must import nothing that needs Node.js.
 */
import { z } from 'zod';

export const CONSOLE_JOURNAL_VERSION = 1;

export function consoleJournalTopic(prefix: string): {
  name: string;
  partitions: number;
  config: Record<string, string>;
} {
  const config = {
    'cleanup.policy': 'compact,delete',
    'retention.ms': String(90 * 86_400_000),
    'retention.bytes': '-1',
  };
  return { name: `${prefix}.console`, partitions: 1, config };
}

export const brokerIds = z.array(z.int32().min(0)).min(1).max(64);
const partitionId = z.object({ topic: z.string().max(249), partition: z.int32().min(0) });
export const replicaTarget = partitionId.extend({
  to: brokerIds.describe('The first is the preferred leader.'),
});

export const moveStep = replicaTarget.extend({
  from: brokerIds,
  bytesToCopy: z.int().nullable().describe('Null if no replica has told its size.'),
});

export const moveFacts = z.object({
  id: z.string(),
  title: z.string(),
  state: z.enum(['starting', 'running', 'cancelling', 'completed', 'cancelled', 'failed']),
  startedBy: z.string(),
  startedAt: z.int(),
  cancelledBy: z.string().optional(),
  endedAt: z.int().optional(),
  error: z.string().optional(),
  throttle: z.int().nullable(),
});

export const storedMove = moveFacts.extend({
  partitions: z.array(moveStep),
  /** The settings that the throttle overwrote. They are stored first, and kept until restored. */
  restore: z.array(
    z.object({
      kind: z.enum(['topic', 'broker']),
      name: z.string(),
      settings: z.record(z.string(), z.string().nullable()),
    }),
  ),
  /** The indexes in `partitions` of the partitions that had arrived when the move ended. */
  arrived: z.array(z.int()).optional(),
});

export const loggedChange = z.object({
  id: z.string(),
  at: z.int(),
  by: z.string(),
  description: z.string(),
  error: z.string().optional().describe('Why it failed, if it did.'),
});

export const loggedRead = z.object({
  id: z.string(),
  at: z.int(),
  by: z.string(),
  topic: z.string(),
  purpose: z.string(),
  range: z.string(),
  filter: z.string().optional(),
});

/** `session` is the id inside a cookie. It is not a secret, because cookies are signed. */
const signOut = z.object({ session: z.string(), expiresAt: z.int() });

const version = z.literal(CONSOLE_JOURNAL_VERSION);

export const journalEntry = z.union([
  z.object({ version, change: loggedChange }),
  z.object({ version, move: storedMove }),
  z.object({ version, signOut }),
  z.object({ version, read: loggedRead }),
]);

export type LoggedChange = z.infer<typeof loggedChange>;
export type LoggedRead = z.infer<typeof loggedRead>;
export type StoredMove = z.infer<typeof storedMove>;
export type SignOut = z.infer<typeof signOut>;
export type JournalEntry = z.infer<typeof journalEntry>;

/** Compaction keeps the last entry of each key, so a move's latest state replaces the earlier ones. */
export function journalKey(entry: JournalEntry): string {
  if ('signOut' in entry) return `sign-out/${entry.signOut.session}`;
  if ('change' in entry) return `change/${entry.change.id}`;
  if ('read' in entry) return `read/${entry.read.id}`;
  return `move/${entry.move.id}`;
}
