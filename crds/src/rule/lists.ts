import { z } from 'zod';

export const MAX_LISTS = 32;
export const MAX_LIST_ENTRIES = 500_000;

// The operator puts the name into a request's path, so it must be a name that Kubernetes allows.
const configMapName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'must be the name of a ConfigMap, with no namespace');

const list = z.strictObject({
  values: z.array(z.string()).max(MAX_LIST_ENTRIES).optional().describe('The entries themselves.'),
  file: z
    .string()
    .min(1)
    .max(1024)
    .optional()
    .describe(
      "A file that holds the entries. On Kubernetes, it is in the volume that the chart's lists.volumes gives the rule's namespace.",
    ),
  configMap: z
    .strictObject({
      name: configMapName.describe("A ConfigMap in the rule's namespace."),
      key: z.string().min(1).max(253).describe('The key that holds the entries.'),
    })
    .optional()
    .describe('A ConfigMap that holds the entries.'),
  column: z
    .string()
    .min(1)
    .max(256)
    .optional()
    .describe('The header of the column that holds the entries, or the key in a list of objects.'),
  columnNumber: z
    .int()
    .min(1)
    .max(1024)
    .optional()
    .describe('The column that holds the entries, from 1, in a table that has no header.'),
});

export const lists = z
  .record(z.string(), list)
  .optional()
  .describe('Reference lists by name, for expressions such as currency in lists.currencies.');

/** Where a list's entries come from, and how to read them. */
export type ListSource = z.infer<typeof list>;
