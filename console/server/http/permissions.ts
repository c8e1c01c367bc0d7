/** What a route can require of its caller. `access/guard.ts` enforces it. */

/** The least role that holds each permission. An admin holds all that a viewer does. */
export const ROLE_BY_PERMISSION = {
  public: undefined,
  view: 'viewer',
  'read-records': 'viewer',
  acknowledge: 'admin',
  administer: 'admin',
} as const satisfies Record<string, 'viewer' | 'admin' | undefined>;

export type Permission = keyof typeof ROLE_BY_PERMISSION;

/** A `read-records` route gets this, to decide whose record contents the caller may see. */
export interface RecordAccess {
  readonly seesAll: boolean;
  isInTeamOf(owner: string): boolean;
  /** The OIDC groups whose members are the owner's team. */
  groupsOf(owner: string): string[];
}
