/**
 * The summaries of data quality that proxies send the console. Each counts only what its proxy has
 * seen since the previous summary.
 */
import { z } from 'zod';

export const QUALITY_VERSION = 1;
/** A running proxy sends a summary at least this often, even if it has nothing to report. */
export const QUALITY_HEARTBEAT_MS = 15_000;

/** The topic has one partition, so that every reader sees a proxy's summaries in order. */
export function qualityTopic(prefix: string): {
  name: string;
  partitions: number;
  config: Record<string, string>;
} {
  const config = {
    'cleanup.policy': 'delete',
    'message.timestamp.type': 'LogAppendTime',
    'retention.ms': String(25 * 3_600_000),
    'segment.ms': String(3_600_000),
    'retention.bytes': String(2 ** 30),
    'segment.bytes': String(2 ** 27),
  };
  return { name: `${prefix}.quality`, partitions: 1, config };
}

const count = z.int().min(0);
const label = z.string().max(512);
const failedCheck = z.object({ rule: label, check: label, reason: label });

export const qualitySample = z.object({
  time: z.int(),
  topic: label,
  partition: z.int(),
  offset: z.int().nullable().describe('Null if the batch was refused, or not confirmed.'),
  refused: z.boolean().describe('The gateway failed its batch, so it is not in the log.'),
  clientId: label.nullable(),
  action: label,
  violations: z.array(failedCheck.extend({ owner: label, message: z.string().max(1024) })).max(16),
  contents: z
    .object({
      rule: label.describe('The rule that allows it to be shown.'),
      text: z.string().max(4096).describe('JSON if the value decodes, and otherwise text or hex.'),
      bytes: count.describe('The size of the whole value, or of its JSON if it decodes.'),
      cut: z.boolean(),
    })
    .optional(),
});

const ownerCount = z.object({
  topic: label,
  owner: label,
  /**
   * `valid` and `invalid` count the records whose primary owner this is, so each record counts for
   * only one owner.
   */
  valid: count,
  invalid: count,
  /**
   * `secondary` and `assignedElsewhere` appear only where rules give one record different owners,
   * or where a rule's `when` leaves records out. `OwnerCounts` in the rules package explains them.
   * Older proxies do not send them, and older auditors ignore them.
   */
  secondary: z.object({ valid: count, invalid: count }).optional(),
  assignedElsewhere: z.array(z.object({ rule: label, records: count })).optional(),
  checks: z.array(failedCheck.extend({ count })),
});

export const qualitySummary = z.object({
  version: z.literal(QUALITY_VERSION),
  /**
   * A new id for each start of a proxy. With `sequence`, it lets a reader drop a duplicate write.
   */
  incarnation: label,
  sequence: count,
  /** True in the last summary of a proxy that shut down cleanly. */
  final: z.boolean(),
  time: z.int(),
  host: label,
  facility: label,
  revision: label,
  /** True for a sidecar, which stops with its application. Older proxies do not send this. */
  sidecar: z.boolean().optional(),
  /**
   * The edition of each rule, by name. Only a sidecar sends this: it has only some of the rules, so
   * its revision compares with nobody else's.
   */
  editions: z.array(z.tuple([label, label])).optional(),
  /**
   * Only in a bare heartbeat, from a proxy that publishes no quality data: the topics to which it
   * has passed records since its last one.
   */
  carried: z.array(label).optional(),
  counts: z.array(ownerCount),
  uninspected: z.array(z.object({ topic: label, batches: count })),
  /**
   * How often each check was skipped. Older proxies do not send this, and older auditors ignore it.
   */
  skipped: z.array(z.object({ topic: label, rule: label, check: label, count })).optional(),
  /**
   * The violations from which their owner was exempt. They are in none of `counts`' checks, and
   * make no record invalid. Older proxies do not send this, and older auditors ignore it.
   */
  exempt: z.array(failedCheck.extend({ topic: label, owner: label, count })).optional(),
  /**
   * The violations in `counts` once more, by client id, for as many clients as fit. Older proxies do
   * not send this, and older auditors ignore it.
   */
  clients: z
    .array(
      z.object({ topic: label, owner: label, rule: label, check: label, clientId: label, count }),
    )
    .optional(),
  samples: z.array(qualitySample),
});

export type QualitySample = z.infer<typeof qualitySample>;
export type QualitySummary = z.infer<typeof qualitySummary>;
