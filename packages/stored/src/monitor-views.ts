/**
 * What auditors tell each other in the monitors' topic, beside the monitors' state: how a topic's
 * series stand, and which owners have been acknowledged as gone.
 */
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import {
  seriesId,
  seriesView,
  type SeriesId,
  type SeriesView,
} from '@kafka-gatekeeper/monitors/view';
import type { NewRecord } from '@kafka-gatekeeper/wire';

export const MONITOR_VIEWS_VERSION = 1;
/** The key of a part of a view is this prefix, the topic's name, a slash and the part's index. */
export const VIEW_KEY = 'view/';
/** The key of an acknowledgement is this prefix and a random id. */
export const GONE_KEY = 'gone/';
/** Keeps a part well under a broker's default size limit. */
const SERIES_IN_A_PART = 250;

export const viewPart = z.object({
  version: z.literal(MONITOR_VIEWS_VERSION),
  topic: z.string(),
  /** When the view was taken. It is the same in all parts. */
  time: z.int(),
  index: z.int().min(0),
  parts: z.int().min(1),
  series: z.array(seriesView),
});

export const goneOwner = z.object({
  version: z.literal(MONITOR_VIEWS_VERSION),
  series: seriesId,
  by: z.string(),
});

export type ViewPart = z.infer<typeof viewPart>;
export type GoneOwner = z.infer<typeof goneOwner>;

function record(key: string, value: ViewPart | GoneOwner): NewRecord {
  return { key: Buffer.from(key), value: Buffer.from(JSON.stringify(value)) };
}

export function encodeView(topic: string, time: number, all: readonly SeriesView[]): NewRecord[] {
  const parts = Math.max(1, Math.ceil(all.length / SERIES_IN_A_PART));
  return Array.from({ length: parts }, (_, index) => {
    const series = all.slice(index * SERIES_IN_A_PART, (index + 1) * SERIES_IN_A_PART);
    const part = { version: MONITOR_VIEWS_VERSION, topic, time, index, parts, series } as const;
    return record(`${VIEW_KEY}${topic}/${index}`, part);
  });
}

export function encodeGoneOwner(series: SeriesId, by: string): NewRecord {
  return record(GONE_KEY + randomUUID(), { version: MONITOR_VIEWS_VERSION, series, by });
}
