/** Limits client ids, member ids and group names, which a client can make as long as it likes. */
import { createHash } from 'node:crypto';

const MAX_ID_LENGTH = 256;
const MAX_GROUP_LENGTH = 32_767;
const CHARACTERS_PER_ENTRY = 256;

/** Shortens a long id with a hash, so that it stays distinct and is the same on every proxy. */
export function shortId(id: string): string {
  if (id.length <= MAX_ID_LENGTH) return id;
  const hash = createHash('sha256').update(id).digest('base64url');
  return `${id.slice(0, MAX_ID_LENGTH - hash.length - 1).toWellFormed()}~${hash}`;
}

/** Whether the name is short enough for Kafka to accept it as a group's name. */
export function isGroupName(group: string): boolean {
  return group.length <= MAX_GROUP_LENGTH;
}

/**
 * How many memory-budget entries a group's name costs. It is never shortened, so a long name costs
 * several.
 */
export function entriesFor(group: string): number {
  return 1 + Math.floor(group.length / CHARACTERS_PER_ENTRY);
}
