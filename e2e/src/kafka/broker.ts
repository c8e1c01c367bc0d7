import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Child } from '../child.ts';
import { scratchDirectory } from '../paths.ts';
import { isPortFree, reservePorts } from '../ports.ts';
import {
  brokerConfig,
  type BrokerPlan,
  type BrokerSpec,
  formatProperties,
  type Properties,
  type SecurityProtocol,
} from './broker-config.ts';
import { startJava } from './release.ts';

/** What the brokers of one cluster have in common. */
export interface ClusterSettings {
  clusterId: string;
  controller: BrokerPlan['controller'];
  clusterSize: number;
  version?: string;
  host?: string;
  config?: Properties;
  /** Listeners beside PLAINTEXT, by name. */
  listeners?: Record<string, SecurityProtocol>;
  /** Further arguments of `kafka-storage format`, such as `--add-scram`. */
  formatArgs?: string[];
  jvmFlags?: string[];
}

/** One Kafka node. Its data outlasts a stop, so `start` is also a restart. */
export class Broker {
  readonly id: number;
  readonly #cluster: ClusterSettings;
  readonly #directory = scratchDirectory('broker');
  #spec: BrokerSpec;
  #listeners: BrokerPlan['listeners'] = {};
  #firstPort?: number;
  child?: Child;

  constructor(spec: BrokerSpec, cluster: ClusterSettings) {
    this.id = spec.id;
    this.#spec = spec;
    this.#cluster = cluster;
  }

  get host(): string {
    return this.#spec.host ?? this.#cluster.host ?? '127.0.0.1';
  }

  /** `host:port` of a listener. */
  address(listener = 'PLAINTEXT'): string {
    const found = this.#listeners[listener];
    if (!found) throw new Error(`Broker ${this.id} has no listener ${listener}`);
    return `${this.host}:${found.port}`;
  }

  /** Resolves when the broker serves clients. `changes` can give it another address. */
  async start(changes: Omit<BrokerSpec, 'id'> = {}): Promise<void> {
    this.#spec = { ...this.#spec, ...changes };
    await this.#choosePorts();
    const { clusterId, controller, clusterSize, version, config } = this.#cluster;
    const { formatArgs = [], jvmFlags = [] } = this.#cluster;
    const properties = brokerConfig({
      ...this.#spec,
      host: this.host,
      listeners: this.#listeners,
      controller,
      clusterSize,
      dataDirectory: join(this.#directory, 'data'),
    });
    const file = join(this.#directory, 'server.properties');
    await writeFile(file, formatProperties({ ...properties, ...config, ...this.#spec.config }));

    this.child = await startJava(
      {
        main: 'FormatAndStart',
        sources: [join(import.meta.dirname, 'FormatAndStart.java')],
        args: [file, `--cluster-id=${clusterId}`, ...formatArgs],
        version,
        jvmFlags: [
          '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
          // Native compression libraries unpack themselves there, and a kill leaves them behind.
          `-Djava.io.tmpdir=${this.#directory}`,
          ...jvmFlags,
        ],
      },
      { name: `Kafka broker ${this.id}` },
    );
    await this.child.waitForLine(/Kafka Server started/);
  }

  /** A controlled shutdown, which hands leadership over first. */
  async stop(): Promise<void> {
    await this.child?.stop();
  }

  async kill(): Promise<void> {
    await this.child?.kill();
  }

  async #choosePorts(): Promise<void> {
    const protocols = Object.entries({
      PLAINTEXT: 'PLAINTEXT',
      ...this.#cluster.listeners,
    } as const);
    const first = (this.#firstPort ??= await reservePorts(protocols.length));
    const { port = first } = this.#spec;
    if (!(await isPortFree(port, this.host))) {
      throw new Error(
        `Broker ${this.id} cannot listen on ${this.host}:${port}: the port is in use, or the address is not this machine's`,
      );
    }
    this.#listeners = Object.fromEntries(
      protocols.map(([name, protocol], i) => [name, { protocol, port: i ? first + i : port }]),
    );
  }
}
