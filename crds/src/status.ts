/**
 * The `status` that the operator writes on each resource, and the audit summary that it copies from
 * the auditor.
 */
import { z } from 'zod';
import { loadedStatus } from './rendered.ts';

const count = z.int().min(0);

const condition = z.object({
  type: z.string().max(63).describe('Ready, Reconciling, Stalled or SchemaMismatch.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether the condition holds.'),
  reason: z.string().max(128).describe('The cause in one word, for programs.'),
  message: z.string().max(32_768).describe('The cause in a sentence, for people.'),
  observedGeneration: z.int().optional().describe('The generation that this condition describes.'),
  lastTransitionTime: z.iso.datetime().describe('When the status last changed.'),
});

export const auditSummary = z.object({
  partitions: count.describe('Partitions under audit.'),
  consumerGroups: count.describe('Consumer groups under audit.'),
  openFindings: count.describe(
    'Losses, skips, corruptions and stalls that nobody has acknowledged.',
  ),
  stalledGroups: count.describe('Groups that have left records pending past the deadline.'),
  unverifiableRanges: count.describe('Ranges for which the evidence is incomplete.'),
});

export const gatekeeperRuleStatus = z.object({
  observedGeneration: z
    .int()
    .default(-1)
    .describe('The last generation that the operator has reconciled.'),
  activeGeneration: z
    .int()
    .optional()
    .describe('The generation given to the proxies: the last good one, if the newest is refused.'),
  bootstrapServer: z.string().optional().describe('Where clients reach the gateway.'),
  conditions: z
    .array(condition)
    .max(8)
    .optional()
    .describe('Ready means that every ready proxy has loaded this generation.'),
});

export const auditPolicyStatus = gatekeeperRuleStatus.extend({
  summary: auditSummary
    .optional()
    .describe('What the audit shows now. Absent while the auditor cannot be reached.'),
});

/** The body of the auditor's `GET /status`. */
export const auditorStatus = z.object({
  resources: loadedStatus.shape.resources,
  /** Absent until the auditor has loaded its saved state from Kafka. */
  policies: z
    .array(z.object({ namespace: z.string().optional(), name: z.string(), summary: auditSummary }))
    .optional(),
});

export type StatusCondition = z.infer<typeof condition>;
export type AuditSummary = z.infer<typeof auditSummary>;
/** The status of a GatekeeperRule or an AuditPolicy. Only a policy has `summary`. */
export type ResourceStatus = z.infer<typeof auditPolicyStatus>;
export type AuditorStatus = z.infer<typeof auditorStatus>;
