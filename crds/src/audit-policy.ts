import { z } from 'zod';
import { API_VERSION, gateway, metadata, topics } from './common.ts';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

const duration = z
  .string()
  .max(32)
  .regex(/^([1-9][0-9]{0,5}(ms|s|m|h))+$/, 'must be a duration such as 500ms, 5s or 1h30m');

/** Converts a duration that the schema has accepted. */
export function durationMs(text: string): number {
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/(\d+)(ms|s|m|h)/g)) {
    total += Number(amount) * UNIT_MS[unit!]!;
  }
  return total;
}

const reportEvery = z.strictObject({
  offsets: z.int().min(1).max(100_000_000).default(10_000).describe('Offsets in one report.'),
  interval: duration.default('5s').describe('The longest time between two reports.'),
});

export const auditPolicySpec = z.strictObject({
  gateway,
  topics,
  consumerGroups: z
    .array(z.string().min(1).max(255))
    .max(256)
    .default([])
    .describe('Groups that must consume every record. Any other group seen is audited too.'),
  owner: z.string().min(1).max(128).optional().describe('The owner label of the alerts.'),
  reportEvery: reportEvery.prefault({}).describe('When to report: whichever comes first.'),
  deadline: duration
    .default('5m')
    .describe('A group that leaves records pending for longer is reported as stalled.'),
  brokerTier: z
    .enum(['OnDemand', 'Full'])
    .default('OnDemand')
    .describe('OnDemand reads the log only to settle a doubt. Full hashes every record.'),
});

export const auditPolicy = z.strictObject({
  apiVersion: z.literal(API_VERSION),
  kind: z.literal('AuditPolicy'),
  metadata,
  spec: auditPolicySpec.describe('The topics whose delivery is audited.'),
  status: z.unknown().optional(),
});

export type AuditPolicySpec = z.infer<typeof auditPolicySpec>;
export type AuditPolicy = z.infer<typeof auditPolicy>;
