/** The Grafana dashboard. A team picks its name at the top and sees its own data. */

const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };
const GATEWAY = 'gateway=~"$gateway"';
const TOPIC = `${GATEWAY}, topic=~"$topic"`;
// When an owner goes idle, the proxy adds its counts to the owner "_expired". That series is left
// out, because its jump would look like new traffic.
const OWNER = `${TOPIC}, owner=~"$owner", owner!="_expired"`;

/**
 * PromQL for how much a counter grew in a window. increase() alone misses the first sample of a new
 * series, so a series that began inside the window is counted from zero.
 */
function increaseOf(metric: string, selector: string, window: string): string {
  const series = `kafka_gatekeeper_${metric}{${selector}}`;
  const ofNewSeries = `max_over_time(${series}[${window}]) unless ${series} offset ${window}`;
  return `((${ofNewSeries}) or increase(${series}[${window}]))`;
}

const INVALID = `${OWNER}, result="invalid"`;

/**
 * PromQL for each owner's records. A record with several owners is in `records_total` for one of
 * them, and in `secondary_records_total` for the others.
 */
function ownedRecords(selector: string, window: string): string {
  const primary = increaseOf('records_total', selector, window);
  const secondary = increaseOf('secondary_records_total', selector, window);
  // `or` drops a right-hand series that has the same labels as a left-hand one, so a label is
  // added.
  return `(${primary} or label_replace(${secondary}, "part", "secondary", "", ""))`;
}

/**
 * PromQL for a sum of records, in which a record with several owners counts once if "All" owners
 * are chosen. No series has the label `all_owners`, so its matcher holds only for that choice's
 * `.*`.
 */
function sumOfRecords(sum: string, selector: string, window: string): string {
  const ofAllOwners = increaseOf('records_total', `${selector}, all_owners=~"$owner"`, window);
  return `(${sum}(${ofAllOwners}) or ${sum}(${ownedRecords(selector, window)}))`;
}

const records = (window: string, sum = 'sum'): string => sumOfRecords(sum, OWNER, window);
const invalid = (window: string, sum = 'sum'): string => sumOfRecords(sum, INVALID, window);
const violations = (window: string): string => increaseOf('violations_total', OWNER, window);
const audit = (metric: string): string =>
  `max without (instance, pod, namespace) (kafka_gatekeeper_audit_${metric}{${OWNER}})`;

/** 0 while a proxy is scraped, for a panel whose series exist only once something has happened. */
const ZERO = `0 * sum(kafka_gatekeeper_connections{${GATEWAY}})`;

const RANGE = '$__range';
const STEP = '$__rate_interval';

interface Panel {
  type: 'stat' | 'timeseries' | 'table';
  title: string;
  description: string;
  expr: string;
  width: number;
  legend?: string;
  unit?: string;
  /** Whether the panel turns red for any value above zero. */
  alarming?: boolean;
}

