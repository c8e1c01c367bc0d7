import { z } from 'zod';
import { staleness } from '../http/schemas.ts';
import { loggedChange } from '@kafka-gatekeeper/stored/console-journal';

export const consoleUser = z.object({ name: z.string(), role: z.enum(['viewer', 'admin']) });

export const sessionInfo = z.object({
  user: consoleUser.nullable(),
  loginRequired: z.boolean().describe('Whether reading needs a login too.'),
  loginMethods: z.array(z.enum(['oidc', 'token'])).describe('With none, nobody can make a change.'),
  grafanaUrl: z.string().nullable(),
});

export const tokenLogin = z.object({ token: z.string() });

export const changeList = staleness.extend({ changes: z.array(loggedChange) });

export type ConsoleUser = z.infer<typeof consoleUser>;
export type UserRole = ConsoleUser['role'];
export type SessionInfo = z.infer<typeof sessionInfo>;
