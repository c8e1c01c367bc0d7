import { z } from 'zod';
import { API_VERSION, gateway, metadata, topicName, topics } from './common.ts';

/** What a rule can do with a bad record, in order from the mildest to the strictest. */
export const ACTIONS = ['Observe', 'Mark', 'Quarantine', 'Reject'] as const;
export type Action = (typeof ACTIONS)[number];

export const FIELD_TYPES = ['string', 'int', 'double', 'bool', 'timestamp', 'list', 'map'] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

const fieldPath = z.string().min(1).max(256);
const expression = z.string().min(1).max(4096);
const message = z.string().min(1).max(512);

const owner = z.strictObject({
  key: fieldPath.optional().describe('The field that names the owner, such as Tags.team.'),
  header: z.string().min(1).max(256).optional().describe('The header that names the owner.'),
  default: z
    .string()
    .min(1)
    .max(128)
    .optional()
    .describe('The owner of a record that names none. Without it, that owner is "unknown".'),
});

const field = z.strictObject({
  name: fieldPath.describe('The name of the field. A dot steps into a nested object.'),
  type: z.enum(FIELD_TYPES).describe('The type that the value must have.'),
  optional: z.boolean().default(false).describe('Whether the field may be absent or null.'),
  rule: expression.optional().describe('A CEL expression that must hold if the field is present.'),
  message: message.optional().describe('What to tell the owner when the expression is false.'),
});

const check = z.strictObject({
  name: z.string().min(1).max(128).describe('The name of the check in metrics and reports.'),
  rule: expression.describe('A CEL expression that must hold for every record.'),
  message: message.optional().describe('What to tell the owner when the expression is false.'),
});

export const gatekeeperRuleSpec = z.strictObject({
  gateway,
  topics,
  owner: owner
    .refine((value) => value.key === undefined || value.header === undefined, {
      error: 'set key or header, not both',
    })
    .optional()
    .describe('Where a record names its owner: in a field (key) or in a header.'),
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
  fields: z.array(field).max(512).default([]).describe('The fields of a record, with their types.'),
  checks: z.array(check).max(256).default([]).describe('Conditions on the record as a whole.'),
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
