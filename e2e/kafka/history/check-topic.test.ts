import { openTopic } from '@kafka-gatekeeper/jobs/source';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { describe, expect, test } from 'vitest';
import {
  freshTopic,
  kafkaJs,
  produceBinary,
  runGatekeeper,
  scratchDirectory,
  sharedBootstrap,
  sharedRegistry,
  uniqueName,
  wireClient,
  withAdmin,
  writeRules,
} from '../../src/index.ts';
import { bad, costRule, good, mixed } from '../billing.ts';
import { avroCharges, decimalRule } from '../formats/charges.ts';
import { batchOf } from '../proxy/raw-client.ts';
import { replayScene } from '../replay/setup.ts';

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

  test('--until stops early, but not before a backfill, and --exhaustive reads on', async () => {
    const inRange = [[good(0), NOW - 5 * HOUR]];
    const topic = await topicOf([inRange]);
    using client = wireClient(bootstrap);
    const filler = { value: null, timestamp: NOW };
    const later = buildBatch(Array(20_000).fill(filler), { compression: 'zstd' });
    const late = (value, count) =>
      buildBatch(Array(count).fill({ value: Buffer.from(value), timestamp: NOW - 5 * HOUR }), {
        compression: 'zstd',
      });
    const backfill = late(good(1), 20_000);
    const log = [...Array(55).fill(later), backfill, later, later, late(bad(2), 1), later];
    for (const batch of log) await client.produce(topic, 0, batch);

    const [early, all] = await Promise.all([
      check(topic, '--until=3h'),
      check(topic, '--until=3h', '--exhaustive'),
    ]);
    expect(early.stdout).toContain('20,001 records checked, none invalid');
    expect(early.stderr).toMatch(/only sampled the last [56]\d,\d{3} of the offsets.*--exhaustive/);
    expect(all).toMatchObject({ code: 1, stderr: '' });
    expect(all.stdout).toContain('20,002 records checked, 1 invalid');
  });

  test('every codec is read', async () => {
    const topic = await freshTopic(bootstrap, 'history');
    using client = wireClient(bootstrap);
    const records = mixed(10).map((value) => ({ value: Buffer.from(value) }));
    for (const compression of ['none', 'gzip', 'snappy', 'lz4', 'zstd'])
      await client.produce(topic, 0, buildBatch(records, { compression }));
    expect((await check(topic)).stdout).toContain('50 records checked, 5 invalid');
  });

  test('Avro is read through the registry, and without it the report asks for it', async () => {
    const topic = await freshTopic(bootstrap, 'history');
    const charges = [
      ['a', 'web', '1.50'],
      ['b', 'ads', '-0.25'],
    ];
    await produceBinary(bootstrap, topic, await avroCharges(topic, charges));
    const rules = scratchDirectory('rules');
    writeRules(rules, [decimalRule([topic])]);
    const { url } = await sharedRegistry();
    const [decoded, raw] = await Promise.all([
      check(topic, `--rules=${rules}`, `--schema-registry=${url}`),
      check(topic, `--rules=${rules}`),
    ]);
    expect(decoded.stdout).toMatch(
      /offset 1: owner ads.*cost = -0.25.*2 records checked, 1 invalid/s,
    );
    expect(raw.stdout).toContain('--schema-registry');
  });

  test('records that are deleted during the read are reported, and a read can be cancelled', async () => {
    const topic = await topicOf([mixed(10)]);
    using client = wireClient(bootstrap);
    const source = await openTopic(client, { topic });
    const partitions = [{ partition: 0, offset: '4' }];
    await withAdmin(bootstrap, async (admin) => {
      await admin.fetchTopicOffsets(topic);
      await admin.deleteTopicRecords({ topic, partitions });
    });
    expect(await placesIn(source)).toHaveLength(6);
    expect(source.warnings()).toEqual([expect.stringContaining('retention deleted 4')]);
    expect(source.isWhole()).toBe(false);
    const longAgo = await openTopic(client, { topic, since: NOW - HOUR });
    expect(longAgo.warnings()).toEqual([expect.stringContaining('starts before the oldest')]);
    const cancelled = AbortSignal.abort(new Error('enough'));
    await expect(placesIn(await openTopic(client, { topic }), cancelled)).rejects.toThrow('enough');
  });

  test('an open transaction in the range makes the exit code 1, and aborted records are left out', async () => {
    const topic = await topicOf([[[good(0), NOW - 2 * HOUR]]]);
    const producer = kafkaJs(bootstrap).producer({ transactionalId: uniqueName('history') });
    await producer.connect();
    const transaction = await producer.transaction();
    await transaction.send({ topic, messages: [{ value: bad(1), partition: 0 }] });
    const [whileOpen, before] = await Promise.all([check(topic), check(topic, '--until=1h')]);
    expect(whileOpen).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/1 record checked, none invalid.*incomplete/s),
      stderr: expect.stringContaining('partition 0 has an open transaction'),
    });
    expect(before.code).toBe(0);

    await transaction.abort();
    await producer.disconnect();
    using client = wireClient(bootstrap);
    const afterwards = await openTopic(client, { topic });
    expect(await placesIn(afterwards)).toHaveLength(1);
    expect(afterwards.warnings()).toEqual([]);
  });
});

test('through a gateway, check says how many records were withheld, and exits 1', async () => {
  const { topic, proxy, client } = await replayScene('Quarantine', { withLetters: false });
  for (const values of [[good(0), bad(1), good(2)], [bad(3)], [bad(4), bad(5)]])
    await client.produce(topic, batchOf(values));
  const [through, direct] = await Promise.all([
    check(topic, `--upstream=${proxy.bootstrap}`),
    check(topic),
  ]);
  expect(through).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/2 records checked, none invalid.*incomplete/s),
    stderr: expect.stringContaining('4 of the offsets gave no record, as when a gateway withholds'),
  });
  expect(direct.stdout).toContain('6 records checked, 4 invalid');
  expect(direct.stderr).toContain('the gateway quarantined 4');
});
