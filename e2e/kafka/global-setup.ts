import { installDrivers } from '../src/clients/driver.ts';
import { prepareClassArchive } from '../src/kafka/class-archive.ts';
import { startKafka } from '../src/kafka/cluster.ts';
import { SHARED_CLUSTER_VARIABLE } from '../src/kafka/shared-cluster.ts';

export default async function setup(): Promise<(() => Promise<void>) | undefined> {
  await Promise.all([prepareClassArchive(), installDrivers()]);
  if (process.env[SHARED_CLUSTER_VARIABLE]) return undefined;

  // On a machine that tests keep busy, a late heartbeat is not a dead broker.
  const cluster = await startKafka({ brokers: 3, config: { 'broker.session.timeout.ms': 60_000 } });
  process.env[SHARED_CLUSTER_VARIABLE] = cluster.bootstrap;
  return () => cluster.stop();
}
