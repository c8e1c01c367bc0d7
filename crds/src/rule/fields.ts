/** The parts of a rule that say what a good record is. */
import { z } from 'zod';
import { checkAction } from './actions.ts';
import { key, schema } from './schema.ts';

export const FIELD_TYPES = [
  'string',
  'int',
  'double',
  'decimal',
  'bool',
  'timestamp',
  'date',
  'list',
  'map',
] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

/** The formats that a field of each type may name. */
export const FIELD_FORMATS = {
  string: ['uuid', 'email', 'url', 'ip', 'ipv4', 'ipv6', 'currency', 'country'],
  decimal: ['base64'],
  timestamp: ['rfc3339', 'sql', 'epochSeconds', 'epochMillis', 'epochMicros', 'epochNanos'],
  date: ['rfc3339', 'epochDays'],
} as const;

export const fieldPath = z.string().min(1).max(256);
export const expression = z.string().min(1).max(4096);
export const checkName = z.string().min(1).max(128);
const message = z.string().min(1).max(512);

const field = z.strictObject({
  name: fieldPath.describe(
    'The name of the field. A dot steps into a nested object, and [] into each item of a list.',
  ),
  type: z.enum(FIELD_TYPES).describe('The type that the value must have.'),
  optional: z.boolean().default(false).describe('Whether the field may be absent or null.'),
  nullable: z
    .boolean()
    .optional()
    .describe('Whether the field may be null. Its key must still be there, unless it is optional.'),
  fromString: z
    .boolean()
    .optional()
    .describe('Whether the value may also come inside a string, as in "12" or JSON text.'),
  formats: z
    .array(z.enum([...new Set(Object.values(FIELD_FORMATS).flat())]))
    .min(1)
    .max(8)
    .optional()
    .describe('The ways in which a string, decimal, timestamp or date may be written.'),
  zone: z
    .string()
    .min(1)
    .max(64)
    .optional()
    .describe('The time zone of a sql timestamp that has no offset. Without it, UTC.'),
  scale: z
    .int()
    .min(-100)
    .max(100)
    .optional()
    .describe('How many digits of a base64 decimal lie after the point.'),
  closed: z
    .boolean()
    .optional()
    .describe('Whether a map may hold only the fields that the rule declares in it.'),
  rule: expression.optional().describe('A CEL expression that must hold if the field is present.'),
  message: message.optional().describe('What to tell the owner when the expression is false.'),
  action: checkAction,
});

export type Field = z.infer<typeof field>;

const check = z.strictObject({
  name: checkName.describe('The name of the check in metrics and reports.'),
  rule: expression.describe('A CEL expression that must hold for every record.'),
  message: message.optional().describe('What to tell the owner when the expression is false.'),
  action: checkAction,
});

export const recordShape = {
  when: expression
    .optional()
    .describe('A CEL expression that says which records the rule applies to.'),
  root: fieldPath
    .optional()
    .describe("The field at which the rule's paths start, such as payload.after."),
  closed: z
    .boolean()
    .optional()
    .describe('Whether the record, or its root, may hold only the fields that the rule declares.'),
  key,
  schema,
  fields: z.array(field).max(512).default([]).describe('The fields of a record, with their types.'),
  checks: z.array(check).max(256).default([]).describe('Conditions on the record as a whole.'),
};
