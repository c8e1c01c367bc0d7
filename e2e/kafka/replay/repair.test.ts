/** Letters are listed, repaired and discarded, and each has one fate. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  runGatekeeper,
  scratchDirectory,
  sharedBootstrap,
  storedRecords,
} from '../../src/index.ts';
import { bad } from '../billing.ts';
import { batchOf } from '../proxy/raw-client.ts';
import { replayScene, visibleValues } from './setup.ts';

const cost = (team, amount) => `{"id":9007199254740993, "team":"${team}", "cost":${amount}}`;

async function lettersScene(action, options?) {
  const scene = await replayScene(action, options);
  const letters = (command, ...more) =>
    runGatekeeper(['dead-letters', command, ...scene.replayArguments(...more).slice(1)]);
  const list = async (...more) =>
    JSON.parse((await letters('list', '--output=json', ...more)).stdout);
  return { ...scene, letters, list };
}

test('a letter that was repaired or discarded is not replayed when the rule is loosened', async () => {
  const { topic, client, correct, replay, letters, list } = await lettersScene('Quarantine', {
    withLetters: false,
  });
  await client.produce(topic, batchOf(['web', 'ads', 'ops', 'hr'].map((team) => cost(team, -1))));

  expect(await replay('--owner=web', '--set=cost=-cost')).toMatchObject({ code: 0, repaired: 1 });
  const from = join(scratchDirectory('export'), 'letters.jsonl');
  const { stdout } = await letters('export', '--owner=ads');
  writeFileSync(from, stdout.replace('"cost":-1}', '"cost":7}'));
  expect(await replay('--from', from)).toMatchObject({ code: 0, repaired: 1 });
  expect(await letters('discard', '--reason=a test')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--all'),
  });
  expect((await letters('discard', '--reason=a test', '--owner=ops', '--by=ann')).code).toBe(0);
  await correct();
  expect(await replay()).toMatchObject({ replayed: 1, skipped: { duplicate: 2, discarded: 1 } });

  expect(await visibleValues(topic)).toEqual([cost('web', 1), cost('ads', 7), cost('hr', -1)]);
  const listed = (await list()).letters;
  expect(listed).toMatchObject([
    { offset: 0, owner: 'web', fate: 'repaired' },
    { offset: 1, owner: 'ads', fate: 'repaired' },
    { offset: 2, owner: 'ops', fate: 'discarded', by: 'ann', reason: 'a test' },
    { offset: 3, owner: 'hr', fate: 'replayed' },
  ]);
  const log = await storedRecords(sharedBootstrap(), topic);
  expect(log.find(({ offset }) => offset === listed[1].copy.offset).headers).toEqual([
    ['kafka-gatekeeper-replay', listed[1].id],
    ['kafka-gatekeeper-repair', JSON.stringify({ version: 1, topic, partition: 0, offset: 1 })],
  ]);
});

test("replay gives each left letter's id, position and reason", async () => {
  const { topic, client, replayArguments, list } = await lettersScene('Quarantine');
  await client.produce(topic, batchOf([cost('web', 1), cost('ads', -1)]));
  const [{ id }] = (await list()).letters;
  expect((await runGatekeeper(replayArguments())).stdout).toContain(
    `${id}  ${topic}, partition 0, offset 1: invalid: cost: cost >= 0 is false`,
  );
});

test('when a discard and a replay race, each letter gets one of the two fates', async () => {
  const { topic, topicPrefix, client, replayArguments, letters, list } = await lettersScene(
    'Quarantine',
    { withLetters: false },
  );
  const values = Array.from({ length: 1000 }, (_, id) => bad(id));
  await client.produce(topic, batchOf(values));
  const discard = () => letters('discard', '--all', '--reason=a test');
  // One of them may be fenced and fail.
  await Promise.all([runGatekeeper(replayArguments('--set=cost=0')), discard()]);
  expect((await discard()).code).toBe(0);

  const journal = await storedRecords(sharedBootstrap(), `${topicPrefix}.replays`);
  const keys = journal.filter(({ aborted }) => !aborted).map(({ key }) => key);
  expect([keys.length, new Set(keys).size]).toEqual([values.length, values.length]);
  const { total } = await list('--fate', 'repaired');
  expect(await visibleValues(topic)).toHaveLength(total);
});
