import { recordStory } from '@kafka-gatekeeper/jobs/find';
import { z } from 'zod';

const topic = z.string().regex(/^[\w.-]{1,249}$/, "must be a topic's name");
const partition = z.int32().min(0);
const offset = z.int().min(0);
/** The latest time that a `Date` can hold. */
const time = z.int().min(0).max(8.64e15);

export const recordSearch = z
  .object({
    topic,
    order: z.enum(['newest', 'oldest']).default('newest'),
    partition: partition.optional(),
    offset: offset.optional().describe('The offset to start at, in either order.'),
    since: time.optional(),
    until: time.optional(),
    key: z.string().max(1000).optional(),
    where: z.string().max(2000).optional().describe('A CEL condition.'),
    limit: z.int().min(1).max(100).default(25),
    cursor: z.string().max(100_000).optional().describe('From the result of the same search.'),
  })
  .refine((search) => search.offset === undefined || search.partition !== undefined, {
    path: ['partition'],
    error: 'an offset needs a partition',
  })
  .refine(({ since = 0, until = Infinity }) => since < until, {
    path: ['until'],
    error: 'must be after the start',
  });

export const recordPlace = z
  .object({
    topic,
    partition: partition.optional(),
    offset: offset.optional(),
    letterId: z.string().max(200).optional().describe('For a record that is only a dead letter.'),
  })
  .refine(({ offset, letterId }) => (offset === undefined) !== (letterId === undefined), {
    error: 'give a partition and an offset, or else a letterId',
  });

export const recordTrace = z.object({
  story: recordStory
    .optional()
    .describe('Absent if there is no such record, or the caller may not see it.'),
  notes: z.array(z.string()),
});

export type RecordSearch = z.output<typeof recordSearch>;
export type RecordPlace = z.infer<typeof recordPlace>;
export type RecordTrace = z.infer<typeof recordTrace>;
