import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import { RecentCounts } from './recent-counts.ts';
import { RecordSeries } from './record-series.ts';
import { PREFIX, registerRecordMetrics } from './record-metrics.ts';

export class Metrics {
  readonly registry = new Registry();
  /** The counts of records go here, and reach `records` a moment later. */
  readonly recent = new RecentCounts();
  readonly records: RecordSeries;
  readonly connectionsAccepted = this.counter('connections_total', 'Client connections accepted.');
  readonly connectionErrors = this.counter(
    'connection_errors_total',
    'Client connections that the proxy refused or cut.',
    'reason',
  );
  readonly upstreamErrors = this.counter(
    'upstream_errors_total',
    'Failures to reach or keep a broker.',
    'reason',
  );
  readonly deadLetters = this.counter(
    'dead_letters_total',
    'Dead letters, by their own topic.',
    'topic',
    'result',
  );
  readonly shortenedMarks = this.counter(
    'shortened_marks_total',
    'Bad records whose batch had no room for the full violations header.',
    'topic',
    'form',
  );
  readonly heldConnections = new Gauge({
    name: `${PREFIX}held_connections`,
    help: 'Connections that wait for a schema which an enforcing rule needs.',
    registers: [this.registry],
  });
  readonly holds = this.counter('holds_total', 'Holds of a connection that have ended.', 'result');
  readonly lostRecords = this.counter(
    'lost_records_total',
    'Records that were sent with acks=0, and that the proxy dropped without finding them bad.',
  );
  readonly reloads = this.counter(
    'rules_reloads_total',
    'Attempts to load changed rules.',
    'result',
  );
  readonly certificateReloads = this.counter(
    'certificate_reloads_total',
    'Attempts to load changed certificates.',
    'result',
  );
  readonly #bytes = this.counter(
    'relayed_bytes_total',
    'Bytes read from clients and from brokers.',
    'direction',
  );

  constructor(maxOwners: number) {
    this.records = new RecordSeries(maxOwners);
    this.recent.onFlush((counts) => this.records.count(counts));
    registerRecordMetrics(this.registry, () => {
      this.recent.flush();
      return this.records.topics;
    });
    // By default the event loop is sampled every 10 ms, which would keep waking an idle proxy.
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
    // These series start at 0, because Prometheus sees no increase in a series that starts at 1.
    for (const result of ['success', 'failure']) this.reloads.inc({ result }, 0);
    for (const result of ['resumed', 'closed', 'abandoned']) this.holds.inc({ result }, 0);
    for (const reason of ['connect', 'connection', 'discovery', 'dead_letter'])
      this.upstreamErrors.inc({ reason }, 0);
  }

  /** Takes the label from each owner that has had no record since the given time. */
  expireOwners(idleSince: number): void {
    this.recent.flush();
    this.records.expire(idleSince);
  }

  countBytes(requests: number, responses: number): void {
    this.#bytes.inc({ direction: 'request' }, requests);
    this.#bytes.inc({ direction: 'response' }, responses);
  }

  /**
   * Adds a gauge that calls `read` at each scrape.
   * With `label`, `read` returns a number for each label value.
   */
  gauge(
    name: string,
    help: string,
    read: () => number | Record<string, number>,
    label?: string,
  ): void {
    const gauge: Gauge = new Gauge({
      name: PREFIX + name,
      help,
      labelNames: label ? [label] : [],
      registers: [this.registry],
      collect() {
        const value = read();
        gauge.reset();
        if (typeof value === 'number') gauge.set(value);
        else for (const [key, each] of Object.entries(value)) gauge.set({ [label!]: key }, each);
      },
    });
  }

  counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.registry] });
  }
}
