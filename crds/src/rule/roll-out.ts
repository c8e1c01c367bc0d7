/** The parts of a rule that let a team bring it in gently. */
import { z } from 'zod';
import { period } from '../durations.ts';
import { fieldPath } from './fields.ts';
import { ownerName } from './owner.ts';

const exemption = z.strictObject({
  owner: ownerName.describe('The owner whose violations are exempt, as owner.map names it.'),
  checks: z
    .array(fieldPath)
    .min(1)
    .max(256)
    .optional()
    .describe('The names of the exempt fields and checks. Without it, all are exempt.'),
  until: z
    .string()
    .max(64)
    .describe(
      'When the exemption ends, such as 2027-03-01T09:00:00Z. A date alone means the start of that day in UTC.',
    ),
  reason: z.string().min(1).max(512).optional().describe('Why the owner is exempt.'),
});

export const rollOut = {
  exemptions: z
    .array(exemption)
    .max(256)
    .optional()
    .describe('Violations that are counted, but neither enforced nor alerted, until a set time.'),
  alert: z
    .strictObject({
      above: z
        .number()
        .min(0)
        .max(1)
        .optional()
        .describe("The share of an owner's records that may be bad, such as 0.01 for 1%."),
      for: period.optional().describe('How long the share must stay above that.'),
    })
    .optional()
    .describe("When this rule's violations raise an alert. Without it, the first one does."),
};
