import { z } from 'zod';
import { staleness } from '../../http/schemas.ts';

export const MAX_MOVED_PARTITIONS = 10_000;

const brokerIds = z.array(z.int32().min(0)).min(1).max(64);
const partitionId = z.object({ topic: z.string().max(249), partition: z.int32().min(0) });
const target = partitionId.extend({ to: brokerIds.describe('The first is the preferred leader.') });
const topics = z.array(z.string()).max(1000).optional().describe('All topics, where left out.');

export const throttleRate = z
  .int()
  .min(1024)
  .describe('Bytes a second, for each broker and direction.');

export const moveGoal = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('drain'), brokers: brokerIds, topics }),
  z.strictObject({
    kind: z.literal('balance'),
    by: z.enum(['replicas', 'bytes']).default('replicas'),
    topics,
  }),
  z.strictObject({
    kind: z.literal('manual'),
    partitions: z.array(target).min(1).max(MAX_MOVED_PARTITIONS),
  }),
]);

const step = target.extend({
  from: brokerIds,
  bytesToCopy: z.int().nullable().describe('Null if no replica has told its size.'),
});

const load = z.object({ replicas: z.int(), leaders: z.int(), bytes: z.int() });

export const movePlan = z.object({
  partitions: z.array(step),
  bytesToCopy: z.int().nullable(),
  brokers: z.array(
    z.object({ id: z.int(), rack: z.string().nullable(), before: load, after: load }),
  ),
  warnings: z.array(z.string()),
});

export const newMove = z.strictObject({
  title: z.string().min(1).max(200).default('Move partitions'),
  partitions: z
    .array(
      target.extend({
        from: brokerIds.optional().describe('Refuse if the replicas are no longer these.'),
      }),
    )
    .min(1)
    .max(MAX_MOVED_PARTITIONS)
    .describe('The partitions of a plan can be sent as they are.'),
  throttle: throttleRate.nullable().describe('Bytes a second, or null for no limit.'),
});

const moveFacts = z.object({
  id: z.string(),
  title: z.string(),
  state: z.enum(['starting', 'running', 'cancelling', 'completed', 'cancelled', 'failed']),
  startedBy: z.string(),
  startedAt: z.int(),
  cancelledBy: z.string().optional(),
  endedAt: z.int().optional(),
  error: z.string().optional(),
  throttle: z.int().nullable(),
});

export const storedMove = moveFacts.extend({
  partitions: z.array(step),
  /** The settings that the throttle overwrote. They are stored first, and kept until restored. */
  restore: z.array(
    z.object({
      kind: z.enum(['topic', 'broker']),
      name: z.string(),
      settings: z.record(z.string(), z.string().nullable()),
    }),
  ),
  /** The indexes in `partitions` of the partitions that had arrived when the move ended. */
  arrived: z.array(z.int()).optional(),
});

export const moveSummary = moveFacts.extend({
  partitionCount: z.int(),
  partitionsDone: z.int(),
  bytesToCopy: z.int().nullable(),
  bytesCopied: z.int(),
  throttledResources: z.array(z.string()).describe('Where its throttle has not been removed yet.'),
});

export const moveDetail = staleness.extend({
  ...moveSummary.shape,
  partitions: z.array(step.extend({ done: z.boolean(), bytesCopied: z.int() })),
});

export const moveList = staleness.extend({ moves: z.array(moveSummary) });

export type MoveGoal = z.infer<typeof moveGoal>;
export type ReplicaTarget = z.infer<typeof target>;
export type MoveStep = z.infer<typeof step>;
export type BrokerLoad = z.infer<typeof load>;
export type MovePlan = z.infer<typeof movePlan>;
export type NewMove = z.infer<typeof newMove>;
export type StoredMove = z.infer<typeof storedMove>;
export type MoveSummary = z.infer<typeof moveSummary>;
export type MoveDetail = z.infer<typeof moveDetail>;
export type MoveList = z.infer<typeof moveList>;
