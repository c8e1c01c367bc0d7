import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readLines } from '../src/source/json-lines.ts';

const MIB = 1 << 20;

test.each(['', '\n', '\r\n'])(
  'a line that ends in %j may have 100 MiB, and no more',
  async (end) => {
    const lengths = async (extra) => {
      const chunks = [...Array(100).fill(Buffer.alloc(MIB, 'x')), Buffer.from(extra + end)];
      const lines = await Array.fromAsync(readLines(Readable.from(chunks)));
      return lines.flat().map(({ value }) => value.length);
    };
    expect(await lengths('')).toEqual([100 * MIB]);
    await expect(lengths('x')).rejects.toThrow('line 1 is longer than 104857600 bytes');
  },
);
