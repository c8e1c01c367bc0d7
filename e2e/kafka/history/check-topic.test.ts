import { openTopic } from '@kafka-gatekeeper/jobs/source';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { describe, expect, test } from 'vitest';
import {
  freshTopic,
  kafkaJs,
  runGatekeeper,
  scratchDirectory,
  sharedBootstrap,
  uniqueName,
  wireClient,
  withAdmin,
  writeRules,
} from '../../src/index.ts';
import { bad, costRule, good, mixed } from '../billing.ts';

const bootstrap = sharedBootstrap();
const NOW = Date.now();
const HOUR = 3_600_000;

/** Writes one batch to each partition. A record is a value, or a value and its timestamp. */
async function topicOf(partitions) {
  const topic = await freshTopic(bootstrap, 'history', { partitions: partitions.length });
  using client = wireClient(bootstrap);
  for (const [partition, given] of partitions.entries()) {
    const records = given.map((each) => {
      const [value, timestamp = NOW] = [each].flat();
      return { value: Buffer.from(value), timestamp };
    });
    if (records.length > 0) await client.produce(topic, partition, buildBatch(records));
  }
  return topic;
}

function rulesFor(topic, spec = {}) {
  const directory = scratchDirectory('rules');
  writeRules(directory, [costRule('costs', [topic], spec)]);
  return directory;
}

function check(topic, ...flags) {
  const source = [`--upstream=${bootstrap}`, `--topic=${topic}`];
  return runGatekeeper(['check', `--rules=${rulesFor(topic)}`, ...source, ...flags]);
}

const placesIn = async (source, signal?) =>
  (await Array.fromAsync(source.read(signal))).flat().map(({ place }) => place);

describe.concurrent('history', () => {
  test('check reports a topic with examples, and lists every bad record in JSON', async () => {
    const topic = await topicOf([mixed(100), [good(0), bad(1)]]);
    const [text, json] = await Promise.all([check(topic), check(topic, '--output=json')]);
    expect([text.code, json.code]).toEqual([1, 1]);
    expect(text.stdout).toContain('test/costs cost: 11 records');
    expect(text.stdout).toContain('payments: 11 records');
    expect(text.stdout.match(/cost = -1.5/g)).toHaveLength(3);
    expect(text.stdout).toContain('102 records checked, 11 invalid');
    const lines = json.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines).toHaveLength(11);
    expect(lines).toContainEqual({
      partition: 1,
      offset: 1,
      owner: 'payments',
      violations: [expect.anything()],
    });
  });

  test('--against shows what would newly fail and newly pass', async () => {
    const topic = await topicOf([mixed(10)]);
    const inForce = rulesFor(topic, {
      fields: [{ name: 'cost', type: 'double', rule: 'cost < 0' }],
    });
    const { stdout } = await check(topic, `--against=${inForce}`);
    expect(stdout).toContain('1 record would newly fail, 9 would newly pass');
  });

  test('an unknown topic and an empty range are errors', async () => {
    const unknown = uniqueName('absent');
    const topic = await topicOf([[good(0)]]);
    const [absent, empty] = await Promise.all([check(unknown), check(topic, '--until=1d')]);
    expect([absent.code, empty.code]).toEqual([2, 2]);
    expect(absent.stderr).toContain(`there is no topic ${unknown}`);
    expect(empty.stderr).toContain(`topic ${topic} holds no record before`);
  });

  test('a limit is shared by the partitions', async () => {
    const topic = await topicOf([mixed(50), mixed(2), [], mixed(50)]);
    using client = wireClient(bootstrap);
    const places = await placesIn(await openTopic(client, { topic, limit: 22 }));
    const taken = [0, 1, 3].map((each) => places.filter(({ partition }) => partition === each));
    expect(taken.map(({ length }) => length)).toEqual([10, 2, 10]);
    await expect(openTopic(client, { topic, partition: 4 })).rejects.toThrow('no partition 4');
  });

  test('a time range finds records whose timestamps are out of order', async () => {
    const times = [NOW - 9 * HOUR, NOW - 2 * HOUR, NOW, -1, NOW - 8 * HOUR, NOW - 3 * HOUR];
    const topic = await topicOf([times.map((time, id) => [good(id), time])]);
    using client = wireClient(bootstrap);
    const source = await openTopic(client, { topic, since: NOW - 4 * HOUR, until: NOW - HOUR });
    expect((await placesIn(source)).map(({ offset }) => offset)).toEqual([1, 5]);
    expect(source.warnings()).toEqual([expect.stringContaining('no timestamp')]);
  });

  test('records that are deleted during the read are reported, and a read can be cancelled', async () => {
    const topic = await topicOf([mixed(10)]);
    using client = wireClient(bootstrap);
    const source = await openTopic(client, { topic });
    const partitions = [{ partition: 0, offset: '4' }];
    await withAdmin(bootstrap, (admin) => admin.deleteTopicRecords({ topic, partitions }));
    expect(await placesIn(source)).toHaveLength(6);
    expect(source.warnings()).toEqual([expect.stringContaining('retention deleted 4')]);
    const cancelled = AbortSignal.abort(new Error('enough'));
    await expect(placesIn(await openTopic(client, { topic }), cancelled)).rejects.toThrow('enough');
  });

  test('an open transaction ends the read with a warning, and aborted records are left out', async () => {
    const topic = await topicOf([[good(0)]]);
    const producer = kafkaJs(bootstrap).producer({ transactionalId: uniqueName('history') });
    await producer.connect();
    const transaction = await producer.transaction();
    await transaction.send({ topic, messages: [{ value: bad(1), partition: 0 }] });
    using client = wireClient(bootstrap);
    const whileOpen = await openTopic(client, { topic });
    expect(await placesIn(whileOpen)).toHaveLength(1);
    expect(whileOpen.warnings()).toEqual([expect.stringContaining('open transaction')]);

    await transaction.abort();
    await producer.disconnect();
    const afterwards = await openTopic(client, { topic });
    expect(await placesIn(afterwards)).toHaveLength(1);
    expect(afterwards.warnings()).toEqual([]);
  });
});
