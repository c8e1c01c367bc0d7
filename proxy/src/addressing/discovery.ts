import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Logger } from '@kafka-gatekeeper/service';
import { mayAskCluster, type ProxyConfig } from '../config.ts';
import type { Metrics } from '../metrics/metrics.ts';
import type { AddressMap } from './address-map.ts';
import { formatBrokerIds } from './broker-ids.ts';
import { Directory } from './directory.ts';

const REFRESH_MS = 5000;
const RETRY_MS = 500;

/** Refreshes the directory, and logs when the cluster is unreachable or a broker has no port. */
export class Discovery {
  readonly directory: Directory;
  /** Resolves once the brokers' addresses are known, so that any broker port can be served. */
  readonly ready: Promise<void>;
  readonly #learned = Promise.withResolvers<void>();
  readonly #config: ProxyConfig;
  readonly #addresses: AddressMap;
  readonly #log: Logger;
  #lastFailure: string | undefined;
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(
    config: ProxyConfig,
    kafka: KafkaClient,
    addresses: AddressMap,
    log: Logger,
    metrics: Metrics,
  ) {
    this.#config = config;
    this.#addresses = addresses;
    this.#log = log;
    const { brokerAddressTemplate: template, upstream } = config;
    const mayAsk = mayAskCluster(config);
    this.ready = template === undefined ? this.#learned.promise : Promise.resolve();
    this.directory = new Directory({
      seeds: upstream.bootstrap,
      template,
      brokersChanged: () => this.#brokersChanged(),
      ask: async (withTopics) => {
        if (!mayAsk || this.#stopped) return undefined;
        try {
          const metadata = await kafka.metadata(withTopics ? undefined : []);
          this.#lastFailure = undefined;
          return metadata;
        } catch (error) {
          metrics.upstreamErrors.inc({ reason: 'discovery' });
          this.#failed(messageOf(error));
          return undefined;
        }
      },
    });
  }

  get unmappedBrokerIds(): number[] {
    return this.directory.brokerIds.filter((id) => !this.#addresses.serves(id));
  }

  start(): void {
    void this.directory.refresh().then(() => {
      const wait = this.directory.brokerIds.length > 0 ? REFRESH_MS : RETRY_MS;
      if (!this.#stopped) this.#timer = setTimeout(() => this.start(), wait);
    });
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #brokersChanged(): void {
    this.#log.info({ brokerIds: this.directory.brokerIds }, 'found brokers');
    const { brokerIds } = this.#addresses.addressing;
    const unlisted = this.unmappedBrokerIds.filter((id) => !brokerIds.includes(id));
    if (unlisted.length > 0) {
      const fix = `--broker-ids ${formatBrokerIds([...brokerIds, ...unlisted])}`;
      this.#log.error(
        { brokerIds: unlisted },
        `a broker has no port, so clients cannot reach it: pass ${fix}`,
      );
    }
    this.#learned.resolve();
  }

  #failed(cause: string): void {
    if (cause === this.#lastFailure || this.#stopped) return;
    this.#lastFailure = cause;
    const hint =
      cause.includes('closed the connection') && this.#config.upstream.sasl === undefined
        ? 'if the cluster demands TLS, pass --upstream-tls; if SASL, --sasl-mechanism or --broker-address-template'
        : undefined;
    this.#log.error({ cause, hint }, 'cannot ask the cluster for its brokers');
  }
}
