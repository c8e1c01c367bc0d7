/**
 * Each auditor exports every series, whichever replica reads its topic, so an alert keeps firing if
 * one auditor dies. Labels only name a series. All that changes is in the values.
 */
import { qualifiedName, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { SeriesView } from '@kafka-gatekeeper/monitors/view';
import type { LiveRules } from '@kafka-gatekeeper/rules/live';
import { Counter, Gauge, type Registry } from 'prom-client';
import type { MonitorService } from './monitor-service.ts';
import { monitoredRules } from './series.ts';

const PREFIX = 'kafka_gatekeeper_monitor_';
const SERIES = ['rule', 'monitor', 'topic', 'owner'];
/** The owner of a record that names none, under a rule that has no default owner. */
const UNKNOWN_OWNER = 'unknown';
/** Enough to say how wrong a value is, and too few to work the value out. */
const RATIO_DIGITS = 3;

type Source = Pick<MonitorService, 'report' | 'failures' | 'options' | 'unhealthy'>;

interface Labelled {
  readonly labels: Record<'rule' | 'monitor' | 'topic' | 'owner', string>;
  readonly series: SeriesView;
  readonly figures: Figures;
}

type Figures = Partial<Record<'seen' | 'min' | 'max', number>>;

export function registerMonitorMetrics(
  registry: Registry,
  service: Source,
  rules: Pick<LiveRules, 'current'>,
): void {
  const registers = [registry];
  const gauge = (name: string, help: string, labels: string[], fill: (it: Gauge) => void): void => {
    const metric: Gauge = new Gauge({
      name: PREFIX + name,
      help,
      labelNames: labels,
      registers,
      collect() {
        metric.reset();
        fill(metric);
      },
    });
  };
  const counter = (name: string, help: string, total: () => number): void => {
    const metric: Counter = new Counter({
      name: PREFIX + name,
      help,
      registers,
      collect() {
        metric.reset();
        metric.inc(total());
      },
    });
  };
  const all = (): Labelled[] => labelled(service.report.series, monitoredRules(rules.current));

  gauge('failing', '1 while a monitor fails.', SERIES, (metric) => {
    for (const { labels, series } of all()) metric.set(labels, Number(series.state === 'failing'));
  });
  gauge('state', '1 for the present state.', [...SERIES, 'kind', 'state'], (metric) => {
    for (const { labels, series } of all())
      metric.set({ ...labels, kind: series.kind, state: series.state }, 1);
  });
  gauge('seen', 'What a monitor saw last, in the unit of its kind.', SERIES, (metric) => {
    for (const { labels, figures } of all()) {
      if (figures.seen !== undefined) metric.set(labels, figures.seen);
    }
  });
  gauge('expected', 'The bounds of a healthy value.', [...SERIES, 'bound'], (metric) => {
    for (const { labels, figures } of all()) {
      if (figures.min !== undefined) metric.set({ ...labels, bound: 'min' }, figures.min);
      if (figures.max !== undefined) metric.set({ ...labels, bound: 'max' }, figures.max);
    }
  });
  gauge('offsets', "Where a failure's first records are.", [...SERIES, 'part'], (metric) => {
    for (const { labels, series } of all()) {
      const [range] = series.state === 'failing' ? series.offsets : [];
      if (!range) continue;
      const { partition, begin, end, first } = range;
      const earlier = first && { earlier_partition: first.partition, earlier_offset: first.offset };
      for (const [part, value] of Object.entries({ partition, begin, last: end - 1, ...earlier }))
        metric.set({ ...labels, part }, value);
    }
  });

  gauge('thread_up', "0 while the monitors' thread has died or hangs.", [], (metric) =>
    metric.set(Number(!service.unhealthy())),
  );
  gauge('topics', 'The monitored topics that this replica reads.', [], (metric) =>
    metric.set(service.report.topics),
  );
  gauge('unsaved_topics', 'Topics whose state this replica cannot store.', [], (metric) =>
    metric.set(service.report.unsavedTopics),
  );
  gauge('memory_bytes', 'The memory that the monitors use.', [], (metric) =>
    metric.set(service.report.usedBytes),
  );
  gauge('memory_limit_bytes', 'The memory that the monitors may use.', [], (metric) =>
    metric.set(service.options.monitorMemoryBytes),
  );
  counter('thread_failures_total', 'How often the thread died or hung.', () => service.failures);
  counter('records_total', 'Records that this replica has read.', () => service.report.records);
}

/** The series of a whole topic goes under its rule's default owner. */
function labelled(all: readonly SeriesView[], rules: readonly GatekeeperRule[]): Labelled[] {
  const specs = new Map(rules.map(({ metadata, spec }) => [qualifiedName(metadata), spec]));
  const byLabels = new Map<string, Labelled>();
  for (const series of all) {
    const { rule, monitor, topic } = series;
    const spec = specs.get(rule);
    const declared = spec?.monitors!.find(({ name }) => name === monitor);
    if (!spec || !declared) continue;
    const owner = series.owner ?? spec.owner?.default ?? UNKNOWN_OWNER;
    // The default owner may also have a series of its own. A failure must not hide behind the other.
    const key = JSON.stringify([rule, monitor, topic, owner]);
    if (byLabels.has(key) && series.state === 'ok') continue;
    if (byLabels.get(key)?.series.state === 'failing') continue;
    const figures = figuresOf(series, declared.outlier?.factor);
    byLabels.set(key, { labels: { rule, monitor, topic, owner }, series, figures });
  }
  return [...byLabels.values()];
}

/**
 * Metrics are open to more people than records are, so a field's values appear only as ratios: an
 * outlier to the usual high value, and a total to the bound that is nearest to it.
 */
function figuresOf({ kind, seen, expected }: SeriesView, factor = 1): Figures {
  const min = expected?.min ?? undefined;
  const max = expected?.max ?? undefined;
  const inUnits = (unit: number, digits?: number): Figures => {
    const scale = (value?: number): number | undefined =>
      value === undefined ? undefined : Number((value / unit).toPrecision(digits));
    return { seen: scale(seen?.value), min: scale(min), max: scale(max) };
  };
  if (kind === 'freshness') return inUnits(1000);
  if (kind === 'volume' || kind === 'unique') return inUnits(1);
  if (!seen) return {};
  if (kind === 'outlier') return max ? inUnits(max / factor, RATIO_DIGITS) : {};
  const distance = (bound = Infinity): number => Math.abs(seen.value - bound);
  const nearest = distance(min) < distance(max) ? min : max;
  return nearest ? inUnits(Math.abs(nearest), RATIO_DIGITS) : {};
}
