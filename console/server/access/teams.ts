/** Which people belong to an owner's team, by their groups at the OIDC provider. */
import { hash } from 'node:crypto';

/** A browser drops a cookie of over 4 kB, so a login keeps a short digest of each group. */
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
   * An owner's team is the groups of --owner-group, or else the group that has the owner's name.
   */
  groupsOf(owner: string): string[] {
    const given = this.#ownerGroups.filter(([name]) => name === owner);
    return given.length > 0 ? given.map(([, group]) => group) : [owner];
  }

  /**
   * Shortens a person's groups for the cookie. Groups named in --owner-group come first, so the
   * limit never cuts them off.
   */
  pack(groups: readonly string[]): string {
    const given = new Set(this.#ownerGroups.map(([, group]) => group));
    const ordered = groups.toSorted((a, b) => Number(given.has(b)) - Number(given.has(a)));
    return ordered.slice(0, MAX_LOGIN_GROUPS).map(digestOf).join('');
  }

  includes(packed: string, owner: string): boolean {
    const wanted = this.groupsOf(owner).map(digestOf);
    for (let at = 0; at < packed.length; at += DIGEST_CHARACTERS) {
      if (wanted.includes(packed.slice(at, at + DIGEST_CHARACTERS))) return true;
    }
    return false;
  }
}
