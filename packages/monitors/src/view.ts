/** The monitors as the API shows them. Every time and every span is in milliseconds. */
import { MONITOR_KINDS } from '@kafka-gatekeeper/crds';
import { z } from 'zod';

export const monitorKind = z.enum(MONITOR_KINDS);

/**
 * - `waiting`: there is no whole window, or too little history, to judge by.
 * - `behind`: the log has not been read up to now, so nothing is known of the present.
 * - `over budget`: the monitor needs more memory than is left.
 */
export const monitorState = z.enum(['ok', 'failing', 'waiting', 'behind', 'over budget']);

export const seriesId = z.object({
  rule: z.string(),
  monitor: z.string(),
  topic: z.string(),
  owner: z.string().nullable().describe('Null for the series of the whole topic.'),
});

/** The values that are healthy. A side that is null has no bound. */
const band = z.object({ min: z.number().nullable(), max: z.number().nullable() });

/**
 * One point of a chart. Its value is a window's total, or else the longest silence (`freshness`),
 * the repeated keys (`unique`) or the largest magnitude (`outlier`) in its span.
 */
export const pastWindow = band.extend({
  start: z.int(),
  end: z.int(),
  value: z.number().nullable(),
  state: z.enum(['ok', 'failing', 'unjudged']),
});

const place = z.object({ partition: z.int(), offset: z.int() });

/** Where to look: offsets `[begin, end)` of a partition. Other owners' records may lie between. */
export const offsetRange = z.object({
  partition: z.int(),
  begin: z.int(),
  end: z.int(),
  first: place.optional().describe('For a duplicate: the earlier record with the same key.'),
});

/**
 * One series of one monitor. It never holds the contents of a unique key.
 *
 * The figures are a silence in milliseconds (`freshness`), records (`volume`), repeated keys
 * (`unique`), a total (`sum`) or a magnitude (`outlier`). The last two come from records' fields.
 */
export const seriesView = seriesId.extend({
  kind: monitorKind,
  per: z.enum(['topic', 'owner']),
  state: monitorState,
  since: z.int().describe('When the series came into this state.'),
  summary: z
    .string()
    .describe('What was expected and seen, or why nothing is judged. It holds no field value.'),
  fieldValues: z
    .boolean()
    .describe('Whether `expected`, `seen` and `windows` show what records hold in a field.'),
  expected: band.extend({ text: z.string() }).nullable(),
  seen: z.object({ value: z.number(), text: z.string() }).nullable(),
  offsets: z.array(offsetRange),
  windows: z.array(pastWindow).describe('Oldest first.'),
});

export type MonitorKind = z.infer<typeof monitorKind>;
export type MonitorState = z.infer<typeof monitorState>;
export type SeriesId = z.infer<typeof seriesId>;
export type PastWindow = z.infer<typeof pastWindow>;
export type OffsetRange = z.infer<typeof offsetRange>;
export type SeriesView = z.infer<typeof seriesView>;

/** The series for metrics, logs, and people who may not read the topic's records. */
export function withoutFieldValues(series: SeriesView): SeriesView {
  if (!series.fieldValues) return series;
  const windows = series.windows.map((each) => ({ ...each, value: null, min: null, max: null }));
  return { ...series, expected: null, seen: null, windows };
}
