/** Clients choose these names, and may make them as long as they like. */
import { createHash } from 'node:crypto';

const LONGEST_ID = 256;
const LONGEST_GROUP = 32_767;
const CHARACTERS_PER_ENTRY = 256;

/** Keeps a long id apart from every other, and the same on every proxy. */
export function shortId(id: string): string {
  if (id.length <= LONGEST_ID) return id;
  const hash = createHash('sha256').update(id).digest('base64url');
  return `${id.slice(0, LONGEST_ID - hash.length - 1).toWellFormed()}~${hash}`;
}

/** Kafka takes no longer one. */
export function isGroupName(group: string): boolean {
  return group.length <= LONGEST_GROUP;
}

/** A group's name is reported whole, so a long one counts as several entries. */
export function entriesFor(group: string): number {
  return 1 + Math.floor(group.length / CHARACTERS_PER_ENTRY);
}
