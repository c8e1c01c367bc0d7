import { expect, test } from 'vitest';
import { buildBatch, Metadata, Produce, Reader, readRecords, Writer } from '../src/index.ts';

test('unknown tags are written back in order, beside known ones', () => {
  const unknownTags = [{ tag: 9, data: Buffer.from('nine') }];
  const bytes = Produce.response.encode(
    { nodeEndpoints: [{ host: 'h', unknownTags }], unknownTags },
    12,
  );
  const decoded = Produce.response.decode(bytes, 12);
  expect(decoded).toMatchObject({
    nodeEndpoints: [{ host: 'h', rack: null, unknownTags }],
    unknownTags,
  });
  expect(Produce.response.encode(decoded, 12)).toEqual(bytes);
});

test('a count larger than the bytes left is refused before anything is allocated', () => {
  expect(() => Metadata.response.decode(Buffer.from('7fffffff', 'hex'), 0)).toThrow(
    'Metadata response v0: a length of 2147483647 exceeds the 0 bytes left',
  );
});

test('a message may hold a million elements, and no more', () => {
  const withNodes = (count) =>
    Metadata.response.encode({ topics: [{ partitions: [{ isrNodes: Array(count).fill(1) }] }] }, 0);
  expect(Metadata.response.decode(withNodes(999_998), 0).topics).toHaveLength(1);
  expect(() => Metadata.response.decode(withNodes(999_999), 0)).toThrow(
    'more than 1000000 elements',
  );
});

test.each([0, -1, 63, -64, 64, 2 ** 31, -(2 ** 31) - 1, 1.8e12, -1.8e12])(
  'the varlong %d is exact',
  (value) => {
    expect(new Reader(new Writer().varint(value).finish()).varlong()).toBe(value);
  },
);

test('records keep null apart from empty, and a cut-off last batch is left out', () => {
  const records = [
    { key: null, value: Buffer.alloc(0), headers: [{ key: 'a', value: null }], timestamp: 1.8e12 },
    {
      key: Buffer.alloc(0),
      value: null,
      headers: [{ key: '', value: Buffer.alloc(0) }],
      timestamp: 0,
    },
  ];
  const batch = buildBatch(records, { baseOffset: 2 ** 40 });
  expect([...readRecords(Buffer.concat([batch, batch.subarray(0, 70)]))]).toEqual(
    records.map((record, index) => ({ ...record, offset: 2 ** 40 + index })),
  );
});
