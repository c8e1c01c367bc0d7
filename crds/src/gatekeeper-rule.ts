import { z } from 'zod';
import { API_VERSION, gateway, metadata, topicName, topics } from './common.ts';
import { ACTIONS } from './rule/actions.ts';
import { recordShape } from './rule/fields.ts';
import { lists } from './rule/lists.ts';
import { monitors } from './rule/monitors.ts';
import { owner } from './rule/owner.ts';
import { rollOut } from './rule/roll-out.ts';

/**
 * A field that the first release lacks must be optional, with no default. A default would change
 * the digest of every existing rule, which the quarantine log stores.
 */
export const gatekeeperRuleSpec = z.strictObject({
  gateway,
  topics,
  owner,
  action: z
    .enum(ACTIONS)
    .default('Observe')
    .describe(
      'What happens to a bad record. Observe counts it, Mark adds a header, Quarantine also withholds it from consumers, and Reject fails its batch.',
    ),
  deadLetter: z
    .strictObject({ topic: topicName.describe('The topic that receives the copies.') })
    .optional()
    .describe('Copies each bad record to another topic, with its violations.'),
  samples: z
    .strictObject({
      maxBytes: z
        .int()
        .min(16)
        .max(4096)
        .default(1024)
        .describe('The most bytes of a record that a sample keeps.'),
    })
    .optional()
    .describe('Lets the console show the contents of recent bad records.'),
  tombstones: z
    .enum(['Allow', 'Deny'])
    .default('Allow')
    .describe('Whether a record with a null value is valid.'),
  ...recordShape,
  lists,
  ...rollOut,
  monitors,
});

export const gatekeeperRule = z.strictObject({
  apiVersion: z.literal(API_VERSION),
  kind: z.literal('GatekeeperRule'),
  metadata,
  spec: gatekeeperRuleSpec.describe('The checks for the records of some topics.'),
  status: z.unknown().optional(),
});

export type GatekeeperRuleSpec = z.infer<typeof gatekeeperRuleSpec>;
export type GatekeeperRule = z.infer<typeof gatekeeperRule>;
