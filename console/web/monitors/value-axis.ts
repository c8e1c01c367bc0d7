import type { MonitorKind, PastWindow } from '@kafka-gatekeeper/monitors/view';
import { scaleLinear, scaleSymlog } from 'd3-scale';
import { formatTick, timeUnitOf } from './kinds.ts';

export interface ValueAxis {
  /** Gives a value's height, from 0 at the bottom of the chart to 1 at its top. */
  heightOf: (value: number) => number;
  ticks: { value: number; label: string }[];
  logarithmic: boolean;
}

const TICKS = 5;
/** A figure that is this many times the usual one would flatten all others on a linear axis. */
const FLATTENING_RATIO = 30;
/** Keeps the highest figure off the edge, where a limit would look like no limit. */
const HEADROOM = 1.08;

/** Returns an axis that holds zero, every value and every bound. */
export function valueAxis(kind: MonitorKind, windows: readonly PastWindow[]): ValueAxis {
  const figures = windows.flatMap(({ value, min, max }) => [value ?? 0, min ?? 0, max ?? 0]);
  const low = figures.reduce((a, b) => Math.min(a, b), 0) * HEADROOM;
  const high = figures.reduce((a, b) => Math.max(a, b), 0) * HEADROOM;

  const sizes = windows.flatMap(({ value }) => (value ? [Math.abs(value)] : []));
  const usual = sizes.sort((a, b) => a - b)[Math.floor((sizes.length - 1) / 2)] ?? Infinity;
  const flattened = Math.max(high, -low) > FLATTENING_RATIO * usual;
  if (flattened && kind !== 'freshness') return logarithmicAxis(low, high, usual);
  return linearAxis(kind, low, high === low ? 1 : high);
}

function linearAxis(kind: MonitorKind, low: number, high: number): ValueAxis {
  const unit = kind === 'freshness' ? timeUnitOf(high) : { name: '', ms: 1 };
  const scale = scaleLinear()
    .domain([low / unit.ms, high / unit.ms])
    .nice(TICKS);
  const counts = kind === 'volume' || kind === 'unique';
  const ticks = scale
    .ticks(TICKS)
    .filter((tick) => !counts || Number.isInteger(tick))
    .map((tick) => ({ value: tick * unit.ms, label: `${formatTick(tick)} ${unit.name}`.trim() }));
  return { heightOf: (value) => scale(value / unit.ms), ticks, logarithmic: false };
}

/** A symmetric logarithm, unlike a plain one, has a place for zero and for negative totals. */
function logarithmicAxis(low: number, high: number, usual: number): ValueAxis {
  const first = Math.floor(Math.log10(usual));
  const last = Math.ceil(Math.log10(Math.max(high, -low)));
  const step = Math.ceil((last - first) / TICKS);
  const powers: number[] = [];
  for (let exponent = first; exponent < last + step; exponent += step) powers.push(10 ** exponent);

  const top = high > 0 ? powers.find((power) => power >= high)! : 0;
  const bottom = low < 0 ? -powers.find((power) => power >= -low)! : 0;
  const ticks = [...powers.map((power) => -power).reverse(), 0, ...powers]
    .filter((value) => value >= bottom && value <= top)
    .map((value) => ({ value, label: formatTick(value) }));
  const heightOf = scaleSymlog()
    .constant(10 ** (first - 1))
    .domain([bottom, top]);
  return { heightOf, ticks, logarithmic: true };
}