const ROWS: Record<string, Panel[]> = {
  'Data quality': [
    {
      type: 'stat',
      width: 8,
      title: 'Records',
      description: 'Checked in the chosen time.',
      expr: `round(${records(RANGE)})`,
    },
    {
      type: 'stat',
      width: 8,
      title: 'Bad records',
      alarming: true,
      description: 'Records that broke at least one check.',
      expr: `round(${invalid(RANGE)} or 0 * ${records(RANGE)})`,
    },
    {
      type: 'stat',
      width: 8,
      title: 'Failure rate',
      unit: 'percentunit',
      alarming: true,
      description: 'Bad records as a share of all.',
      expr: `(${invalid(RANGE)} or 0 * ${records(RANGE)}) / ${records(RANGE)}`,
    },
    {
      type: 'timeseries',
      width: 12,
      title: 'Bad records by owner',
      legend: '{{owner}}',
      description: 'In a sliding window of a few scrapes.',
      expr: `sum by (owner) (${ownedRecords(INVALID, STEP)})`,
    },
    {
      type: 'timeseries',
      width: 12,
      title: 'Failure rate by topic',
      legend: '{{topic}}',
      unit: 'percentunit',
      description: 'Only topics with bad records appear.',
      expr: `${invalid(STEP, 'sum by (topic) ')} / ${records(STEP, 'sum by (topic) ')}`,
    },
    {
      type: 'table',
      width: 24,
      title: 'Failing checks',
      description: 'The 50 checks with the most violations. One record can break several.',
      expr: `topk(50, round(sum by (owner, topic, rule, check, reason) (${violations(RANGE)})) > 0)`,
    },
    {
      type: 'table',
      width: 12,
      title: 'Exempt violations',
      description: 'Neither enforced nor alerted, and not counted as bad records.',
      expr: `topk(50, round(sum by (owner, topic, rule, check) (${increaseOf('exempt_violations_total', OWNER, RANGE)})) > 0)`,
    },
    {
      type: 'timeseries',
      width: 12,
      title: 'Time left of exemptions',
      legend: '{{owner}}: {{rule}} {{check}}',
      unit: 's',
      description: 'Only exemptions in force appear.',
      expr: `max by (owner, rule, check) (kafka_gatekeeper_exemption_end_timestamp_seconds{${GATEWAY}, owner=~"$owner"}) - time() > 0`,
    },
  ],
  Audit: [
    {
      type: 'table',
      width: 12,
      title: 'Open findings',
      description: 'Ranges that are skipped, lost or corrupt, until someone acknowledges them.',
      expr: `sum by (owner, topic, group, verdict) (${audit('open_findings')}) > 0`,
    },
    {
      type: 'table',
      width: 12,
      title: 'Stalled partitions',
      description: 'Where a required group has left records pending past the deadline.',
      expr: `sum by (owner, topic, group) (${audit('stalled_partitions')}) > 0`,
    },
    {
      type: 'timeseries',
      width: 12,
      title: 'Unverifiable share',
      legend: '{{group}} on {{topic}}: {{reason}}',
      unit: 'percentunit',
      description: "Of each group's recent offsets, until someone acknowledges them.",
      expr: `sum by (topic, group, reason) (${audit('unverifiable_ratio')})`,
    },
    {
      type: 'timeseries',
      width: 12,
      title: 'Offsets by verdict',
      legend: '{{verdict}}',
      description: 'Summed over consumer groups.',
      expr: `sum by (verdict) (${audit('offsets')})`,
    },
  ],
  Gateway: [
    {
      type: 'stat',
      width: 8,
      title: 'Proxies up',
      description: 'Without sidecars.',
      expr: `sum(up{job="kafka-gatekeeper", component="proxy", ${GATEWAY}})`,
    },
    {
      type: 'stat',
      width: 8,
      title: 'Proxies on stale rules',
      alarming: true,
      description: 'Their last reload failed.',
      expr: `sum(1 - kafka_gatekeeper_rules_last_reload_successful{${GATEWAY}, component!="auditor"})`,
    },
    {
      type: 'stat',
      width: 8,
      title: 'Uninspected batches',
      alarming: true,
      description: 'Too large, undecodable or without their schema, so not fully checked.',
      expr: `round(sum(${increaseOf('uninspected_batches_total', TOPIC, RANGE)}) or ${ZERO})`,
    },
    {
      type: 'timeseries',
      width: 12,
      title: 'Connections',
      legend: '{{pod}}',
      description: 'Open client connections.',
      expr: `sum by (pod) (kafka_gatekeeper_connections{${GATEWAY}})`,
    },
    {
      type: 'timeseries',
      width: 12,
      title: 'CPU',
      legend: '{{pod}}',
      unit: 'percentunit',
      description: 'A proxy can use one core. Add replicas before it does.',
      expr: `sum by (pod) (rate(process_cpu_seconds_total{job="kafka-gatekeeper", component="proxy", ${GATEWAY}}[${STEP}]))`,
    },
  ],
  'Schema registry': [
    {
      type: 'stat',
      width: 8,
      title: 'Proxies without the registry',
      alarming: true,
      description: 'Their latest requests to it failed.',
      expr: `sum(1 - kafka_gatekeeper_schema_registry_reachable{${GATEWAY}}) or ${ZERO}`,
    },
    {
      type: 'stat',
      width: 8,
      title: 'Records without a schema',
      alarming: true,
      description: 'Not checked, because the registry did not give their schema.',
      expr: `round(sum(${increaseOf('uninspected_records_total', TOPIC, RANGE)}) or ${ZERO})`,
    },
    {
      type: 'stat',
      width: 8,
      title: 'Lost records',
      alarming: true,
      description: 'Sent with acks=0, and dropped by a proxy.',
      expr: `round(sum(${increaseOf('lost_records_total', GATEWAY, RANGE)}))`,
    },
    {
      type: 'timeseries',
      width: 8,
      title: 'Held connections',
      legend: '{{pod}}',
      description: 'They wait for a schema that an enforcing rule needs.',
      expr: `sum by (pod) (kafka_gatekeeper_held_connections{${GATEWAY}})`,
    },
    {
      type: 'timeseries',
      width: 8,
      title: 'Registry requests',
      legend: '{{result}}',
      unit: 'reqps',
      description: 'A proxy asks only for a schema that it does not have.',
      expr: `sum by (result) (rate(kafka_gatekeeper_schema_registry_requests_total{${GATEWAY}}[${STEP}]))`,
    },
    {
      type: 'timeseries',
      width: 8,
      title: 'Cached schemas',
      legend: '{{pod}}',
      description: 'These go on working while the registry is down.',
      expr: `sum by (pod) (kafka_gatekeeper_cached_schemas{${GATEWAY}})`,
    },
  ],
};

