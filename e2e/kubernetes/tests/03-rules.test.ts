import { expect, onTestFinished, test } from 'vitest';
import { freshTopic, openProducer, scrape, waitFor } from '../../src/index.ts';
import { installation } from '../installation.ts';
import {
  apply,
  applyAndWait,
  conditionOf,
  costSpec,
  get,
  isReady,
  type Item,
  kubectl,
  list,
  OWN_CLUSTER,
  rule,
  waitUntil,
} from '../kubectl.ts';
import { signalPod, statusOf } from '../release.ts';
import { pinnedProducer, produce, record } from '../traffic.ts';

const { kafka, release, bootstrap } = await installation();

const violationsAt = async ({ status }: Item, topic: string) =>
  (await scrape(`http://${status.podIP}:9464`)).sum('violations_total', { topic });
const generationAt = async (pod: Item, name: string) =>
  (await statusOf(pod)).resources.find((resource) => resource.name === name)?.generation;
const lives = (pods: Item[]) =>
  pods.map(({ metadata, status }) => [metadata.uid, status.containerStatuses[0]!.restartCount]);

test('when kubectl wait returns, each replica applies the change on its open connections', async () => {
  const topic = await freshTopic(kafka.bootstrap, 'changing');
  const pods = await release.readyPods('proxy');
  const producers = await Promise.all(pods.map(pinnedProducer));
  onTestFinished(async () => {
    await Promise.all(producers.map((p) => p[Symbol.asyncDispose]()));
  });
  const sendToEach = (cost: number) =>
    Promise.all(producers.map((p) => p.send(topic, record('tuners', cost))));
  await sendToEach(0);
  const opened = producers.flatMap(({ sockets }) => sockets);

  // Version N of the rule fails only a cost of N, so the violation count shows which version each
  // proxy runs.
  for (const version of [1, 2, 3]) {
    await applyAndWait(rule('team-a', 'changing', costSpec(topic, `cost != ${version}`)));
    await sendToEach(version);
    await sendToEach(version - 1);
    expect(await Promise.all(pods.map((pod) => violationsAt(pod, topic)))).toEqual([
      version,
      version,
      version,
    ]);
  }
  expect(producers.flatMap(({ sockets }) => sockets)).toHaveLength(opened.length);
  expect(opened.filter(({ destroyed }) => destroyed)).toEqual([]);
  expect(lives(await release.pods('proxy'))).toEqual(lives(pods));
});

test.runIf(OWN_CLUSTER)('a rule is not Ready while one ready proxy lacks it', async () => {
  const [frozen, ...others] = (await release.readyPods('proxy')) as [Item, ...Item[]];
  await signalPod(frozen, 'SIGSTOP');
  try {
    await apply([rule('team-a', 'held-up', costSpec('held-up'))]);
    await expect
      .poll(() => Promise.all(others.map((pod) => generationAt(pod, 'held-up'))))
      .toEqual([1, 1]);
    const verdict = await waitFor('the operator to give up on the frozen proxy', async () => {
      const ready = await conditionOf('Ready', 'gkr held-up -n team-a');
      return (ready.status === 'True' || ready.message.includes(frozen.metadata.name)) && ready;
    });
    // Ready may be true only if the frozen proxy has failed its readiness probe, since the operator
    // waits only for ready proxies.
    const counts = isReady(await get(`pod ${frozen.metadata.name} -n ${release.name}`));
    expect(counts && verdict.status === 'True').toBe(false);
  } finally {
    await signalPod(frozen, 'SIGCONT');
  }
  await waitUntil('Ready', 'team-a', 'gkr/held-up');
  await expect.poll(() => generationAt(frozen, 'held-up')).toBe(1);
  await release.rolledOut('proxy');
});

test("team A's broken expression is explained, keeps its last good version, and does not stop team B", async () => {
  const [a, b] = await Promise.all([
    freshTopic(kafka.bootstrap, 'a'),
    freshTopic(kafka.bootstrap, 'b'),
  ]);
  await applyAndWait(rule('team-a', 'broken', costSpec(a)));
  await applyAndWait(rule('team-a', 'broken', costSpec(a, 'cost >= 0 && cots < 9')), 'Stalled');
  await applyAndWait(rule('team-b', 'edited', costSpec(b)));

  const stalled = await conditionOf('Stalled', 'gkr broken -n team-a');
  expect(stalled.reason).toBe('InvalidSpec');
  expect(stalled.message).toMatch(
    /spec.fields\[0\].rule: .*column 14 of `cost >= 0 && cots < 9`.*Generation 1 stays/,
  );
  const events = await list<any>('events -n team-a --field-selector involvedObject.name=broken');
  expect(events).toMatchObject([{ type: 'Warning', message: stalled.message }]);

  for (const topic of [a, b]) {
    await produce(bootstrap, topic, [record('editors', -1)]);
    expect(await release.sum('violations_total', { topic })).toBe(1);
  }
});

