import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import { RecordCounts } from './record-counts.ts';
import { PREFIX, registerRecordMetrics } from './record-metrics.ts';

export class Metrics {
  readonly registry = new Registry();
  readonly records: RecordCounts;
  readonly connectionsAccepted = this.#counter('connections_total', 'Client connections accepted.');
  readonly connectionErrors = this.#counter(
    'connection_errors_total',
    'Client connections that the proxy refused or cut.',
    'reason',
  );
  readonly upstreamErrors = this.#counter(
    'upstream_errors_total',
    'Failures to reach or keep a broker.',
    'reason',
  );
  readonly deadLetters = this.#counter(
    'dead_letters_total',
    'Dead letters, by their own topic.',
    'topic',
    'result',
  );
  readonly shortenedMarks = this.#counter(
    'shortened_marks_total',
    'Bad records whose batch had no room for the full violations header.',
    'topic',
    'form',
  );
  readonly reloads = this.#counter(
    'rules_reloads_total',
    'Attempts to load changed rules.',
    'result',
  );
  readonly certificateReloads = this.#counter(
    'certificate_reloads_total',
    'Attempts to load changed certificates.',
    'result',
  );
  readonly #bytes = this.#counter(
    'relayed_bytes_total',
    'Bytes read from clients and from brokers.',
    'direction',
  );

  constructor(maxOwners: number) {
    this.records = new RecordCounts(maxOwners);
    registerRecordMetrics(this.registry, this.records);
    // The default of 10 ms would wake an idle proxy a hundred times a second.
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
    // Prometheus does not see the first increase of a series that starts at 1.
    for (const result of ['success', 'failure']) this.reloads.inc({ result }, 0);
    for (const reason of ['connect', 'connection', 'discovery', 'dead_letter'])
      this.upstreamErrors.inc({ reason }, 0);
  }

  countBytes(requests: number, responses: number): void {
    this.#bytes.inc({ direction: 'request' }, requests);
    this.#bytes.inc({ direction: 'response' }, responses);
  }

  /** A gauge that is read at each scrape. With `label`, `read` gives a value for each of its values. */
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

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.registry] });
  }
}