function render({ type, title, description, expr, legend, unit, alarming }: Panel): object {
  const steps = alarming
    ? [
        { color: 'green', value: null },
        { color: 'red', value: 1e-9 },
      ]
    : [{ color: 'text', value: null }];
  const query = { refId: 'A', expr, legendFormat: legend, instant: type !== 'timeseries' };
  return {
    type,
    title,
    description,
    datasource: DATASOURCE,
    targets: [{ ...query, format: type === 'table' ? 'table' : 'time_series' }],
    fieldConfig: {
      defaults: { unit: unit ?? 'short', min: 0, thresholds: { mode: 'absolute', steps } },
    },
    ...(type === 'table' && {
      options: { sortBy: [{ displayName: 'count', desc: true }] },
      transformations: [
        {
          id: 'organize',
          options: { excludeByName: { Time: true }, renameByName: { Value: 'count' } },
        },
      ],
    }),
  };
}

const GRID_COLUMNS = 24;

/** Places the panels on Grafana's grid from left to right, under a title for each row. */
function layOut(): object[] {
  const placed: object[] = [];
  let x = 0;
  let y = 0;
  for (const [title, panels] of Object.entries(ROWS)) {
    placed.push({ type: 'row', title, gridPos: { x: 0, y, w: GRID_COLUMNS, h: 1 } });
    y += 1;
    for (const panel of panels) {
      const height = panel.type === 'stat' ? 4 : 8;
      placed.push({ ...render(panel), gridPos: { x, y, w: panel.width, h: height } });
      x = (x + panel.width) % GRID_COLUMNS;
      if (x === 0) y += height;
    }
  }
  return placed.map((panel, index) => ({ id: index + 1, ...panel }));
}

const variable = (name: string, series: string): object => ({
  type: 'query',
  name,
  label: name[0]!.toUpperCase() + name.slice(1),
  datasource: DATASOURCE,
  query: `label_values(${series}, ${name})`,
  refresh: 2,
  sort: 1,
  multi: true,
  includeAll: true,
  allValue: '.*',
  current: { text: 'All', value: '$__all' },
});

const OWNED = '__name__=~"kafka_gatekeeper_(records_total|audit_offsets)", owner!="_expired"';

export const dashboard = {
  uid: 'kafka-gatekeeper',
  title: 'Kafka Gatekeeper',
  tags: ['kafka', 'kafka-gatekeeper'],
  schemaVersion: 39,
  time: { from: 'now-6h', to: 'now' },
  refresh: '30s',
  templating: {
    list: [
      { type: 'datasource', name: 'datasource', label: 'Prometheus', query: 'prometheus' },
      variable('gateway', 'up{job="kafka-gatekeeper"}'),
      variable('owner', `{${OWNED}, ${GATEWAY}}`),
      variable('topic', `{${OWNED}, ${GATEWAY}, owner=~"$owner"}`),
    ],
  },
  panels: layOut(),
};
