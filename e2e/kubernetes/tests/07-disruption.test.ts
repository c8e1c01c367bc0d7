import { expect, test } from 'vitest';
import { freshTopic, openProducer, storedRecords } from '../../src/index.ts';
import { installation } from '../installation.ts';
import {
  applyAndWait,
  cluster,
  costSpec,
  get,
  kubectl,
  OWN_CLUSTER,
  policy,
  rule,
} from '../kubectl.ts';
import { Load } from '../traffic.ts';

const { kafka, release, bootstrap } = await installation();
const deployment = `deployment/${release.name}-proxy -n ${release.name}`;
const readyProxies = async () =>
  (await release.readyPods('proxy')).map(({ metadata }) => metadata.name);

/**
 * Runs `disrupt` while an idempotent Java producer writes, and compares the log with the
 * acknowledged records.
 */
async function losesNothing(name: string, disrupt: (load: Load) => Promise<void>) {
  const topic = await freshTopic(kafka.bootstrap, name, { replicas: [[1], [2]] });
  await applyAndWait(rule('team-a', name, costSpec(topic)));
  // The timeouts are shortened. A dead zone drops packets, and by default the Java client would
  // wait 30 s before it tries another connection.
  const properties = {
    'request.timeout.ms': '5000',
    'socket.connection.setup.timeout.ms': '2000',
    'socket.connection.setup.timeout.max.ms': '4000',
    'delivery.timeout.ms': '180000',
  };
  await using producer = await openProducer('java', {
    bootstrap,
    mode: 'idempotent',
    batchBytes: 200,
    properties,
  });
  const load = new Load((values) =>
    producer.deliver(
      topic,
      values.map((value, i) => ({ value, partition: i % 2 })),
    ),
  );
  await load.progress();
  await disrupt(load)
    .then(() => load.progress())
    .catch(async (error) => {
      await load.stop();
      throw error;
    });

  const acknowledged = await load.stop();
  for (const partition of [0, 1]) {
    const stored = await storedRecords(kafka.bootstrap, topic, partition);
    expect(stored.map(({ value }) => value)).toEqual(
      acknowledged.filter((_, i) => i % 2 === partition),
    );
  }
}

/** Resolves when none of these pods is left, so that their connections have had to move. */
async function replaced(old: string[]) {
  const left = async () =>
    (await release.pods('proxy')).filter(({ metadata }) => old.includes(metadata.name));
  await expect.poll(left, { interval: 1000, timeout: 240_000 }).toEqual([]);
  await release.rolledOut('proxy');
  expect(new Set((await release.readyPods('proxy')).map(({ spec }) => spec.nodeName)).size).toBe(3);
}

test('a rolling restart loses and duplicates nothing', () =>
  losesNothing('restart', async () => {
    const old = await readyProxies();
    await kubectl(`rollout restart ${deployment}`);
    await replaced(old);
  }));

test('a helm upgrade loses and duplicates nothing, and keeps the address and the tokens', () =>
  losesNothing('upgrade', async () => {
    const kept = async () => [
      (await release.service()).spec,
      await release.token('admin'),
      await release.token('viewer'),
    ];
    const [old, before] = [await readyProxies(), await kept()];
    await release.upgrade({
      console: { enabled: false },
      proxy: { resources: { requests: { cpu: 0.05 } }, autoscaling: { enabled: true } },
    });
    await replaced(old);
    expect(await kept()).toEqual(before);
    expect((await get<any>(deployment)).spec.replicas).toBe(3);
  }));

test('without the console, the auditor runs only while a policy exists', async () => {
  await release.upgrade({ console: { enabled: false } });
  await kubectl('delete auditpolicies --all -A');
  await expect.poll(() => release.pods('auditor'), { interval: 1000 }).toEqual([]);
  await applyAndWait(policy('team-b', 'late', { topics: ['late'] }));
  expect(await release.readyPods('auditor')).toHaveLength(1);
  await kubectl('delete auditpolicy late -n team-b');
});

test.runIf(OWN_CLUSTER)(
  "the loss of the leader's zone loses and duplicates nothing, and rules still change",
  () =>
    losesNothing('zone', async (load) => {
      const { nodeName } = (await release.leader()).pod.spec;
      await cluster('stop-node', nodeName.replace('node', ''));
      await applyAndWait(rule('team-b', 'two-zones', costSpec('two-zones')));
      await load.progress();
      const survivors = async () =>
        (await release.readyPods('proxy')).filter(({ spec }) => spec.nodeName !== nodeName);
      await expect.poll(survivors, { interval: 1000 }).toHaveLength(3);
    }),
);
