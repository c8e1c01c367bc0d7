/** Version 1 of a topic's monitor state. packages/monitors/src/state.ts says what the fields mean. */
import { z } from 'zod';
import type { TopicState } from '@kafka-gatekeeper/monitors';

const time = z.number();
const offsets = z.array(z.int());
const span = z.tuple([time, time]);
const mark = z.object({ time, offsets });
const place = z.object({ partition: z.int(), offset: z.int() });
const ranges = z.array(
  z.object({ partition: z.int(), begin: z.int(), end: z.int(), first: place.optional() }),
);
const peaks = z.array(z.tuple([time, z.number(), z.number().nullable()]));
const series = z.object({ owner: z.string().nullable(), since: time });
const decimal = z.string().regex(/^-?\d+(\.\d+)?(e[+-]\d+)?$/);
const sketch = z.object({ buckets: z.array(z.number()), counts: z.array(z.int()) });

const incident = series.extend({ until: time.nullable(), count: z.int(), offsets: ranges });

const freshness = z.object({
  kind: z.literal('freshness'),
  series: z.array(series.extend({ last: time, heard: z.boolean(), peaks })),
});

const windows = z.object({
  kind: z.literal('windows'),
  next: z.int(),
  offsets: z.array(z.tuple([z.int(), ranges])),
  series: z.array(
    series.extend({
      born: z.int(),
      firstRecord: z.int().nullable(),
      totals: z.array(z.number().nullable()),
      norms: z.array(z.number()),
      exact: decimal,
      failed: z.array(z.int()),
      open: z.array(
        z.object({ index: z.int(), count: z.int(), total: decimal, squares: z.number() }),
      ),
      strays: z.object({ count: z.int(), span }).nullable(),
      droppedIn: z.int().nullable(),
    }),
  ),
});

const outlier = z.object({
  kind: z.literal('outlier'),
  series: z.array(
    series.extend({
      days: z.array(z.object({ day: z.int(), usual: sketch, outliers: sketch })),
      peaks,
    }),
  ),
  incidents: z.array(
    incident.extend({ worst: z.object({ magnitude: z.number(), usual: z.number() }) }),
  ),
});

const unique = z.object({
  kind: z.literal('unique'),
  checkpoints: z.array(mark).min(1),
  comparedTo: offsets,
  suspects: z.array(
    z.object({ owner: z.string(), first: place, second: place, count: z.int(), offsets: ranges }),
  ),
  series: z.array(series.extend({ peaks })),
  incidents: z.array(incident),
});

const monitor = z.object({
  name: z.string(),
  meaning: z.string(),
  since: time,
  state: z.discriminatedUnion('kind', [freshness, windows, outlier, unique]),
});

export const topicStateV1: z.ZodType<TopicState> = z.object({
  topic: z.string(),
  origin: time,
  positions: offsets,
  marks: z.array(mark).min(1),
  outages: z.array(span),
  rules: z.array(
    z.object({
      name: z.string(),
      countedTo: offsets,
      ownerMap: z.array(z.tuple([z.string(), z.string()])),
      monitors: z.array(monitor),
    }),
  ),
});
