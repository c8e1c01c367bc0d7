/** The ways around an enforcing rule that the protocol seems to offer. */
import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { VIOLATIONS_HEADER } from '@kafka-gatekeeper/stored';
import {
  buildBatch,
  compress,
  ErrorCode,
  Fetch,
  Metadata,
  Produce,
  readRecords,
  RecordBatch,
  replacePayload,
  Writer,
} from '@kafka-gatekeeper/wire';
import { freshTopic, sharedBootstrap, storedRecords } from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { inEveryEncoding } from './encodings.ts';
import { batchOf, frameOf, produceFrame } from './raw-client.ts';
import { results, scene } from './setup.ts';

const stored = (topic) => storedRecords(sharedBootstrap(), topic);
const storedValues = async (topic) => (await stored(topic)).map(({ value }) => value);

function oldMessage(value, attributes = 0) {
  const body = new Writer()
    .int8(1)
    .int8(attributes)
    .int64(0n)
    .int32(-1)
    .int32(value.length)
    .raw(value)
    .finish();
  return new Writer()
    .int64(0n)
    .int32(body.length + 4)
    .int32(crc32(body) | 0)
    .raw(body)
    .finish();
}

async function fetchValues(client, version, topic) {
  const partitions = [{ partition: 0, partitionMaxBytes: 16 << 20 }];
  const { responses } = await client.call(Fetch, version, { topics: [{ ...topic, partitions }] });
  return [...readRecords(responses[0].partitions[0].records)].map(({ value }) => value.toString());
}

describe('under Reject', () => {
  const spec = { action: 'Reject' };

  test('good A, bad B and good C are answered in that order, and B says what was wrong', async () => {
    const { topic, proxy, client } = await scene({
      spec,
      config: { 'max.message.bytes': '20000000' },
    });
    const slow = Array(30_000).fill(good('A'));
    const frames = [slow, [good('B0'), bad('B1'), good('B2'), '{'], [good('C')]].map((values) =>
      produceFrame(topic, batchOf(values)),
    );
    await client.send(...frames);

    expect(await client.acknowledgement()).toMatchObject({ errorCode: 0, baseOffset: 0n });
    expect(await client.acknowledgement()).toMatchObject({
      errorCode: ErrorCode.INVALID_RECORD,
      errorMessage: expect.stringMatching(
        /record 1 of the batch, owner "payments", fails cost of test\/cost/,
      ),
      recordErrors: [{ batchIndex: 1 }, { batchIndex: 3 }],
    });
    expect(await client.acknowledgement()).toMatchObject({ errorCode: 0, baseOffset: 30_000n });
    expect((await proxy.metrics()).sum('refused_batches_total')).toBe(1);
  });

  test('no Produce version, codec or message format gets a bad record stored', async () => {
    const { topic, proxy, client } = await scene({ spec });
    const old = oldMessage(Buffer.from(bad('old')));
    const batches = [
      ...inEveryEncoding([...Array(20).fill(good(1)), bad(2)]).map(([, batch]) => batch),
      old,
      oldMessage(compress('gzip', old), 1),
    ];
    for (let version = 3; version <= 12; version++) {
      for (const batch of batches) {
        expect((await client.produce(topic, batch, version)).errorCode).toBe(
          ErrorCode.INVALID_RECORD,
        );
      }
    }
    expect((await results(proxy)).invalid).toBe(10 * batches.length);
    expect(await stored(topic)).toEqual([]);
  });

  test('a request that names its topic by id is never forwarded', async () => {
    const { topic, proxy, client } = await scene({ spec });
    const { topicId } = (await client.call(Metadata, 12, { topics: [{ name: topic }] })).topics[0];
    const topicData = [{ topicId, partitionData: [{ index: 0, records: batchOf([bad(1)]) }] }];
    await client.send(frameOf(Produce, 13, { acks: -1, timeoutMs: 5000, topicData }));
    expect(await client.next()).toBeUndefined();
    await proxy.waitForLog(/Produce v13 was not offered/);
    expect(await stored(topic)).toEqual([]);
  });

  test('a bad batch cannot hide behind an unchecked topic, or behind its own partition named twice', async () => {
    const { topic, client } = await scene({ spec });
    const entry = (name, ...values) => ({
      name,
      partitionData: values.map((value) => ({ index: 0, records: batchOf([value]) })),
    });
    const requests = [
      [entry('no-such-topic', good(1)), entry(topic, bad(2))],
      [entry(topic, good(3), bad(4))],
      [entry(topic, bad(5), good(6))],
    ];
    for (const topicData of requests) {
      const { responses } = await client.call(Produce, 12, {
        acks: -1,
        timeoutMs: 5000,
        topicData,
      });
      expect(responses.find(({ name }) => name === topic).partitionResponses[0].errorCode).toBe(
        ErrorCode.INVALID_RECORD,
      );
    }
    expect(await stored(topic)).toEqual([]);
  });

  test('with acks=0 the bad batch is dropped and counted, and the connection carries on', async () => {
    const { topic, proxy, client } = await scene({ spec });
    await client.send(
      ...[good(1), bad(2), good(3)].map((value) =>
        produceFrame(topic, batchOf([value]), { acks: 0 }),
      ),
    );
    expect(await client.produce(topic, batchOf([good(4)]))).toMatchObject({
      errorCode: 0,
      baseOffset: 2n,
    });
    expect(await storedValues(topic)).toEqual([good(1), good(3), good(4)]);
    expect(await results(proxy)).toEqual({ valid: 3, invalid: 1 });
  });

  test('with acks=0 the good records of a mixed batch are stored, in every codec', async () => {
    const letters = await freshTopic(sharedBootstrap(), 'letters');
    const { topic, proxy, client } = await scene({
      spec: { ...spec, deadLetter: { topic: letters } },
    });
    const marker = costRule('marker', [topic], {
      action: 'Mark',
      fields: [{ name: 'id', type: 'int' }],
      deadLetter: { topic: letters },
    });
    await proxy.setRules([
      costRule('cost', [topic], { ...spec, deadLetter: { topic: letters } }),
      marker,
    ]);
    const batches = inEveryEncoding([bad(0), good(1), bad(2), good('marked'), bad(4)]);
    await client.send(...batches.map(([, batch]) => produceFrame(topic, batch, { acks: 0 })));
    await client.produce(topic, batchOf([good(5)]));

    expect(await stored(topic)).toMatchObject([
      ...batches.flatMap(() => [
        { value: good(1), headers: [] },
        {
          value: good('marked'),
          headers: [[VIOLATIONS_HEADER, expect.stringContaining('"Mark"')]],
        },
      ]),
      { value: good(5) },
    ]);
    expect(await results(proxy)).toEqual({
      valid: batches.length + 1,
      invalid: 4 * batches.length,
    });
    await expect.poll(() => stored(letters)).toHaveLength(4 * batches.length);
    const fates = (await stored(letters)).map(({ headers }) => JSON.parse(headers.at(-1)[1]));
    expect(fates.slice(0, 4)).toMatchObject([
      { fate: 'delivered', offset: 1 },
      ...Array(3).fill({ fate: 'refused', offset: null }),
    ]);
  });
});

