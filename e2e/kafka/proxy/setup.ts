import { onTestFinished } from 'vitest';
import {
  freshTopic,
  type ProxyProcess,
  sharedBootstrap,
  startProxy,
  type TopicOptions,
} from '../../src/index.ts';
import { costRule } from '../billing.ts';
import { RawClient } from './raw-client.ts';

export interface Scene {
  topic: string;
  proxy: ProxyProcess;
  /** Connected to the topic's leader, through the proxy. */
  client: RawClient;
  connect: () => Promise<RawClient>;
}

/** A topic on broker 2 with the cost rule, and a proxy that ends with the test. */
export async function scene({
  spec = {},
  args = [] as string[],
  config = {} as TopicOptions['config'],
} = {}): Promise<Scene> {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'proxy', { replicas: [[2]], config });
  const proxy = await startProxy({ upstream, rules: [costRule('cost', [topic], spec)], args });
  onTestFinished(() => proxy.kill().then(() => {}));
  const connect = async (): Promise<RawClient> => {
    const client = await RawClient.connect(proxy.brokerPort(2));
    onTestFinished(() => client[Symbol.dispose]());
    return client;
  };
  return { topic, proxy, client: await connect(), connect };
}

export async function results(proxy: ProxyProcess): Promise<Record<string, number>> {
  return (await proxy.metrics()).sumBy('result', 'records_total');
}
