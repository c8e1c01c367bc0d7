import { z } from 'zod';
import { staleness } from '../http/schemas.ts';
import { loggedChange, loggedRead } from '@kafka-gatekeeper/stored/console-journal';

export const consoleUser = z.object({ name: z.string(), role: z.enum(['viewer', 'admin']) });

const topicGrant = z.object({
  topics: z.string().describe('A topic, or a prefix that ends in *.'),
  ownOnly: z.boolean().describe("Whether it opens only the records of the caller's owners."),
});

export const sessionInfo = z.object({
  user: consoleUser.nullable(),
  loginRequired: z.boolean().describe('Whether reading needs a login too.'),
  loginMethods: z.array(z.enum(['oidc', 'token'])).describe('With none, nobody can make a change.'),
  grafanaUrl: z.string().nullable(),
  recordGrants: z.array(topicGrant).describe('The topics whose records the caller may read.'),
});

export const tokenLogin = z.object({ token: z.string() });

export const changeList = staleness.extend({ changes: z.array(loggedChange) });

export const readList = staleness.extend({ reads: z.array(loggedRead) });

export type TopicGrant = z.infer<typeof topicGrant>;
export type ConsoleUser = z.infer<typeof consoleUser>;
export type UserRole = ConsoleUser['role'];
export type SessionInfo = z.infer<typeof sessionInfo>;
