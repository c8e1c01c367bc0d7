import { randomBytes } from 'node:crypto';
import { reservePorts } from '../ports.ts';
import { waitFor } from '../wait.ts';
import type { BrokerSpec } from './broker-config.ts';
import { Broker, type ClusterSettings } from './broker.ts';
import { withAdmin } from './topics.ts';

export interface KafkaOptions extends Omit<
  ClusterSettings,
  'clusterId' | 'controller' | 'clusterSize'
> {
  /** A number gives ids from 1, in the racks `zone-a`, `zone-b` and `zone-c`. One by default. */
  brokers?: number | BrokerSpec[];
  /** The first broker's port, with the others after it. Free ones by default. */
  port?: number;
}

/** Apache Kafka in KRaft mode. The first broker is also the only controller: kill the others. */
export class KafkaCluster {
  readonly brokers: Broker[];
  readonly #settings: ClusterSettings;

  constructor(specs: BrokerSpec[], settings: ClusterSettings) {
    this.#settings = settings;
    this.brokers = specs.map((spec) => new Broker(spec, settings));
  }

  /** `host:port,host:port,...` of the PLAINTEXT listeners. */
  get bootstrap(): string {
    return this.bootstrapOf('PLAINTEXT');
  }

  bootstrapOf(listener: string): string {
    return this.brokers.map((broker) => broker.address(listener)).join();
  }

  broker(id: number): Broker {
    const found = this.brokers.find((broker) => broker.id === id);
    if (!found) throw new Error(`The cluster has no broker ${id}`);
    return found;
  }

  async addBroker(spec: BrokerSpec): Promise<Broker> {
    const broker = new Broker(spec, this.#settings);
    this.brokers.push(broker);
    await broker.start();
    await this.settled();
    return broker;
  }

  /** Resolves when every running broker knows of all the others. */
  async settled(): Promise<void> {
    const running = this.brokers.filter((broker) => broker.child?.running);
    for (const broker of running) {
      await waitFor(`broker ${broker.id} to know ${running.length} brokers`, async () => {
        const { brokers } = await withAdmin(broker.address(), (admin) => admin.describeCluster());
        return brokers.length === running.length;
      });
    }
  }

  /** Kills the brokers: their data is thrown away, so there is nothing to shut down for. */
  async stop(): Promise<void> {
    await Promise.all(this.brokers.map((broker) => broker.kill()));
  }
}

export async function startKafka(options: KafkaOptions = {}): Promise<KafkaCluster> {
  const { brokers = 1, port, ...shared } = options;
  const listed: BrokerSpec[] = Array.isArray(brokers)
    ? brokers
    : Array.from({ length: brokers }, (_, i) => ({ id: i + 1, rack: `zone-${'abc'[i % 3]}` }));
  const specs = listed.map((spec, index) => ({ port: port && port + index, ...spec }));
  if (!specs[0]) throw new RangeError('A cluster needs a broker');

  const cluster = new KafkaCluster(specs, {
    ...shared,
    clusterId: randomBytes(16).toString('base64url'),
    controller: { id: specs[0].id, port: await reservePorts() },
    clusterSize: specs.length,
  });
  try {
    await Promise.all(cluster.brokers.map((broker) => broker.start()));
    await cluster.settled();
  } catch (error) {
    await cluster.stop();
    throw error;
  }
  return cluster;
}
