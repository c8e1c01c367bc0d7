/**
 * Exports the rules' alert thresholds and exemptions, so that one fixed set of alerts in Prometheus
 * serves every rule.
 */
import { durationMs, qualifiedName, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { exemptionsOf } from '@kafka-gatekeeper/rules';
import { Gauge, type Registry } from 'prom-client';
import { PREFIX, type Sample } from './record-metrics.ts';

const MAX_SERIES_PER_RULE = 1000;

/** The end of the last exemption for each owner and check. An empty `check` stands for all. */
function exemptionEnds({ spec }: GatekeeperRule): Sample[] {
  const ends = new Map<string, Sample>();
  const latestFirst = exemptionsOf(spec).sort((a, b) => b.until - a.until);
  for (const { owner, checks = [''], until } of latestFirst) {
    for (const check of checks) {
      const key = `${owner}\0${check}`;
      if (ends.has(key) || ends.size === MAX_SERIES_PER_RULE) continue;
      ends.set(key, [{ owner, check }, until / 1000]);
    }
  }
  return [...ends.values()];
}

export function registerRuleMetrics(
  registry: Registry,
  readRules: () => readonly GatekeeperRule[],
): void {
  function byRule(
    name: string,
    help: string,
    labelNames: string[],
    samples: (rule: GatekeeperRule) => Sample[],
  ): void {
    const gauge: Gauge = new Gauge({
      name: PREFIX + name,
      help,
      labelNames: ['rule', ...labelNames],
      registers: [registry],
      collect() {
        gauge.reset();
        for (const each of readRules()) {
          const rule = qualifiedName(each.metadata);
          for (const [labels, value] of samples(each)) gauge.set({ rule, ...labels }, value);
        }
      },
    });
  }

  byRule(
    'rule_alert_above_ratio',
    "The share of an owner's records that may break the rule without an alert.",
    [],
    ({ spec: { alert } }) => (alert ? [[{}, alert.above ?? 0]] : []),
  );
  byRule(
    'rule_alert_for_seconds',
    "How long that share must be exceeded before the rule's alert fires.",
    [],
    ({ spec: { alert } }) => (alert ? [[{}, alert.for ? durationMs(alert.for) / 1000 : 0]] : []),
  );
  byRule(
    'exemption_end_timestamp_seconds',
    'When an exemption ends or has ended. An empty check stands for all.',
    ['owner', 'check'],
    exemptionEnds,
  );
}
