import * as fc from 'fast-check';
import snappy from 'snappyjs';
import { expect, test } from 'vitest';
import {
  compress,
  decompress,
  decompressInBackground,
  LimitError,
  WireError,
} from '../src/index.ts';
import { crc32c } from '../src/records/crc32c.ts';

const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'];

/** Runs of noise and of repeats, up to several blocks long. */
const contents = fc
  .array(
    fc.tuple(
      fc.uint8Array({ minLength: 1, maxLength: 300, size: 'max' }),
      fc.oneof(fc.nat(3), fc.nat(400)),
    ),
  )
  .map((runs) => Buffer.concat(runs.flatMap(([run, times]) => Array(times).fill(run))));

test.each(CODECS)('%s gives back what went in', async (codec) => {
  await fc.assert(
    fc.property(contents, (bytes) =>
      decompress(codec, compress(codec, bytes), 1 << 24).equals(bytes),
    ),
    { numRuns: 100 },
  );
});

test("the snappy decoder agrees with the library's encoder on raw blocks", async () => {
  await fc.assert(
    fc.property(contents, (bytes) =>
      decompress('snappy', snappy.compress(bytes), 1 << 24).equals(bytes),
    ),
    { numRuns: 100 },
  );
});

test.each(CODECS)('%s stops at the limit, to the byte', async (codec) => {
  const packed = compress(codec, Buffer.alloc(200_000, 'ab'));
  expect(decompress(codec, packed, 200_000)).toHaveLength(200_000);
  expect(await decompressInBackground(codec, packed, 200_000)).toHaveLength(200_000);
  expect(() => decompress(codec, packed, 199_999)).toThrow(LimitError);
  await expect(decompressInBackground(codec, packed, 199_999)).rejects.toThrow(LimitError);
});

test.each(CODECS)('%s refuses a stream that is cut off, and reads two that are joined', (codec) => {
  const packed = compress(codec, Buffer.from('some text, some text, some more text'));
  expect(() => decompress(codec, packed.subarray(0, -5), 1000)).toThrow(WireError);
  expect(decompress(codec, Buffer.concat([packed, packed]), 1000)).toHaveLength(72);
});

test('CRC32C has its published check value', () => {
  expect(crc32c(Buffer.from('123456789'))).toBe(0xe3069283);
});

test('a batch may have 4,096 zstd frames, and one more is too large, not broken', () => {
  const frames = (count) => Buffer.concat(Array(count).fill(compress('zstd', Buffer.from('a'))));
  expect(decompress('zstd', frames(4096), 10_000)).toHaveLength(4096);
  expect(() => decompress('zstd', frames(4097), 10_000)).toThrow(LimitError);
  expect(() => decompress('zstd', frames(4097), 10_000)).toThrow('more than 4096 zstd frames');
});
