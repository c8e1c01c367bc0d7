/** The parts of a rule that let a team bring it in gently. */
import { z } from 'zod';
import { period } from '../durations.ts';
import { fieldPath } from './fields.ts';
import { ownerName } from './owner.ts';

const exemption = z.strictObject({
  owner: ownerName.describe('The owner whose violations are exempt.'),
  checks: z.array(fieldPath).min(1).max(256).optional().describe('Without it, every check.'),
  until: z.string().max(64).describe('When the exemption ends.'),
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
      above: z.number().min(0).max(1).optional().describe("The share of an owner's records."),
      for: period.optional().describe('How long the share must stay above that.'),
    })
    .optional()
    .describe("When this rule's violations raise an alert."),
};
