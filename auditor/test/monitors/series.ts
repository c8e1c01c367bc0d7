import { parseRules } from '@kafka-gatekeeper/rules';
import type { SeriesView } from '@kafka-gatekeeper/monitors/view';

export const OPTIONS = {
  connection: { bootstrap: [], clientId: 'test' },
  topicPrefix: 'kafka-gatekeeper',
  rulesPath: undefined,
  gateway: undefined,
  monitorMemoryBytes: 2 ** 20,
  logLevel: 'error',
};

export const RULES = parseRules(
  `
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: costs}
spec:
  topics: [costs]
  owner: {key: team, default: finops}
  fields: [{name: cost, type: double}]
  monitors:
    - {name: alive, freshness: {within: 15m}}
    - {name: spend, sum: {field: cost, window: 1h, change: 0.5}}
    - {name: capped, sum: {field: cost, window: 1h, min: 1, max: 9000, change: 0.5}}
    - {name: each, freshness: {within: 15m}, per: owner}
    - {name: usual, outlier: {field: cost, factor: 100}}
`,
  'rules.yaml',
);

export function seriesOf(changes: Partial<SeriesView>): SeriesView {
  return {
    rule: 'costs',
    monitor: 'alive',
    topic: 'costs',
    owner: null,
    kind: 'freshness',
    per: 'topic',
    state: 'failing',
    since: 0,
    summary: '',
    fieldValues: false,
    expected: null,
    seen: null,
    offsets: [],
    windows: [],
    ...changes,
  };
}