test.each(['Mark', 'Quarantine', 'Reject'])(
  'under %s, a batch that cannot be checked is refused',
  async (action) => {
    const { topic, proxy, client } = await scene({
      spec: { action },
      args: ['--max-batch-bytes', '64KiB'],
    });
    const two = new RecordBatch(batchOf([good(1), bad(2)]));
    const batches = [
      batchOf([bad(1) + ' '.repeat(70_000)], { compression: 'gzip' }),
      replacePayload(two, two.payload, 1),
      Buffer.concat([batchOf([good(1)]), batchOf([bad(2)])]),
      Buffer.concat([batchOf([bad(1)]), Buffer.alloc(5)]),
    ];
    for (const batch of batches) {
      expect(await client.produce(topic, batch)).toMatchObject({
        errorCode: ErrorCode.INVALID_RECORD,
        errorMessage: expect.stringContaining('cannot be checked'),
      });
    }
    expect((await proxy.metrics()).sumBy('reason', 'uninspected_batches_total')).toEqual({
      too_large: 1,
      undecodable: 3,
    });
    expect(await stored(topic)).toEqual([]);
  },
);

describe('under Quarantine', () => {
  const spec = { action: 'Quarantine' };

  test('a forged header neither clears a bad record nor hides a good one', async () => {
    const { topic, client } = await scene({ spec });
    const forged = (value, action) => ({
      value: Buffer.from(value),
      headers: [
        { key: VIOLATIONS_HEADER, value: Buffer.from(JSON.stringify({ action })) },
        { key: 'trace', value: Buffer.from('kept') },
      ],
    });
    await client.produce(topic, buildBatch([forged(good(1), 'Quarantine')]));
    await client.produce(topic, buildBatch([forged(bad(2), 'Observe')]));

    const mark = {
      action: 'Quarantine',
      version: 1,
      owner: 'payments',
      violations: [{ rule: 'test/cost', check: 'cost', reason: 'expression' }],
    };
    expect((await stored(topic)).map(({ headers }) => headers)).toEqual([
      [['trace', 'kept']],
      [
        ['trace', 'kept'],
        [VIOLATIONS_HEADER, JSON.stringify(mark)],
      ],
    ]);
    expect(await fetchValues(client, 12, { topic })).toEqual([good(1)]);
  });

  test('damage to a batch is not hidden behind a fresh checksum', async () => {
    const { topic, client } = await scene({ spec });
    const batch = batchOf([good(1), bad(2)]);
    batch.write('9', batch.indexOf('1.5'));
    expect((await client.produce(topic, batch)).errorMessage).toContain(
      'does not match its checksum',
    );
  });

  test('no Fetch version or codec shows a bad record, also by an id that this replica never saw', async () => {
    const { topic, proxy, client, connect } = await scene({ spec });
    const batches = inEveryEncoding([bad(0), ...Array(20).fill(good(1)), bad(2)]);
    for (const [name, batch] of batches)
      expect((await client.produce(topic, batch)).errorCode, name).toBe(0);
    const { topicId } = (await client.call(Metadata, 12, { topics: [{ name: topic }] })).topics[0];
    await proxy.kill();
    const cold = await proxy.replacement();
    try {
      const consumer = await connect();
      for (let version = Fetch.maxVersion; version >= 10; version--) {
        expect(await fetchValues(consumer, version, { topic, topicId })).toEqual(
          Array(20 * batches.length).fill(good(1)),
        );
      }
    } finally {
      await cold.kill();
    }
  });
});
