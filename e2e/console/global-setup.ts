import { prepareClassArchive } from '../src/kafka/class-archive.ts';
import { startKafka } from '../src/kafka/cluster.ts';
import { SHARED_CLUSTER_VARIABLE } from '../src/kafka/shared-cluster.ts';
import { offerSharedRegistry } from '../src/registry/shared-registry.ts';

/** Tests that move or kill start their own cluster. The others need no more than one broker. */
export default async function setup(): Promise<() => Promise<void>> {
  await prepareClassArchive();
  const stopRegistry = await offerSharedRegistry();
  if (process.env[SHARED_CLUSTER_VARIABLE]) return stopRegistry;
  const cluster = await startKafka({ config: { 'broker.session.timeout.ms': 60_000 } });
  process.env[SHARED_CLUSTER_VARIABLE] = cluster.bootstrap;
  return async () => {
    await Promise.all([cluster.stop(), stopRegistry()]);
  };
}
