import { qualitySample } from '@kafka-gatekeeper/stored/quality';
import { z } from 'zod';
import { violationList } from './schemas.ts';

const shownSample = qualitySample.extend({
  hidden: z
    .object({
      reason: z
        .enum(['no-rule', 'not-in-team'])
        .describe("No rule in force allows samples, or the caller is not in the owner's team."),
      groups: z.array(z.string()).describe('The OIDC groups that see the contents, beside admins.'),
    })
    .optional()
    .describe('Why the contents that a proxy sent are left out.'),
});

export const shownViolations = violationList.extend({ records: z.array(shownSample) });

export type ShownSample = z.infer<typeof shownSample>;
export type ShownViolations = z.infer<typeof shownViolations>;
