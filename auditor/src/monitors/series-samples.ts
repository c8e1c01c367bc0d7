/** Turns the monitors' series into samples. Only a failure has figures, which its alert quotes. */
import {
  defaultOwnerOf,
  qualifiedName,
  type GatekeeperRule,
  type Monitor,
} from '@kafka-gatekeeper/crds';
import type { SeriesView } from '@kafka-gatekeeper/monitors/view';
import { ownerLabel } from '@kafka-gatekeeper/service';

/** Enough to say how wrong a value is, and too few to work the value out. */
const RATIO_DIGITS = 3;

type Labels = Record<string, string>;
type Sample = { labels: Labels; value: number };
export type SeriesSamples = Record<'failing' | 'state' | 'seen' | 'expected' | 'offsets', Sample[]>;

interface Labelled {
  readonly labels: Labels;
  readonly series: SeriesView;
  readonly declared: Monitor;
}

type Figures = Partial<Record<'seen' | 'min' | 'max', number>>;

export function samplesOf(
  all: readonly SeriesView[],
  rules: readonly GatekeeperRule[],
): SeriesSamples {
  const samples: SeriesSamples = { failing: [], state: [], seen: [], expected: [], offsets: [] };
  for (const { labels, series, declared } of labelled(all, rules)) {
    const { kind, state } = series;
    const add = (name: keyof SeriesSamples, value: number | undefined, more?: Labels): void => {
      if (value !== undefined) samples[name].push({ labels: { ...labels, ...more }, value });
    };
    add('failing', Number(state === 'failing'));
    if (state !== 'ok') add('state', 1, { kind, state });
    if (state !== 'failing') continue;

    const { seen, min, max } = figuresOf(series, declared);
    add('seen', seen);
    add('expected', min, { bound: 'min' });
    add('expected', max, { bound: 'max' });
    const [range] = series.offsets;
    if (!range) continue;
    add('offsets', range.partition, { part: 'partition' });
    add('offsets', range.begin, { part: 'begin' });
    add('offsets', range.end - 1, { part: 'last' });
    add('offsets', range.first?.partition, { part: 'earlier_partition' });
    add('offsets', range.first?.offset, { part: 'earlier_offset' });
  }
  return samples;
}

/** The series of a whole topic goes under its rule's default owner. */
function labelled(
  all: readonly SeriesView[],
  rules: readonly GatekeeperRule[],
): Iterable<Labelled> {
  const specs = new Map(rules.map(({ metadata, spec }) => [qualifiedName(metadata), spec]));
  const byLabels = new Map<string, Labelled>();
  for (const series of all) {
    const { rule, monitor, topic } = series;
    const spec = specs.get(rule);
    const declared = spec?.monitors!.find(({ name }) => name === monitor);
    if (!spec || !declared) continue;
    const owner = ownerLabel(series.owner ?? defaultOwnerOf(spec));
    // The default owner may also have a series of its own. A failure must not hide behind the other.
    const key = JSON.stringify([rule, monitor, topic, owner]);
    const other = byLabels.get(key)?.series;
    if (other && (series.state === 'ok' || other.state === 'failing')) continue;
    byLabels.set(key, { labels: { rule, monitor, topic, owner }, series, declared });
  }
  return byLabels.values();
}

/** Metrics are open to more people than records are, so a field's values appear only as ratios. */
function figuresOf({ kind, seen, expected }: SeriesView, { sum, outlier }: Monitor): Figures {
  const figures = {
    seen: seen?.value,
    min: expected?.min ?? undefined,
    max: expected?.max ?? undefined,
  };
  if (kind === 'freshness') return inUnits(figures, 1000);
  if (kind === 'volume' || kind === 'unique') return figures;
  if (kind === 'sum') return sum ? figuresOfTotal(figures, sum) : {};
  return outlier && figures.max ? inUnits(figures, figures.max / outlier.factor, RATIO_DIGITS) : {};
}

/**
 * A total is given in multiples of the bound that it broke. Anyone can read the rule, so a ratio to
 * a bound that the rule states would give the total away. Then only the broken side is told.
 */
function figuresOfTotal({ seen, min, max }: Figures, stated: NonNullable<Monitor['sum']>): Figures {
  if (seen === undefined) return {};
  const isLow = max === undefined || (min !== undefined && seen - min < max - seen);
  const side = isLow ? 'min' : 'max';
  // A band that comes from the history has both sides.
  if (stated.change === undefined || min === undefined || max === undefined) return { [side]: 1 };
  const learned = {
    min: min === stated.min ? undefined : min,
    max: max === stated.max ? undefined : max,
  };
  const broken = learned[side];
  return broken ? inUnits({ seen, ...learned }, Math.abs(broken), RATIO_DIGITS) : { [side]: 1 };
}

function inUnits({ seen, min, max }: Figures, unit: number, digits?: number): Figures {
  const scale = (value?: number): number | undefined =>
    value === undefined ? undefined : Number((value / unit).toPrecision(digits));
  return { seen: scale(seen), min: scale(min), max: scale(max) };
}
