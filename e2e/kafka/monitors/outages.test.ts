/** An outage of ours is never a silent source. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  createTopics,
  scratchDirectory,
  startKafka,
  startProxy,
  storedRecords,
  waitFor,
  withAdmin,
  writeRules,
} from '../../src/index.ts';
import { Auditor, chargeRule, charges, send } from './scene.ts';

const rulesPath = scratchDirectory('rules');
const started: { kill(): Promise<unknown> }[] = [];
let cluster, upstream, auditor: Auditor;

/** Every window without a record fails, unless it is excused. */
function setRules(within) {
  const monitors = [
    { name: 'alive', freshness: { within } },
    { name: 'volume', volume: { window: '1s', min: 1 } },
  ];
  writeRules(rulesPath, [chargeRule('charges', ['proxied', 'direct'], monitors)]);
}

/** As the chart starts one when the console is disabled. */
async function proxy(...args: string[]) {
  const options = { upstream, rulesPath, brokerIds: [1], args: ['--no-publish-quality', ...args] };
  const process = await startProxy(options);
  started.push(process);
  await process.waitForLog(/publishing heartbeats/);
  return process;
}

const series = (monitor, topic) => auditor.series({ rule: 'test/charges', monitor, topic });

/** The states of the windows that lie between two times, once a later window has been judged. */
async function statesBetween(topic, from, to) {
  const { windows } = await waitFor(`a window of ${topic} to fail after ${to}`, async () => {
    const found = await series('volume', topic);
    return found.windows.some(({ start, state }) => start > to && state === 'failing') && found;
  });
  const between = windows.filter(({ start, end }) => start >= from && end <= to);
  return new Set(between.map(({ state }) => state));
}

beforeAll(async () => {
  cluster = await startKafka();
  upstream = cluster.bootstrap;
  await createTopics(upstream, ['proxied', 'direct']);
  setRules('1h');
  auditor = await Auditor.start(['--upstream', upstream, '--rules', rulesPath]);
});
afterAll(() => Promise.all([auditor?.kill(), ...started.map((it) => it.kill()), cluster?.stop()]));

test('while Kafka is away the monitors are behind, and that time is not judged', async () => {
  await expect.poll(() => series('volume', 'direct')).toMatchObject({ state: 'failing' });
  await cluster.broker(1).kill();
  const from = Date.now();
  await expect
    .poll(async () => (await auditor.metrics()).sumBy('state', 'monitor_state'))
    .toEqual({ behind: 4 });
  const to = Date.now();
  await cluster.broker(1).start();

  expect(await statesBetween('direct', from, to)).toEqual(new Set(['unjudged']));
});

test('while no proxy runs, only a source that does not need one is called silent', async () => {
  const alive = () => series('alive', 'proxied');
  const cutOff = { state: 'behind', summary: expect.stringContaining('No proxy is running') };
  // Until the auditor has found the heartbeats' topic, it takes the gateway to be up.
  await (await proxy()).stop();
  await expect.poll(alive).toMatchObject(cutOff);

  // A sidecar that is still running does not stand for the gateway.
  const [first, second] = await Promise.all([proxy(), proxy(), proxy('--sidecar')]);
  await expect.poll(alive).not.toMatchObject(cutOff);
  await send(first.bootstrap, 'proxied', charges('search', 'a', 1));
  await Promise.all([first.stop(), second.stop()]);
  const from = Date.now();
  await expect.poll(alive).toMatchObject(cutOff);

  setRules('1s');
  await waitFor('the topic of a producer that goes around the gateway to be judged', async () => {
    await send(upstream, 'direct', charges('search', 'a', 1));
    return (await series('alive', 'direct')).state !== 'behind';
  });
  await expect.poll(() => series('alive', 'direct')).toMatchObject({ state: 'failing' });
  expect((await auditor.metrics()).sum('monitor_failing', { topic: 'proxied' })).toBe(0);

  const to = Date.now();
  const back = await proxy();
  // Traffic makes the proxy send its next heartbeat sooner.
  await send(back.bootstrap, 'direct', charges('search', 'b', 1));
  expect(await statesBetween('proxied', from, to)).toEqual(new Set(['unjudged']));
  await expect.poll(alive).toMatchObject({ state: 'failing' });
});

test('a reload starts the heartbeats of a proxy that publishes no quality data', async () => {
  const own = scratchDirectory('rules');
  writeRules(own, [chargeRule('charges', ['proxied'], undefined!)]);
  const args = ['--no-publish-quality', '--topic-prefix', 'quiet'];
  const quiet = await startProxy({ upstream, rulesPath: own, brokerIds: [1], args });
  started.push(quiet);
  await send(quiet.bootstrap, 'proxied', charges('search', 'bad', 1, { cost: -1 }));
  expect(await withAdmin(upstream, (admin) => admin.listTopics())).not.toContain('quiet.quality');

  const monitors = [{ name: 'alive', freshness: { within: '1h' } }];
  writeRules(own, [chargeRule('charges', ['proxied'], monitors)]);
  await quiet.waitForLog(/publishing heartbeats/);
  const [first] = await storedRecords(upstream, 'quiet.quality');
  const heartbeat = JSON.parse(String(first!.value));
  expect(heartbeat).toMatchObject({ carried: ['proxied'], counts: [], samples: [] });
});
