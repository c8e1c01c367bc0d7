/** The daily history as the API shows it. */
import { z } from 'zod';
import { CATEGORIES } from './categories.ts';
import type { PeriodReport, ReportFilter } from './report.ts';

/**
 * The audit's categories, and `unrecorded` for offsets whose verdict the ledger dropped before the
 * daily history saved it.
 */
export const dayCategory = z.enum([...CATEGORIES, 'unrecorded']);

const day = z.iso.date('must be a date such as 2026-03-01');

export const dayFilter = z.object({
  from: day.optional().describe('The first UTC day. By default, 30 days before `to`.'),
  to: day.optional().describe('The last UTC day. By default, today.'),
  topic: z.string().optional(),
  group: z.string().optional(),
});

const partitionBounds = z.object({
  topicId: z.string(),
  partition: z.int(),
  begin: z.int().describe("The partition's end when the day began."),
  end: z.int().describe("The partition's end when the day ended, or now."),
  first: z
    .literal(true)
    .optional()
    .describe("The history's first day for this partition, which holds all earlier offsets too."),
});

const groupCounts = z.object({
  group: z.string(),
  required: z.boolean(),
  offsets: z.record(dayCategory, z.int()).describe("The day's offsets by their verdict."),
  withheld: z.int().describe('Quarantined records that were kept from the group during the day.'),
  committed: z
    .array(z.int().nullable())
    .describe('Its committed offsets as last seen that day, in the order of `partitions`.'),
});

export const topicDay = z.object({
  day,
  topic: z.string(),
  policy: z.string(),
  owner: z.string(),
  partitions: z.array(partitionBounds),
  groups: z.array(groupCounts),
});

export const dayList = z.object({
  days: z.array(topicDay).describe('One entry for each day and topic, oldest first.'),
  damaged: z
    .array(day)
    .describe('Days of which some or all is missing, because a stored record is damaged.'),
  next: day.optional().describe('The answer was too large. Ask again with this as `from`.'),
  problem: z.string().optional().describe('Why this replica cannot bring the history up to date.'),
});

export type DayCategory = z.infer<typeof dayCategory>;
export type DayFilter = z.infer<typeof dayFilter>;
export type TopicDay = z.infer<typeof topicDay>;
export type DayList = z.infer<typeof dayList>;

export interface DayHistory {
  /** Throws a RangeError if the period ends before it starts. */
  list(filter: DayFilter): Promise<DayList>;
  /** Throws a RangeError if the filter names no period. */
  report(filter: ReportFilter): Promise<PeriodReport>;
}
