import { z } from 'zod';
import { expression, fieldPath } from './fields.ts';

export const ownerName = z.string().min(1).max(128);

export const MAX_OWNER_MAP_ENTRIES = 4096;

export const KEY_OR_HEADER = 'set key or header, not both';
export const ONE_OWNER_SOURCE = 'set only one of key, keys, header and expression';

export const owner = z
  .strictObject({
    key: fieldPath.optional().describe('The field that names the owner, such as Tags.team.'),
    keys: z
      .array(fieldPath)
      .min(1)
      .max(16)
      .optional()
      .describe('Fields to try in order. The first that holds a name gives the owner.'),
    expression: expression.optional().describe("A CEL expression that gives the owner's name."),
    header: z.string().min(1).max(256).optional().describe('The header that names the owner.'),
    default: ownerName
      .optional()
      .describe('The owner of a record that names none. Without it, that owner is "unknown".'),
    ignoreCase: z
      .boolean()
      .optional()
      .describe('Whether names that differ only in letter case or outer spaces are one owner.'),
    map: z
      .record(z.string(), ownerName)
      .refine((map) => Object.keys(map).length <= MAX_OWNER_MAP_ENTRIES, {
        error: `must have at most ${MAX_OWNER_MAP_ENTRIES} entries`,
      })
      .meta({ maxProperties: MAX_OWNER_MAP_ENTRIES })
      .optional()
      .describe('Gives the owner for a name in a record, such as the team of an account.'),
  })
  .refine(({ key, header }) => !(key && header), { error: KEY_OR_HEADER })
  .refine(
    ({ key, header, keys, expression }) =>
      [key ?? header, keys, expression].filter(Boolean).length <= 1,
    {
      error: ONE_OWNER_SOURCE,
    },
  )
  .optional()
  .describe('Where a record names its owner: in a field, in a header, or by an expression.');

/** The default owner of a rule that sets none. It is no team, even if a record names it. */
export const UNKNOWN_OWNER = 'unknown';

/** The part of a rule's spec that says who owns a record. */
interface OwnedSpec {
  readonly owner?: z.infer<typeof owner>;
}

/** The owner of a record that names none. */
export function defaultOwnerOf(spec: OwnedSpec | undefined): string {
  return spec?.owner?.default ?? UNKNOWN_OWNER;
}

/** The form in which a rule compares the names of owners. */
export function comparableOwner(spec: OwnedSpec, name: string): string {
  return spec.owner?.ignoreCase ? name.trim().toLowerCase() : name;
}

/**
 * The owners that a rule's `owner` section gives by name, by their comparable form. The first
 * spelling wins, or `Payments` and `payments` would be two owners again.
 */
export function writtenOwners(spec: OwnedSpec): Map<string, string> {
  const names = [defaultOwnerOf(spec), ...Object.values(spec.owner?.map ?? {})];
  return new Map(names.reverse().map((name) => [comparableOwner(spec, name), name]));
}
