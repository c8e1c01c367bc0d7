import { z } from 'zod';

const list = z.strictObject({
  values: z.array(z.string()).optional().describe('The entries themselves.'),
  file: z.string().min(1).max(1024).optional().describe('A file that holds the entries.'),
  configMap: z
    .strictObject({
      name: z.string().min(1).max(253).describe("A ConfigMap in the rule's namespace."),
      key: z.string().min(1).max(253).describe('The key that holds the entries.'),
    })
    .optional()
    .describe('A ConfigMap that holds the entries.'),
});

export const lists = z
  .record(z.string(), list)
  .optional()
  .describe('Reference lists by name, for expressions such as currency in lists.currencies.');
