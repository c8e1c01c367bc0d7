/** Bearer tokens. Their files are read at each use, so tokens rotate without a restart. */
import { hash, timingSafeEqual } from 'node:crypto';
import { readSecret } from '@kafka-gatekeeper/kafka';
import type { ConsoleUser, UserRole } from './schemas.ts';

export interface AccessToken extends ConsoleUser {
  secret: string;
}

/** Reads a file with one token a line. Text after a token names its user in the change log. */
export function readTokens(file: string, role: UserRole): AccessToken[] {
  const tokens = readSecret(file)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => {
      const [secret, ...name] = line.split(/\s+/);
      return { secret: secret!, role, name: name.join(' ') || `${role} token` };
    });
  if (tokens.length === 0) throw new Error(`${file} holds no token`);
  return tokens;
}

export function matchToken(tokens: readonly AccessToken[], given: string): AccessToken | undefined {
  const digest = (text: string): Buffer => hash('sha256', text, 'buffer');
  return tokens.find(({ secret }) => timingSafeEqual(digest(secret), digest(given)));
}