test('a namespace with no grant cannot observe', async () => {
  const spec = { topics: ['*'], owner: { key: 'email' }, checks: [{ name: 'no', rule: 'false' }] };
  await apply([rule('stranger', 'curious', spec)]);
  await expect
    .poll(() => conditionOf('Ready', 'gkr curious -n stranger'))
    .toMatchObject({ status: 'False', reason: 'NotGranted' });
  expect(JSON.stringify(await release.statuses())).not.toContain('curious');
  await kubectl('delete gkr curious -n stranger');
});

test('the status says that Quarantine acts as Reject on a compacted topic', async () => {
  const config = { 'cleanup.policy': 'compact' };
  const topic = await freshTopic(kafka.bootstrap, 'granted-compacted', { config });
  await applyAndWait(rule('team-a', 'compacted', { ...costSpec(topic), action: 'Quarantine' }));
  await expect
    .poll(() => conditionOf('Ready', 'gkr compacted -n team-a'))
    .toMatchObject({
      status: 'True',
      reason: 'InForceAsReject',
      message: expect.stringContaining(topic),
    });
  await kubectl('delete gkr compacted -n team-a');
});

test('a namespace can enforce and copy only where it has a grant', async () => {
  const topic = await freshTopic(kafka.bootstrap, 'granted');
  const deadLetter = { topic: await freshTopic(kafka.bootstrap, 'granted-invalid') };
  const claims = { enforce: { action: 'Reject' }, copy: { deadLetter }, peek: { samples: {} } };
  await apply(
    Object.entries(claims).map(([name, claim]) =>
      rule('team-b', name, { ...costSpec(topic), ...claim }),
    ),
  );
  await waitUntil('Stalled', 'team-b', 'gkr/enforce gkr/copy gkr/peek');
  expect(await conditionOf('Stalled', 'gkr enforce -n team-b')).toMatchObject({
    reason: 'NotGranted',
    message: expect.stringContaining(`needs the Enforce grant on ${topic}`),
  });

  // Waiting for a later rule to be Ready shows that the refused rules have had time to reach the
  // proxies.
  await applyAndWait(rule('team-b', 'watch', costSpec(topic)));
  await using producer = await openProducer('java', { bootstrap, mode: 'plain' });
  await producer.deliver(topic, [record('tenants', -1)]);
  expect(await release.sum('violations_total', { topic })).toBe(1);
  expect(await release.sum('dead_letters_total', {})).toBe(0);

  await applyAndWait(
    rule('team-a', 'enforce', { ...costSpec(topic), action: 'Reject', deadLetter }),
  );
  const [delivery] = await producer.send(topic, [record('tenants', -2)]);
  expect(delivery!.error).toContain('tenants');
  expect(await release.sum('dead_letters_total', { result: 'written' })).toBe(1);
  await kubectl('delete gkr enforce copy peek -n team-b');
});

test('rules of more than 1 MiB all load, with no restart, and go when deleted', async () => {
  const pods = await release.readyPods('proxy');
  const checks = Array.from({ length: 200 }, (_, i) => ({
    name: `c${i}`,
    rule: 'true',
    message: 'm'.repeat(500),
  }));
  const names = Array.from({ length: 12 }, (_, i) => `large-${i}`);
  const all = names.map((name) => `gkr/${name}`).join(' ');
  const rules = names.map((name) => rule('team-b', name, { topics: [name], checks }));
  expect(JSON.stringify(rules).length).toBeGreaterThan(1 << 20);
  const loaded = async () =>
    (await release.statuses()).map(
      ({ resources }) => resources.filter(({ name }) => names.includes(name)).length,
    );

  await apply(rules);
  await waitUntil('Ready', 'team-b', all);
  expect(await loaded()).toEqual([12, 12, 12]);
  await kubectl(`delete -n team-b ${all}`);
  await expect.poll(loaded).toEqual([0, 0, 0]);
  expect(lives(await release.pods('proxy'))).toEqual(lives(pods));
});
