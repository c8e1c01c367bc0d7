import { z } from 'zod';

export const identity = z.object({ name: z.string(), role: z.enum(['viewer', 'admin']) });

export const session = z.object({
  user: identity.nullable(),
  loginRequired: z.boolean().describe('Whether reading needs a login too.'),
  loginMethods: z.array(z.enum(['oidc', 'token'])).describe('With none, nobody can make a change.'),
  grafanaUrl: z.string().nullable(),
});

export type Identity = z.infer<typeof identity>;
export type Role = Identity['role'];
export type Session = z.infer<typeof session>;
