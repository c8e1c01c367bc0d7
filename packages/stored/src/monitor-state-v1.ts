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

/** JSON writes NaN as null. A list that is built from numbers alone keeps them unboxed. */
const numbers = z
  .custom<(number | null)[]>(
    (list) =>
      Array.isArray(list) && list.every((each) => each === null || typeof each === 'number'),
  )
  .transform((list) => {
    const unboxed: number[] = [];
    for (const each of list) unboxed.push(each ?? NaN);
    return unboxed.slice();
  });

/** A series of each kind of monitor. */
const seriesV1 = {
  freshness: series.extend({ named: z.boolean(), last: time, heard: z.boolean(), peaks }),
  windows: series.extend({
    named: z.boolean(),
    born: z.int(),
    firstRecord: z.int().nullable(),
    totals: numbers,
    norms: numbers,
    exact: decimal,
    failed: z.array(z.int()),
    open: z.array(
      z.object({ index: z.int(), count: z.int(), total: decimal, squares: z.number() }),
    ),
    strays: z.object({ count: z.int(), span }).nullable(),
    droppedIn: z.int().nullable(),
    past: z
      .object({ end: time, newest: time, reach: time, count: z.int(), strays: z.int() })
      .nullable(),
  }),
  outlier: series.extend({
    days: z.array(z.object({ day: z.int(), usual: sketch, outliers: sketch })),
    peaks,
  }),
  unique: series.extend({ peaks }),
};

/** Where some series lie in the document, as a list in gzipped JSON, and whose they are. */
const block = z.object({ begin: z.int(), end: z.int(), owners: z.array(z.string().nullable()) });
export type Block = z.infer<typeof block>;

/** Everything but the series. `read` gives what stands in for a monitor's blocks of them. */
export function headV1(
  read: <S>(blocks: Block[], schema: z.ZodType<S>) => Iterable<S>,
): z.ZodType<TopicState> {
  const blocksOf = <S>(schema: z.ZodType<S>): z.ZodType<Iterable<S>> =>
    z.array(block).transform((blocks) => read(blocks, schema));

  const freshness = z.object({
    kind: z.literal('freshness'),
    anyNamed: z.boolean(),
    series: blocksOf(seriesV1.freshness),
  });
  const windows = z.object({
    kind: z.literal('windows'),
    anyNamed: z.boolean(),
    next: z.int(),
    offsets: z.array(z.tuple([z.int(), ranges])),
    series: blocksOf(seriesV1.windows),
  });
  const outlier = z.object({
    kind: z.literal('outlier'),
    series: blocksOf(seriesV1.outlier),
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
    series: blocksOf(seriesV1.unique),
    incidents: z.array(incident),
  });

  const monitor = z.object({
    name: z.string(),
    meaning: z.string(),
    since: time,
    state: z.discriminatedUnion('kind', [freshness, windows, outlier, unique]),
  });

  return z.object({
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
}
