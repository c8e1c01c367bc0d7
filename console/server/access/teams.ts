/** Which people belong to an owner's team, by their groups at the OIDC provider. */
import { hash } from 'node:crypto';

/** The length of each group's digest in the session cookie. Browsers drop cookies over 4 kB. */
const DIGEST_CHARACTERS = 8;
export const MAX_LOGIN_GROUPS = 250;

const digestOf = (group: string): string =>
  hash('sha256', group, 'base64url').slice(0, DIGEST_CHARACTERS);

export type OwnerGroup = [owner: string, group: string];

export class OwnerTeams {
  readonly #ownerGroups: readonly OwnerGroup[];

  constructor(ownerGroups: readonly OwnerGroup[]) {
    this.#ownerGroups = ownerGroups;
  }

  /**
   * Returns the OIDC groups of an owner's team: those that --owner-group gives for the owner, or
   * else the group with the owner's name.
   */
  groupsOf(owner: string): string[] {
    const given = this.#ownerGroups.filter(([name]) => name === owner);
    return given.length > 0 ? given.map(([, group]) => group) : [owner];
  }

  /**
   * Joins the digests of a person's groups into one string for the cookie. Only the first
   * `MAX_LOGIN_GROUPS` are kept, so the groups named in --owner-group or in `granted` go first.
   */
  pack(groups: readonly string[], granted: readonly string[] = []): string {
    const given = new Set([...this.#ownerGroups.map(([, group]) => group), ...granted]);
    const ordered = groups.toSorted((a, b) => Number(given.has(b)) - Number(given.has(a)));
    return ordered.slice(0, MAX_LOGIN_GROUPS).map(digestOf).join('');
  }

  includes(packed: string, owner: string): boolean {
    return this.groupsOf(owner).some((group) => isInGroup(packed, group));
  }
}

/** `packed` is what `OwnerTeams.pack` made of a person's groups. */
export function isInGroup(packed: string, group: string): boolean {
  const wanted = digestOf(group);
  for (let at = 0; at < packed.length; at += DIGEST_CHARACTERS) {
    if (packed.startsWith(wanted, at)) return true;
  }
  return false;
}
