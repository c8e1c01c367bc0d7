/** Checks over a stream of records, which the auditor runs. */
import { z } from 'zod';
import { period } from '../durations.ts';
import { checkName, fieldPath } from './fields.ts';
import { ownerName } from './owner.ts';

const bounds = {
  window: period.describe('The length of the windows that are judged.'),
  min: z.number().optional().describe('The least that a window may hold.'),
  max: z.number().optional().describe('The most that a window may hold.'),
  change: z
    .number()
    .positive()
    .optional()
    .describe(
      'How far a window may be from the same window a week before. With 0.5, neither may be over 1.5 times the other.',
    ),
  zone: z
    .string()
    .min(1)
    .max(64)
    .optional()
    .describe('For change: the time zone whose clocks the traffic follows, such as Europe/Paris.'),
};

const numberField = fieldPath.describe('A declared field that holds a number.');

const monitor = z.strictObject({
  name: checkName.describe('The name of the monitor in metrics and alerts.'),
  per: z.enum(['topic', 'owner']).default('topic').describe('What has a series of its own.'),
  freshness: z
    .strictObject({
      within: period.describe('The longest silence that is healthy.'),
      owners: z
        .array(ownerName)
        .min(1)
        .max(1000)
        .optional()
        .describe('The owners that must send. By default, each owner from its first record on.'),
    })
    .optional()
    .describe('Fails when records stop coming.'),
  volume: z.strictObject(bounds).optional().describe('Bounds the number of records in a window.'),
  sum: z
    .strictObject({ field: numberField, ...bounds })
    .optional()
    .describe("Bounds a field's total in a window."),
  unique: z
    .strictObject({
      fields: z.array(fieldPath).min(1).max(16).describe('The fields that make the key.'),
      window: period.describe('How long a key may not come again.'),
    })
    .optional()
    .describe('Fails when a key comes twice.'),
  outlier: z
    .strictObject({
      field: numberField,
      factor: z
        .number()
        .gt(1)
        .describe("How many times the last week's high values a value may be."),
    })
    .optional()
    .describe('Fails on a value that is far above the usual ones.'),
});

export type Monitor = z.infer<typeof monitor>;

export const MONITOR_KINDS = ['freshness', 'volume', 'sum', 'unique', 'outlier'] as const;

/** The kind of a monitor that has loaded, and so has exactly one. */
export function kindOfMonitor(declared: Monitor): (typeof MONITOR_KINDS)[number] {
  return MONITOR_KINDS.find((kind) => declared[kind])!;
}

export function hasMonitors({ spec }: { spec: { monitors?: readonly Monitor[] } }): boolean {
  return Boolean(spec.monitors?.length);
}

export const monitors = z
  .array(monitor)
  .max(32)
  .optional()
  .describe('Checks over the stream, for errors that no single record shows.');
