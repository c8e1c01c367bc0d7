import { Counter, Gauge, type Registry } from 'prom-client';
import type { OwnerMetrics, TopicMetrics } from './record-series.ts';

type Labels = Record<string, string>;
export type Sample = [labels: Labels, value: number];

export const PREFIX = 'kafka_gatekeeper_';

/** Registers one metric, whose samples are read from each topic's counts. */
type RegisterByTopic = (
  name: string,
  help: string,
  labelNames: string[],
  samples: (topic: TopicMetrics) => Iterable<Sample>,
) => void;

function registerOwnerMetrics(byTopic: RegisterByTopic): void {
  function byOwner(
    name: string,
    help: string,
    labelNames: string[],
    samples: (owner: OwnerMetrics) => Sample[],
  ): void {
    byTopic(name, help, ['owner', ...labelNames], function* ({ owners }) {
      for (const [owner, each] of owners) {
        for (const [labels, value] of samples(each)) yield [{ owner, ...labels }, value];
      }
    });
  }

  byOwner('records_total', 'Records checked.', ['result'], ({ valid, invalid }) => [
    [{ result: 'valid' }, valid],
    [{ result: 'invalid' }, invalid],
  ]);
  byOwner(
    'secondary_records_total',
    'Records that a rule assigns to this owner, and that records_total counts under another.',
    ['result'],
    (owner) => {
      if (!owner.isSecondaryOwner) return [];
      return [
        [{ result: 'valid' }, owner.secondaryValid],
        [{ result: 'invalid' }, owner.secondaryInvalid],
      ];
    },
  );
  byOwner(
    'violations_total',
    'Failed checks. A record can fail several.',
    ['rule', 'check', 'reason'],
    ({ checks }) => [...checks.values()].map(({ count, ...labels }) => [labels, count]),
  );
  byOwner(
    'last_violation_timestamp_seconds',
    "The time of the owner's latest violation of a rule that has no alert threshold.",
    [],
    ({ lastAlerting }) => (lastAlerting > 0 ? [[{}, lastAlerting / 1000]] : []),
  );
  byOwner(
    'rule_records_total',
    'Records that a rule with an alert threshold has checked, by its own verdict.',
    ['rule', 'result'],
    ({ byThresholdRule = [] }) =>
      [...byThresholdRule].flatMap(([rule, { valid, invalid }]): Sample[] => [
        [{ rule, result: 'valid' }, valid],
        [{ rule, result: 'invalid' }, invalid],
      ]),
  );
  byOwner(
    'threshold_only_records_total',
    'Bad records that break only rules with an alert threshold.',
    [],
    ({ byThresholdRule, thresholdOnly }) =>
      byThresholdRule || thresholdOnly > 0 ? [[{}, thresholdOnly]] : [],
  );
}

/** Copies the counts into prom-client at each scrape, which is cheaper than for each batch. */
export function registerRecordMetrics(
  registry: Registry,
  readTopics: () => ReadonlyMap<string, TopicMetrics>,
): void {
  function byTopic(
    name: string,
    help: string,
    labelNames: string[],
    samples: (topic: TopicMetrics) => Iterable<Sample>,
  ): void {
    const Metric = name.endsWith('_total') ? Counter : Gauge;
    const metric: Counter | Gauge = new Metric({
      name: PREFIX + name,
      help,
      labelNames: ['topic', ...labelNames],
      registers: [registry],
      collect() {
        metric.reset();
        for (const [topic, each] of readTopics()) {
          for (const [labels, value] of samples(each)) metric.inc({ topic, ...labels }, value);
        }
      },
    });
  }

  registerOwnerMetrics(byTopic);
  byTopic(
    'exempt_violations_total',
    'Failed checks from which the owner is exempt. They are not in violations_total.',
    ['owner', 'rule', 'check', 'reason'],
    ({ exempt }) =>
      exempt
        .values()
        .map(({ owner, rule, check, reason, count }): Sample => [
          { owner, rule, check, reason },
          count,
        ]),
  );
  byTopic(
    'skipped_checks_total',
    'Records that passed a check because a field that it needs is absent or mistyped.',
    ['rule', 'check'],
    ({ skipped }) => [...skipped.values()].map(({ count, ...labels }) => [labels, count]),
  );
  byTopic(
    'uninspected_batches_total',
    'Batches that could not be checked.',
    ['reason'],
    ({ uninspected }) => [...uninspected].map(([reason, count]) => [{ reason }, count]),
  );
  byTopic(
    'uninspected_records_total',
    'Records that a rule could not check, because their schema was not at hand.',
    [],
    ({ uncheckedRecords }) => (uncheckedRecords > 0 ? [[{}, uncheckedRecords]] : []),
  );
  byTopic('refused_batches_total', 'Batches that the gateway failed.', [], ({ refusedBatches }) =>
    refusedBatches > 0 ? [[{}, refusedBatches]] : [],
  );
  byTopic(
    'withheld_records_total',
    'Quarantined records left out of fetches, each time.',
    [],
    ({ withheld }) => (withheld > 0 ? [[{}, withheld]] : []),
  );
}
