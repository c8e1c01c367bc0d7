/** The series of monitors that cannot speak for themselves, because their topic is not being read. */
import {
  hasMonitors,
  kindOfMonitor,
  qualifiedName,
  topicMatches,
  type GatekeeperRule,
} from '@kafka-gatekeeper/crds';
import type { MonitorState, SeriesId, SeriesView } from '@kafka-gatekeeper/monitors/view';
import type { RuleSet } from '@kafka-gatekeeper/rules';

export function monitoredRules(rules: RuleSet | undefined): GatekeeperRule[] {
  return rules?.rules.filter(hasMonitors) ?? [];
}

export function monitoredRulesOf(rules: RuleSet, topic: string): GatekeeperRule[] {
  return monitoredRules(rules).filter(({ spec }) =>
    spec.topics.some((pattern) => topicMatches(pattern, topic)),
  );
}

export function seriesKey({ rule, monitor, topic, owner }: SeriesId): string {
  return JSON.stringify([rule, monitor, topic, owner]);
}

export interface Standing {
  readonly state: MonitorState;
  readonly since: number;
  readonly summary: string;
}

/** One series for each of the rule's monitors, which says why nothing is judged. */
export function placeholders(rule: GatekeeperRule, topic: string, why: Standing): SeriesView[] {
  return (rule.spec.monitors ?? []).map((monitor) => ({
    rule: qualifiedName(rule.metadata),
    monitor: monitor.name,
    topic,
    owner: null,
    kind: kindOfMonitor(monitor),
    per: monitor.per,
    ...why,
    fieldValues: false,
    expected: null,
    seen: null,
    offsets: [],
    windows: [],
  }));
}

export function asBehind(series: SeriesView, since: number, summary: string): SeriesView {
  return { ...series, state: 'behind', since, summary, expected: null, seen: null, offsets: [] };
}
