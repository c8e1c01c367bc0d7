/**
 * Each auditor exports every series, whichever replica reads its topic, so an alert keeps firing if
 * one auditor dies. Labels only name a series. All that changes is in the values.
 */
import type { LiveRules } from '@kafka-gatekeeper/rules/live';
import { Counter, Gauge, type Registry } from 'prom-client';
import type { Report } from './messages.ts';
import type { MonitorService } from './monitor-service.ts';
import { samplesOf, type SeriesSamples } from './series-samples.ts';
import { monitoredRules } from './series.ts';

const PREFIX = 'kafka_gatekeeper_monitor_';

type Source = Pick<MonitorService, 'report' | 'failures' | 'options' | 'unhealthy'>;

export function registerMonitorMetrics(
  registry: Registry,
  service: Source,
  rules: Pick<LiveRules, 'current'>,
): void {
  const registers = [registry];
  const gauge = (name: string, help: string, value: () => number): void => {
    const metric: Gauge = new Gauge({
      name: PREFIX + name,
      help,
      registers,
      collect: () => metric.set(value()),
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

  let last: { report: Report; rules: unknown; samples: SeriesSamples } | undefined;
  const samples = (): SeriesSamples => {
    const { report } = service;
    if (last?.report !== report || last.rules !== rules.current) {
      const fresh = samplesOf(report.series, monitoredRules(rules.current));
      last = { report, rules: rules.current, samples: fresh };
    }
    return last.samples;
  };
  const seriesGauge = (name: keyof SeriesSamples, help: string): void => {
    const metric = new Gauge({ name: PREFIX + name, help, registers });
    // Setting each value would sort and hash its labels, which takes seconds with many owners.
    const empty = metric.get.bind(metric);
    metric.get = async () => ({ ...(await empty()), values: samples()[name] });
  };

  seriesGauge('failing', '1 while a monitor fails.');
  seriesGauge('state', '1 for the present state, unless that is ok.');
  seriesGauge('seen', 'What a failing monitor saw, in the unit of its kind.');
  seriesGauge('expected', "The bounds of a failing monitor's healthy values.");
  seriesGauge('offsets', "Where a failure's first records are.");

  gauge('thread_up', "0 while the monitors' thread has died or hangs.", () =>
    Number(!service.unhealthy()),
  );
  gauge('topics', 'The monitored topics that this replica reads.', () => service.report.topics);
  gauge(
    'unsaved_topics',
    'Topics whose state this replica cannot store.',
    () => service.report.unsavedTopics,
  );
  gauge('memory_bytes', 'The memory that the monitors use.', () => service.report.usedBytes);
  gauge(
    'memory_limit_bytes',
    'The memory that the monitors may use.',
    () => service.options.monitorMemoryBytes,
  );
  counter('thread_failures_total', 'How often the thread died or hung.', () => service.failures);
  counter('records_total', 'Records that this replica has read.', () => service.report.records);
}
