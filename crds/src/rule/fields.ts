/** The parts of a rule that say what a good record is. */
import { z } from 'zod';
import { checkAction } from './actions.ts';

export const FIELD_TYPES = ['string', 'int', 'double', 'bool', 'timestamp', 'list', 'map'] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

export const fieldPath = z.string().min(1).max(256);
export const expression = z.string().min(1).max(4096);
export const checkName = z.string().min(1).max(128);
const message = z.string().min(1).max(512);

const field = z.strictObject({
  name: fieldPath.describe('The name of the field. A dot steps into a nested object.'),
  type: z.enum(FIELD_TYPES).describe('The type that the value must have.'),
  optional: z.boolean().default(false).describe('Whether the field may be absent or null.'),
  rule: expression.optional().describe('A CEL expression that must hold if the field is present.'),
  message: message.optional().describe('What to tell the owner when the expression is false.'),
  action: checkAction,
});

const check = z.strictObject({
  name: checkName.describe('The name of the check in metrics and reports.'),
  rule: expression.describe('A CEL expression that must hold for every record.'),
  message: message.optional().describe('What to tell the owner when the expression is false.'),
  action: checkAction,
});

export const recordShape = {
  fields: z.array(field).max(512).default([]).describe('The fields of a record, with their types.'),
  checks: z.array(check).max(256).default([]).describe('Conditions on the record as a whole.'),
};
