import { installDrivers } from '../src/clients/driver.ts';
import { prepareClassArchive } from '../src/kafka/class-archive.ts';
import { startKafka } from '../src/kafka/cluster.ts';
import { SHARED_CLUSTER_VARIABLE } from '../src/kafka/shared-cluster.ts';
import { installApicurio } from '../src/registry/apicurio.ts';
import { installSerializers } from '../src/registry/serializers.ts';
import { offerSharedRegistry } from '../src/registry/shared-registry.ts';

export default async function setup(): Promise<() => Promise<void>> {
  // One after the other, as two Mavens at once can spoil each other's downloads.
  const jars = prepareClassArchive().then(installApicurio);
  await Promise.all([jars, installDrivers(), installSerializers()]);
  const stopRegistry = await offerSharedRegistry();
  if (process.env[SHARED_CLUSTER_VARIABLE]) return stopRegistry;

  // On a machine that tests keep busy, a late heartbeat is not a dead broker.
  const cluster = await startKafka({ brokers: 3, config: { 'broker.session.timeout.ms': 60_000 } });
  process.env[SHARED_CLUSTER_VARIABLE] = cluster.bootstrap;
  return async () => {
    await Promise.all([cluster.stop(), stopRegistry()]);
  };
}
