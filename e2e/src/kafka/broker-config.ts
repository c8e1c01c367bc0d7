export type Properties = Record<string, string | number | boolean>;
export type SecurityProtocol = 'PLAINTEXT' | 'SSL' | 'SASL_PLAINTEXT' | 'SASL_SSL';

export interface BrokerSpec {
  id: number;
  rack?: string;
  host?: string;
  /** The port of the PLAINTEXT listener. A free one by default. */
  port?: number;
  config?: Properties;
}

export interface BrokerPlan {
  id: number;
  rack?: string;
  host: string;
  /** By listener name. */
  listeners: Record<string, { port: number; protocol: SecurityProtocol }>;
  controller: { id: number; port: number };
  clusterSize: number;
  dataDirectory: string;
}

/** Few threads, small files and short waits: a cluster that is cheap to start and to leave idle. */
const SMALL: Properties = {
  'num.network.threads': 1,
  'num.io.threads': 4,
  'background.threads': 2,
  'log.cleaner.dedupe.buffer.size': 4 << 20,
  'log.index.size.max.bytes': 1 << 20,
  'offsets.topic.num.partitions': 3,
  'transaction.state.log.num.partitions': 3,
  'transaction.state.log.min.isr': 1,
  'share.coordinator.state.topic.num.partitions': 3,
  'share.coordinator.state.topic.min.isr': 1,
  'group.initial.rebalance.delay.ms': 0,
  'group.consumer.min.heartbeat.interval.ms': 500,
  'group.consumer.heartbeat.interval.ms': 500,
  'group.share.min.heartbeat.interval.ms': 500,
  'group.share.heartbeat.interval.ms': 500,
  'broker.heartbeat.interval.ms': 500,
  // A replica that asks before its leader knows of a new topic would otherwise pause for a second.
  'replica.fetch.backoff.ms': 100,
  // Tests that move leaders want them to stay moved.
  'auto.leader.rebalance.enable': false,
};

export function brokerConfig(plan: BrokerPlan): Properties {
  const { id, host, controller } = plan;
  const listeners = Object.entries(plan.listeners);
  const advertised = listeners.map(([name, { port }]) => `${name}://${host}:${port}`);
  const controllerAddress = `127.0.0.1:${controller.port}`;
  const isController = id === controller.id;
  const replicas = Math.min(3, plan.clusterSize);
  return {
    ...SMALL,
    'node.id': id,
    ...(plan.rack && { 'broker.rack': plan.rack }),
    'process.roles': isController ? 'broker,controller' : 'broker',
    'controller.quorum.voters': `${controller.id}@${controllerAddress}`,
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'PLAINTEXT',
    listeners: [
      ...advertised,
      ...(isController ? [`CONTROLLER://${controllerAddress}`] : []),
    ].join(),
    'advertised.listeners': advertised.join(),
    'listener.security.protocol.map': [
      'CONTROLLER:PLAINTEXT',
      ...listeners.map(([name, { protocol }]) => `${name}:${protocol}`),
    ].join(),
    'log.dirs': plan.dataDirectory,
    'offsets.topic.replication.factor': replicas,
    'transaction.state.log.replication.factor': replicas,
    'share.coordinator.state.topic.replication.factor': replicas,
  };
}

export function formatProperties(properties: Properties): string {
  return Object.entries(properties)
    .map(
      ([key, value]) => `${key}=${`${value}`.replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}\n`,
    )
    .join('');
}
