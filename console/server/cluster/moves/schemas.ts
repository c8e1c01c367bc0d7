import { z } from 'zod';
import {
  brokerIds,
  moveFacts,
  moveStep,
  replicaTarget,
} from '@kafka-gatekeeper/stored/console-journal';
import { staleness } from '../../http/schemas.ts';

export const MAX_MOVED_PARTITIONS = 10_000;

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
    partitions: z.array(replicaTarget).min(1).max(MAX_MOVED_PARTITIONS),
  }),
]);

const load = z.object({ replicas: z.int(), leaders: z.int(), bytes: z.int() });

export const movePlan = z.object({
  partitions: z.array(moveStep),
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
      replicaTarget.extend({
        from: brokerIds.optional().describe('Refuse if the replicas are no longer these.'),
      }),
    )
    .min(1)
    .max(MAX_MOVED_PARTITIONS)
    .describe('The partitions of a plan can be sent as they are.'),
  throttle: throttleRate.nullable().describe('Bytes a second, or null for no limit.'),
});

export const moveSummary = moveFacts.extend({
  partitionCount: z.int(),
  partitionsDone: z.int(),
  partitionsBlocked: z.int(),
  bytesToCopy: z.int().nullable(),
  bytesCopied: z.int(),
  throttledResources: z.array(z.string()).describe('Where its throttle has not been removed yet.'),
});

export const moveDetail = staleness.extend({
  ...moveSummary.shape,
  partitions: z.array(
    moveStep.extend({
      done: z.boolean(),
      bytesCopied: z.int(),
      blocked: z.string().optional().describe('Why nothing can be copied now.'),
    }),
  ),
});

export const moveList = staleness.extend({ moves: z.array(moveSummary) });

export type MoveGoal = z.infer<typeof moveGoal>;
export type ReplicaTarget = z.infer<typeof replicaTarget>;
export type MoveStep = z.infer<typeof moveStep>;
export type BrokerLoad = z.infer<typeof load>;
export type MovePlan = z.infer<typeof movePlan>;
export type NewMove = z.infer<typeof newMove>;
export type MoveSummary = z.infer<typeof moveSummary>;
export type MoveDetail = z.infer<typeof moveDetail>;
