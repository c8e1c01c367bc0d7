/** What a route can require of its caller. `access/guard.ts` enforces it. */

/** The lowest role that has each permission. An admin has every permission that a viewer has. */
export const ROLE_BY_PERMISSION = {
  public: undefined,
  view: 'viewer',
  'view-samples': 'viewer',
  /** No role is enough by itself: the caller also needs a grant on the topic. */
  'read-records': 'viewer',
  acknowledge: 'admin',
  administer: 'admin',
} as const satisfies Record<string, 'viewer' | 'admin' | undefined>;

export type Permission = keyof typeof ROLE_BY_PERMISSION;

/** Tells the handler of a `view-samples` route which owners' samples the caller may see. */
export interface RecordAccess {
  readonly seesAll: boolean;
  isInTeamOf(owner: string): boolean;
  /** The OIDC groups whose members are the owner's team. */
  groupsOf(owner: string): string[];
}
