import { qualitySample } from '@kafka-gatekeeper/stored/quality';
import { z } from 'zod';
import { staleness } from '../http/schemas.ts';

export const timeWindow = z.enum(['5m', '15m', '1h', '6h', '24h']);

export const qualityFilter = z.object({
  window: timeWindow.default('1h'),
  owner: z.string().optional(),
  topic: z.string().optional(),
});

export const violationFilter = qualityFilter.extend({
  rule: z.string().optional(),
  check: z.string().optional(),
});

const counts = z.object({
  records: z.int(),
  invalid: z.int().describe('Records with at least one violation.'),
  violations: z.int(),
  lastViolationAt: z.int().nullable(),
});

const checkCounts = z.object({
  rule: z.string(),
  check: z.string(),
  reason: z.string(),
  message: z.string().nullable().describe('The message of a recent violation.'),
  violations: z.int(),
  records: z
    .int()
    .describe('The selected records that its rule checked, on the topics where it failed.'),
  owners: z.int(),
  topics: z.array(z.string()),
  lastViolationAt: z.int(),
});

const skippedCheck = z.object({
  rule: z.string(),
  check: z.string(),
  skipped: z.int().describe('Records that passed because a field it needs is absent or mistyped.'),
  records: z
    .int()
    .describe('The records that its rule checked, on the topics where it was skipped.'),
  topics: z.array(z.string()),
});

const exemptViolations = z.object({
  owner: z.string(),
  rule: z.string(),
  check: z.string(),
  violations: z.int(),
  topics: z.array(z.string()),
  lastViolationAt: z.int(),
});

const failingClient = z.object({
  clientId: z.string(),
  topic: z.string(),
  owner: z.string(),
  rule: z.string(),
  check: z.string(),
  violations: z.int(),
});

const topicCheckResult = z.object({
  topic: z.string(),
  rule: z.string(),
  check: z.string(),
  passed: z
    .int()
    .describe("The topic's other records, except those that the rule left out or could not read."),
  failed: z.int().describe('Includes the failures of exempt owners.'),
  skipped: z.int(),
});

export const proxyReport = z.object({
  incarnation: z.string(),
  host: z.string(),
  facility: z.string(),
  revision: z.string(),
  sidecar: z.boolean().optional(),
  otherRules: z
    .array(z.string())
    .optional()
    .describe("A sidecar's rules that the auditor lacks, or has in another version."),
  lastReportAt: z.int(),
  state: z
    .enum(['reporting', 'stopped', 'silent'])
    .describe('A silent proxy was killed before its last summary, or cannot reach Kafka.'),
});

export const qualityReport = staleness.extend({
  window: timeWindow,
  from: z.int().describe('The start of the window, rounded down to a step of the timeline.'),
  totals: counts
    .extend({ uninspectedBatches: z.int() })
    .nullable()
    .describe('Null if no proxy has reported in the window.'),
  owners: z
    .array(counts.extend({ owner: z.string(), topCheck: z.string().nullable() }))
    .describe('A record counts for each owner that a rule assigns it to, and once in the totals.'),
  topics: z.array(counts.extend({ topic: z.string(), uninspectedBatches: z.int() })),
  checks: z.array(checkCounts),
  clients: z.array(failingClient).describe('By client id and check: the 500 with most violations.'),
  unlistedClientViolations: z.int().describe('Violations whose client is not in that list.'),
  skippedChecks: z
    .array(skippedCheck)
    .describe('Not counted by owner, so empty under that filter.'),
  exempt: z
    .array(exemptViolations)
    .describe('Violations that an exemption covered. They make no record invalid.'),
  checkResults: z
    .array(topicCheckResult)
    .describe('Each check that was failed or skipped. Empty under the owner filter.'),
  timeline: z.array(z.object({ at: z.int(), records: z.int(), invalid: z.int() })),
  proxies: z.array(proxyReport),
  unreadSummaries: z.int().describe('Summaries in the window that this version cannot read.'),
});

export const violationList = staleness.extend({ records: z.array(qualitySample) });

export type TimeWindow = z.infer<typeof timeWindow>;
export type QualityFilter = z.infer<typeof qualityFilter>;
export type ViolationFilter = z.infer<typeof violationFilter>;
export type QualityCounts = z.infer<typeof counts>;
export type CheckCounts = z.infer<typeof checkCounts>;
export type FailingClient = z.infer<typeof failingClient>;
export type SkippedCheck = z.infer<typeof skippedCheck>;
export type ExemptViolations = z.infer<typeof exemptViolations>;
export type TopicCheckResult = z.infer<typeof topicCheckResult>;
export type ProxyReport = z.infer<typeof proxyReport>;
export type QualityReport = z.infer<typeof qualityReport>;
