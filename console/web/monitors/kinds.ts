/** What each kind of monitor measures, and how its figures are written. */
import type { MonitorKind, PastWindow } from '@kafka-gatekeeper/monitors/view';
import { NO_VALUE } from '../ui/format.ts';

export const KINDS: Record<MonitorKind, { about: string; measure: string }> = {
  freshness: { about: 'Fails when records stop coming.', measure: 'Longest silence' },
  volume: { about: 'Fails when a window has too few records, or too many.', measure: 'Records' },
  sum: {
    about: "Fails when a field's total in a window is too low, or too high.",
    measure: 'Total',
  },
  unique: { about: 'Fails when a key comes twice.', measure: 'Repeated keys' },
  outlier: { about: 'Fails on a value far above the usual ones.', measure: 'Largest value' },
};

const precise = new Intl.NumberFormat('en', {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: 'morePrecision',
});
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

const TIME_UNITS = [
  { name: 'd', ms: 86_400_000 },
  { name: 'h', ms: 3_600_000 },
  { name: 'min', ms: 60_000 },
];

/** The largest unit of which a span holds at least two. */
export function timeUnitOf(ms: number): { name: string; ms: number } {
  return TIME_UNITS.find((unit) => ms >= 2 * unit.ms) ?? { name: 's', ms: 1000 };
}

export function formatFigure(kind: MonitorKind, value: number | null): string {
  if (value === null) return NO_VALUE;
  if (kind !== 'freshness') return precise.format(value);
  const unit = timeUnitOf(value);
  return `${compact.format(value / unit.ms)} ${unit.name}`;
}

export const formatTick = (value: number): string => compact.format(value);

export function formatBand(kind: MonitorKind, band: Pick<PastWindow, 'min' | 'max'>): string {
  const min = formatFigure(kind, band.min);
  const max = formatFigure(kind, band.max);
  if (band.min === band.max) return min;
  if (band.max === null) return `at least ${min}`;
  if (band.min === null) return band.max === 0 ? max : `at most ${max}`;
  return `${min} to ${max}`;
}
