import { monitorState, seriesId, seriesView } from '@kafka-gatekeeper/monitors/view';
import { z } from 'zod';

const alertOwner = z
  .string()
  .describe("Who is alerted: the series' owner, or else the rule's default owner.");

export const seriesFilter = z.object({
  state: monitorState.optional(),
  topic: z.string().optional(),
  rule: z.string().optional(),
  owner: z.string().optional().describe('Matches `alertOwner` exactly.'),
  search: z
    .string()
    .max(200)
    .optional()
    .describe('Words that all occur in the names of the owner, monitor, kind, rule or topic.'),
  page: z.coerce.number<number>().int().min(1).default(1),
  pageSize: z.coerce.number<number>().int().min(1).max(500).default(25),
});

/** Every viewer sees these, so they leave out all that may be a field's value. */
const listedSeries = seriesId
  .extend(seriesView.pick({ kind: true, per: true, state: true, since: true, summary: true }).shape)
  .extend({ alertOwner });

export const seriesList = z.object({
  series: z.array(listedSeries),
  page: z.int().describe('The page that was asked for, or the last one if there are fewer.'),
  total: z.int().describe('The series that match, on all pages.'),
  counts: z.record(monitorState, z.int()).describe('The series that match, but for `state`.'),
  topics: z.array(z.string()).describe('Every topic that has a series.'),
  declared: z.int().describe('The monitors of the rules in force.'),
  withoutSeries: z
    .array(seriesId.pick({ rule: true, monitor: true }))
    .describe('The monitors that have no series yet.'),
});

export const seriesQuery = seriesId.extend({
  owner: z.string().optional().describe('Absent or empty for the series of the whole topic.'),
});

export const shownSeries = seriesView.extend({
  alertOwner,
  hidden: z
    .object({ groups: z.array(z.string()).describe('The OIDC groups that may see them.') })
    .optional()
    .describe('Present if the figures are left out, because the caller may not see them.'),
});

export const goneOwner = z.strictObject({
  ...seriesId.shape,
  owner: z.string().min(1),
  note: z.string().max(1000).optional().describe('Goes into the change log.'),
});

export type SeriesFilter = z.infer<typeof seriesFilter>;
export type ListedSeries = z.infer<typeof listedSeries>;
export type SeriesList = z.infer<typeof seriesList>;
export type ShownSeries = z.infer<typeof shownSeries>;
