import { createContext, use } from 'react';
import type { SessionInfo } from '../../server/access/schemas.ts';

export const SessionContext = createContext<SessionInfo>({
  user: null,
  loginRequired: false,
  loginMethods: [],
  grafanaUrl: null,
  recordGrants: [],
});

/** Returns why the user cannot make changes, or undefined for an admin. */
export function useReadOnlyReason(): string | undefined {
  const { user, loginMethods } = use(SessionContext);
  if (user?.role === 'admin') return undefined;
  if (user) return 'Only an admin can do this, and you are signed in as a viewer.';
  if (loginMethods.length > 0) return 'Sign in as an admin to do this.';
  return 'The console is read-only until login is set up.';
}
