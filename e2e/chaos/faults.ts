import { setTimeout as sleep } from 'node:timers/promises';
import { type Child, moveLeader, waitFor, wireClient } from '../src/index.ts';
import type { Random } from './random.ts';
import type { ViolationCounts } from './counts.ts';
import { ACTIONS, PARTITIONS, type System } from './system.ts';

/** Injects a fault, and resolves when the fault has been undone. */
export type Fault = (system: System, random: Random, counts: ViolationCounts) => Promise<void>;

const aWhile = (random: Random): Promise<void> => sleep(300 + random.below(2000));

async function pause(child: Child, random: Random): Promise<void> {
  child.process.kill('SIGSTOP');
  await aWhile(random);
  child.process.kill('SIGCONT');
}

function replaceProxy(signal: NodeJS.Signals): Fault {
  return async (system, random, counts) => {
    const { proxies } = system;
    const index = random.below(proxies.length);
    await counts.retire(proxies[index]!, signal);
    if (signal === 'SIGKILL') system.proxyKilledAt = Date.now();
    proxies[index] = await proxies[index]!.replacement();
  };
}

/**
 * Waits until every replica is in sync. Kafka does not promise to survive the loss of a second
 * replica before the first has caught up.
 */
async function replicasInSync({ kafka }: System): Promise<void> {
  using client = wireClient(kafka.broker(1).address());
  await waitFor('all replicas to be in sync', async () => {
    const partitions = (await client.metadata()).topics.flatMap((topic) => topic.partitions);
    return partitions.every((each) => each.isrNodes.length === each.replicaNodes.length);
  });
}

/** Faults that cut no client's connection, so violation counts must stay exact. */
export const GENTLE_FAULTS: Record<string, Fault> = {
  'pause a proxy': ({ proxies }, random) => pause(random.pick(proxies), random),
  'pause the auditor': ({ auditor }, random) => pause(auditor, random),
  'pause a broker': ({ kafka }, random) => pause(random.pick(kafka.brokers).child!, random),

  async 'kill the auditor'(system) {
    await system.auditor.kill();
    system.auditor = await system.startAuditor();
  },
  async 'slow connections'({ balancer }, random) {
    balancer.slow = true;
    await aWhile(random);
    balancer.slow = false;
  },
  async 'reload the rules'(system, random) {
    system.reloadRules();
    await aWhile(random);
  },
  async 'rotate the certificate'(system, random) {
    await system.rotateCertificate();
    await aWhile(random);
  },
};

/** Faults that end a proxy, or send a retry over another connection. */
export const ROUGH_FAULTS: Record<string, Fault> = {
  'kill a proxy': replaceProxy('SIGKILL'),
  'drain a proxy': replaceProxy('SIGTERM'),

  async 'kill a broker'(system, random) {
    // Broker 1 is never killed, because it is the only KRaft controller.
    const broker = system.kafka.broker(random.pick([2, 3]));
    await replicasInSync(system);
    await broker.kill();
    await broker.start();
    system.brokerProcesses.push(broker.child!);
  },
  async 'move leaders'(system, random) {
    await replicasInSync(system);
    using client = wireClient(system.kafka.bootstrap);
    for (const topic of ACTIONS) {
      await moveLeader(client, topic, random.below(PARTITIONS), 1 + random.below(3));
    }
  },
  async 'reset connections'({ balancer }, random) {
    balancer.reset();
    await aWhile(random);
  },
  async 'half-open connections'({ balancer }, random) {
    const closeClientEnds = balancer.silence();
    await aWhile(random);
    closeClientEnds();
  },
};

export const FAULTS = { ...GENTLE_FAULTS, ...ROUGH_FAULTS };
