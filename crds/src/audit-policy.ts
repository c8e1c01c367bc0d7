import { z } from 'zod';
import { API_VERSION, gateway, metadata, topicMatches, topics } from './common.ts';
import { duration } from './durations.ts';

const reportEvery = z.strictObject({
  offsets: z
    .int()
    .min(1)
    .max(100_000_000)
    .default(10_000)
    .describe('The most offsets that one report covers.'),
  interval: duration.default('5s').describe('The longest time between two reports.'),
});

/**
 * The default for `maxUnverifiablePercent`. It is low enough to alert on a group whose offsets
 * mostly cannot be verified, and far above the share of a day that one crashed proxy affects.
 */
export const DEFAULT_MAX_UNVERIFIABLE_PERCENT = 5;

const namePattern = z
  .string()
  .min(1)
  .max(255)
  .regex(/^[^*]*\*?$/, 'must be a name, or a prefix that ends in *');

const fetchedBy = z.strictObject({
  group: namePattern.describe('The group that commits: its name, or a prefix that ends in *.'),
  clients: z
    .array(namePattern)
    .max(16)
    .default([])
    .describe(
      'The client ids that fetch for it, or prefixes that end in *. With none, its offsets are unverifiable.',
    ),
});

const specFields = z.strictObject({
  gateway,
  topics,
  consumerGroups: z
    .array(z.string().min(1).max(255))
    .max(256)
    .default([])
    .describe('Groups that must consume every record. Any other group seen is audited too.'),
  ignoreGroups: z
    .array(namePattern)
    .max(64)
    .default([])
    .describe(
      'Groups to leave out, such as those whose offsets a mirror writes. Exact names, or prefixes that end in *.',
    ),
  fetchedBy: z
    .array(fetchedBy)
    .max(64)
    .default([])
    .describe(
      'Groups in which one client commits and others fetch, as a driver and its executors do.',
    ),
  maxUnverifiablePercent: z
    .number()
    .min(0)
    .max(100)
    .default(DEFAULT_MAX_UNVERIFIABLE_PERCENT)
    .describe(
      "An alert fires when more than this share of a group's recent offsets is unverifiable and not acknowledged. 100 turns it off.",
    ),
  owner: z.string().min(1).max(128).optional().describe('The owner label of the alerts.'),
  reportEvery: reportEvery
    .prefault({})
    .describe(
      'When an audit report is sent: after so many offsets or so much time, whichever comes first.',
    ),
  deadline: duration
    .default('5m')
    .describe('A group that leaves records pending for longer is reported as stalled.'),
  brokerTier: z
    .enum(['OnDemand', 'Full'])
    .default('OnDemand')
    .describe(
      "When the auditor reads the topic's records from the brokers. OnDemand reads them only where the reports alone give no verdict. Full reads and hashes every record.",
    ),
});

export const auditPolicySpec = specFields.superRefine((spec, context) => {
  const refuse = (path: (string | number)[], message: string): void =>
    context.addIssue({ code: 'custom', path, message });

  spec.ignoreGroups.forEach((pattern, index) => {
    const required = spec.consumerGroups.find((group) => topicMatches(pattern, group));
    if (required !== undefined) {
      refuse(['ignoreGroups', index], leavesOut(pattern, required, 'consumerGroups requires'));
    }
    const fetchedFor = spec.fetchedBy.find(({ group }) => topicMatches(pattern, group));
    if (fetchedFor) {
      refuse(['ignoreGroups', index], leavesOut(pattern, fetchedFor.group, 'fetchedBy describes'));
    }
  });

  spec.fetchedBy.forEach(({ group }, index) => {
    const firstIndex = spec.fetchedBy.findIndex((entry) => entry.group === group);
    if (firstIndex === index) return;
    const message = `${JSON.stringify(group)} is listed twice. Put all its clients in one entry`;
    refuse(['fetchedBy', index, 'group'], message);
  });
});

function leavesOut(pattern: string, group: string, otherUse: string): string {
  return `${JSON.stringify(pattern)} leaves out the group ${JSON.stringify(group)}, which ${otherUse}. Remove one of the two`;
}

export const auditPolicy = z.strictObject({
  apiVersion: z.literal(API_VERSION),
  kind: z.literal('AuditPolicy'),
  metadata,
  spec: auditPolicySpec.describe('The topics whose delivery is audited.'),
  status: z.unknown().optional(),
});

export type AuditPolicy = z.infer<typeof auditPolicy>;
