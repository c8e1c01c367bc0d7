/** Whatever the bytes, a parser gives a result or a WireError: never another throw, or a hang. */
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  buildBatch,
  compress,
  decompress,
  Fetch,
  Metadata,
  Produce,
  readRequestHeader,
  recordsOf,
  splitBatches,
  upgradeMessages,
  WireError,
  Writer,
} from '../src/index.ts';

const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];
const TEXT = Buffer.from(
  '{"team":"search","cost":1.5,"note":"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}'.repeat(4),
);
const LIMIT = 4096;

/** One of the samples, with a few bytes overwritten and perhaps its end cut off. */
function damaged(samples) {
  const byte = fc.oneof(fc.constantFrom(0, 1, 0x7f, 0x80, 0xff), fc.nat(255));
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), byte), { minLength: 1, maxLength: 4 });
  return fc
    .tuple(fc.constantFrom(...samples), edits, fc.option(fc.nat(), { freq: 2 }))
    .map(([sample, changes, cut]) => {
      const bytes = Buffer.from(sample.bytes);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      return { ...sample, bytes: cut === null ? bytes : bytes.subarray(0, cut % bytes.length) };
    });
}

/** Also demands both outcomes, or the cases would prove little. */
async function survives(samples, parse) {
  const outcomes = new Set();
  await fc.assert(
    fc.property(damaged(samples), (sample) => {
      try {
        parse(sample);
        outcomes.add('read');
      } catch (error) {
        if (!(error instanceof WireError)) throw error;
        outcomes.add('refused');
      }
    }),
  );
  expect(outcomes).toEqual(new Set(['read', 'refused']));
}

test('messages and headers', async () => {
  const unknownTags = [{ tag: 7, data: Buffer.from('x') }];
  const drafts = [
    [
      Produce.request,
      { topicData: [{ name: 't', partitionData: [{ records: Buffer.from('r'), unknownTags }] }] },
    ],
    [
      Metadata.response,
      { brokers: [{ host: 'h' }], topics: [{ name: 't', partitions: [{ isrNodes: [1, 2] }] }] },
    ],
    [
      Fetch.response,
      { responses: [{ partitions: [{ currentLeader: {} }] }], nodeEndpoints: [{ host: 'h' }] },
    ],
  ];
  const samples = drafts.flatMap(([message, draft]) =>
    [0, 4, 9, 12, 13].map((version) => ({
      message,
      version,
      bytes: message.encode(draft, version),
    })),
  );
  await survives(samples, ({ message, version, bytes }) => {
    const decoded = message.decode(bytes, version);
    message.decode(message.encode(decoded, version), version);
    readRequestHeader(Buffer.concat([bytes, Buffer.alloc(16)]), Produce);
  });
});

test('record batches', async () => {
  const headers = [{ key: 'h', value: null }];
  const records = [
    { key: Buffer.from('k'), value: Buffer.from('v'), headers, timestamp: 5 },
    { value: null, timestamp: 0 },
  ];
  const samples = ['none', 'none', 'snappy', 'lz4'].map((compression) => ({
    bytes: buildBatch(records, { compression }),
  }));
  await survives(samples, ({ bytes }) => {
    for (const batch of splitBatches(bytes).batches)
      if (batch.magic === 2) Array.from(recordsOf(batch, LIMIT));
  });
});

test('old message sets', async () => {
  const message = (value, attributes) => {
    const body = new Writer()
      .int32(0)
      .int8(1)
      .int8(attributes)
      .int64(0n)
      .int32(-1)
      .int32(value.length)
      .raw(value);
    return new Writer().int64(0n).int32(body.length).raw(body.finish()).finish();
  };
  const plain = Buffer.concat([message(Buffer.from('a'), 0), message(Buffer.from('b'), 0)]);
  const samples = [
    plain,
    message(compress('snappy', plain), 2),
    message(compress('lz4', plain), 3),
  ];
  await survives(
    samples.map((bytes) => ({ bytes })),
    ({ bytes }) =>
      upgradeMessages(splitBatches(bytes).batches, { maxBatchBytes: LIMIT, maxBatchRecords: 10 }),
  );
});

test.each(CODECS.slice(2))('%s never gives more than its limit', async (codec) => {
  await survives([{ bytes: compress(codec, TEXT) }], ({ bytes }) => {
    if (decompress(codec, bytes, LIMIT).length > LIMIT) throw new Error('past the limit');
  });
});
