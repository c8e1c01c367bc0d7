/** The audit as the API shows it. Every range is half-open, and every time is in milliseconds. */
import { REASONS, VERDICTS } from '../verdicts.ts';
import { z } from 'zod';
import { CATEGORIES } from './categories.ts';

export const verdict = z.enum(VERDICTS);

export const category = z.enum(CATEGORIES);

export const reason = z.enum(REASONS);

export const span = z.object({ begin: z.int(), end: z.int() });

export const judgedRange = span.extend({
  verdict,
  reason: reason.optional(),
  withheld: z.int().optional().describe('Quarantined records in the range, which no group gets.'),
  acknowledged: z
    .literal(true)
    .optional()
    .describe('Someone has acknowledged this unverifiable range.'),
  remedy: z.string().optional().describe('For an unverifiable range: what would remove the doubt.'),
});

export const witness = z.object({
  tier: z.string(),
  host: z.string(),
  facility: z.string(),
  client: z.string(),
});

const acknowledgement = z.object({ by: z.string(), at: z.int(), note: z.string() });

export const finding = z.object({
  id: z.string(),
  verdict: z.enum(['skipped', 'lost', 'corrupt', 'stalled']),
  reason,
  topic: z.string(),
  topicId: z.string(),
  partition: z.int(),
  group: z.string().nullable().describe('Null when the fault is in the log, and hits every group.'),
  begin: z.int(),
  end: z.int(),
  tier: z.enum(['broker', 'consumer', 'application']).describe('The tier that lacks the records.'),
  policy: z.string(),
  owner: z.string(),
  evidence: z.string().describe('What the auditor saw, as a sentence.'),
  witnesses: z.array(witness).describe('The proxies and clients that reported on these records.'),
  foundAt: z.int(),
  state: z.enum(['open', 'acknowledged', 'resolved']),
  acknowledgement: acknowledgement.optional().describe('The first.'),
  laterAcknowledgements: z.array(acknowledgement).optional().describe('Oldest first.'),
  resolvedAt: z.int().optional(),
});

export const groupView = z.object({
  group: z.string(),
  required: z.boolean(),
  start: z.int().describe('The group is not expected to read below this offset.'),
  committed: z.int().nullable(),
  stalled: z.boolean(),
  redelivered: z.int().describe('Offsets that were served more than once.'),
  withheld: z.int().describe('Quarantined records that the gateway kept from this group.'),
  clients: z.array(z.string()),
  served: z.array(span).describe('The consumer tier: what its clients were served.'),
  ranges: z.array(judgedRange),
});

export const partitionView = z.object({
  topic: z.string(),
  topicId: z.string(),
  partition: z.int(),
  deleted: z
    .boolean()
    .describe(
      'The topic is gone. It stays listed while a finding or an unverifiable range is open.',
    ),
  policy: z.string(),
  owner: z.string(),
  maxUnverifiablePercent: z.number().optional().describe("The policy's limit for each group."),
  produced: z.array(span).describe('The producer tier: what was acknowledged to producers.'),
  log: span.describe('The broker tier: from the log start offset to the high watermark.'),
  faults: z.array(judgedRange).describe('What is lost or corrupt in the log itself.'),
  blindBelow: z
    .int()
    .describe('Reports about offsets below this may be missing, so a loss there can go unnoticed.'),
  groups: z.array(groupView),
});

export const offsetCounts = z.record(category, z.int());

export const doubt = z.object({
  reason: reason.optional(),
  offsets: z.int(),
  remedy: z.string().describe('What would remove the doubt.'),
});

export const unauditedGroup = z.object({
  topic: z.string(),
  group: z.string(),
  reason: z.enum(['share-group']),
});

export const unverifiableRanges = z.object({
  topic: z.string(),
  partition: z.int(),
  group: z.string(),
  ranges: z.array(span),
});

export const topicSummary = z.object({
  topic: z.string(),
  policy: z.string(),
  owner: z.string(),
  partitions: z.int(),
  openFindings: z.int(),
  groups: z.array(
    z.object({
      group: z.string(),
      required: z.boolean(),
      verdict: category.describe('The worst verdict of any range.'),
      offsets: offsetCounts,
      withheld: groupView.shape.withheld,
      unverifiableRanges: z.int(),
      unacknowledged: z
        .array(doubt)
        .describe('Unverifiable offsets that nobody has acknowledged, the commonest reason first.'),
      stalledPartitions: z.int(),
      openFindings: z.int(),
    }),
  ),
});

export const freshness = z.object({
  policies: z.int().describe('How many AuditPolicies are loaded.'),
  loaded: z.boolean().describe('False until this replica has read the stored state.'),
  updatedAt: z
    .int()
    .nullable()
    .describe('When the slowest shard of the ledger last made progress.'),
  stale: z.boolean(),
  staleCause: z.string().optional(),
});

const notAudited = z
  .array(unauditedGroup)
  .describe('Groups that read an audited topic, and that the audit cannot judge.');

export const auditOverview = freshness.extend({ topics: z.array(topicSummary), notAudited });
export const partitionList = freshness.extend({ partitions: z.array(partitionView), notAudited });
export const acknowledgedRanges = z.object({ acknowledged: z.array(unverifiableRanges) });
export const findingList = freshness.extend({ findings: z.array(finding) });

export type { Reason, Verdict } from '../verdicts.ts';
export type Category = z.infer<typeof category>;
export type Span = z.infer<typeof span>;
export type Doubt = z.infer<typeof doubt>;
export type UnauditedGroup = z.infer<typeof unauditedGroup>;
export type UnverifiableRanges = z.infer<typeof unverifiableRanges>;
export type AcknowledgedRanges = z.infer<typeof acknowledgedRanges>;
export type JudgedRange = z.infer<typeof judgedRange>;
export type Witness = z.infer<typeof witness>;
export type Acknowledgement = z.infer<typeof acknowledgement>;
export type Finding = z.infer<typeof finding>;
export type GroupView = z.infer<typeof groupView>;
export type PartitionView = z.infer<typeof partitionView>;
export type TopicSummary = z.infer<typeof topicSummary>;
export type Freshness = z.infer<typeof freshness>;
export type AuditOverview = z.infer<typeof auditOverview>;
export type PartitionList = z.infer<typeof partitionList>;
export type FindingList = z.infer<typeof findingList>;

/** The whole audit, as any replica can serve it. */
export interface AuditView {
  freshness(): Freshness;
  /** Sorted by topic and partition. A live topic comes before a deleted one of the same name. */
  partitions(): readonly PartitionView[];
  /** Newest first. */
  findings(): readonly Finding[];
  /**
   * Acknowledges a finding in any state. Resolves once the view shows that, or shows the finding
   * to be full. Undefined for an unknown id.
   */
  acknowledge(id: string, by: string, note: string): Promise<Finding | undefined>;
  /** Acknowledges the ranges, and resolves once the view shows that. */
  acknowledgeUnverifiable(
    ranges: readonly UnverifiableRanges[],
    by: string,
    note: string,
  ): Promise<void>;
}
