/** Letters are listed, repaired and discarded, and each has one fate. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ensureTopic, offsetOf } from '@kafka-gatekeeper/kafka';
import { replayJournalTopic } from '@kafka-gatekeeper/stored';
import {
  Gatekeeper,
  runGatekeeper,
  scratchDirectory,
  sharedBootstrap,
  storedRecords,
  wireClient,
} from '../../src/index.ts';
import { batchOf } from '../proxy/raw-client.ts';
import { replayScene, servedValues, visibleValues } from './setup.ts';

const cost = (team, amount) => `{"id":9007199254740993, "team":"${team}", "cost":${amount}}`;

async function lettersScene(action, options?) {
  const scene = await replayScene(action, options);
  const lettersArguments = (command, ...more) => [
    'dead-letters',
    command,
    ...scene.replayArguments(...more).slice(1),
  ];
  const letters = (...args) => runGatekeeper(lettersArguments(...args));
  const list = async (...more) =>
    JSON.parse((await letters('list', '--output=json', ...more)).stdout);
  return { ...scene, lettersArguments, letters, list };
}

function fileOf(text) {
  const path = join(scratchDirectory('export'), 'letters.jsonl');
  writeFileSync(path, text);
  return path;
}

test('a letter has one fate, whether the rule is loosened or the topic released', async () => {
  const scene = await lettersScene('Quarantine', { withLetters: false });
  const { topic, proxy, client, correct, replay, release, letters, list } = scene;
  const costs = { web: '-1.10', ads: -1, ops: -1, fin: -9, hr: -1 };
  await client.produce(topic, batchOf(Object.entries(costs).map((each) => cost(...each))));

  expect(await replay('--owner=web', '--set=cost=-cost')).toMatchObject({ code: 0, repaired: 1 });
  const [ads, ops] = (await letters('export')).stdout.split('\n');
  const edited = ads
    .replace('"key":null,"headers":[]', '"key":"k","headers":[{"key":"tenant","value":"é"}]')
    .replace('"cost":-1}', '"cost":0.10000000000000000001}');
  expect((await letters('discard', '--reason=a test', '--owner=ops', '--by=ann')).code).toBe(0);
  // As Notepad saves it, in another order, and with a letter that was discarded meanwhile.
  const from = fileOf(`\uFEFF${ops.replace('"cost":-1}', '"cost":1}')}\r\n${edited}\r\n`);
  expect(await replay('--from', from)).toMatchObject({ repaired: 1, skipped: { discarded: 1 } });
  await correct();
  const { stdout } = await runGatekeeper(scene.replayArguments());

  const copies = [cost('web', '1.10'), cost('ads', '0.10000000000000000001'), cost('hr', -1)];
  expect(await visibleValues(topic)).toEqual(copies);
  const listed = (await list()).letters;
  expect(listed).toMatchObject([
    { offset: 3, owner: 'fin', fate: 'waiting' },
    { offset: 0, owner: 'web', fate: 'repaired' },
    { offset: 1, owner: 'ads', fate: 'repaired' },
    { offset: 2, owner: 'ops', fate: 'discarded', by: 'ann', reason: 'a test' },
    { offset: 4, owner: 'hr', fate: 'replayed' },
  ]);
  expect(stdout).toContain(
    `${listed[0].id}  ${topic}, partition 0, offset 3: invalid: cost: cost >= -2 is false`,
  );
  const log = await storedRecords(sharedBootstrap(), topic);
  expect(log.find(({ offset }) => offset === listed[2].copy.offset)).toMatchObject({
    key: 'k',
    headers: [
      ['tenant', 'é'],
      ['kafka-gatekeeper-replay', listed[2].id],
      ['kafka-gatekeeper-repair', JSON.stringify({ version: 1, topic, partition: 0, offset: 1 })],
    ],
  });

  const served = () => servedValues(client, topic);
  await proxy.setRules('{"Topics": []}');
  expect((await release()).stdout).toContain('replayed or discarded: 4');
  await expect.poll(served).toEqual([cost('fin', -9), ...copies]);

  // Neither a second quarantine nor its release forgets them.
  await correct();
  await client.produce(topic, batchOf([cost('late', -9)]));
  expect(await served()).toEqual([cost('fin', -9), ...copies]);
  await proxy.setRules('{"Topics": []}');
  await release();
  await expect.poll(served).toEqual([cost('fin', -9), ...copies, cost('late', -9)]);
  await release('--all');
  await expect.poll(served).toHaveLength(9);
});

test('each letter gets one fate, though runs are killed part-way or overtake each other', async () => {
  const scene = await lettersScene('Quarantine', { withLetters: false });
  const { topic, topicPrefix, client, replay, replayArguments, letters } = scene;
  const costsOf = (team, sign) =>
    Array.from({ length: 4000 }, (_, n) => cost(team, sign * (n + 1)));
  for (const team of ['web', 'ads', 'ops']) await client.produce(topic, batchOf(costsOf(team, -1)));

  using kafka = wireClient(sharedBootstrap());
  const journal = `${topicPrefix}.replays`;
  const journalEnd = () => offsetOf(kafka, { topic: journal, partition: 0 }, 'latest');
  /** A transaction holds under 500 letters, so the run has then committed one, and has more to go. */
  async function partWay(args) {
    const before = await journalEnd();
    const run = new Gatekeeper(args);
    onTestFinished(() => run.kill().then(() => {}));
    await expect.poll(journalEnd, { interval: 2 }).toBeGreaterThan(before + 600);
    return run;
  }
  const discarding = ['--reason=a test', '--output=json'];
  const discard = async (owner) =>
    JSON.parse((await letters('discard', owner, ...discarding)).stdout);
  await ensureTopic(kafka, replayJournalTopic(topicPrefix));

  const exported = await letters('export', '--owner=web');
  const from = `--from=${fileOf(exported.stdout.replaceAll('"cost":-', '"cost":'))}`;
  expect(await (await partWay(replayArguments(from))).kill()).toBe('SIGKILL');
  const again = await replay(from);
  expect(again.repaired + again.skipped.duplicate).toBe(4000);

  const killed = await partWay(scene.lettersArguments('discard', '--owner=ads', ...discarding));
  expect(await killed.kill()).toBe('SIGKILL');
  expect((await discard('--owner=ads')).discarded).toBeLessThan(4000);

  const overtaken = await partWay(replayArguments('--owner=ops', '--set=cost=-cost'));
  overtaken.process.kill('SIGSTOP');
  const { discarded } = await discard('--owner=ops');
  overtaken.process.kill('SIGCONT');
  expect(await overtaken.exited).toBe(2);
  expect(overtaken.lines.join()).toContain('another replay, discard or release');

  const entries = await storedRecords(sharedBootstrap(), journal);
  const keys = entries.filter(({ aborted }) => !aborted).map(({ key }) => key);
  expect([keys.length, new Set(keys).size]).toEqual([12_000, 12_000]);
  const expected = [...costsOf('web', 1), ...costsOf('ops', 1).slice(0, 4000 - discarded)];
  expect((await visibleValues(topic)).join() === expected.join()).toBe(true);
});
