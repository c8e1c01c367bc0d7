import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import xxhash from 'xxhash-wasm';
import { generatedFiles } from '../scripts/generate.ts';
import { addSummaries, summarise } from '../src/index.ts';
import published from '../test-vectors.json' with { type: 'json' };

const bytes = (hex: string | null) => (hex === null ? null : Buffer.from(hex, 'hex'));

test.for(published.vectors)(
  'the published vector holds: $name',
  ({ records, first_offset, summary }) => {
    const contents = records.map(({ key, value, headers }) => {
      const byName = Map.groupBy(headers as [string, string | null][], ([name]) => name);
      const entries = [...byName].map(([name, all]) => [name, all.map(([, hex]) => bytes(hex))]);
      return { key: bytes(key), value: bytes(value), headers: Object.fromEntries(entries) };
    });
    expect(summarise(contents, first_offset)).toBe(summary);
  },
);

test('the hash agrees with another XXH64 at every length and offset', async () => {
  const other = await xxhash();
  const h64Raw = (input: Uint8Array, seed: bigint) => other.h64Raw(input, seed);
  const offsets = fc.integer({ min: 0, max: 2 ** 53 - 2 });
  const content = fc.uint8Array({ maxLength: 200, size: 'max' });
  await fc.assert(
    fc.property(content, content, offsets, (key, value, offset) => {
      const place = Buffer.alloc(8);
      place.writeBigUInt64LE(BigInt(offset));
      const expected = h64Raw(place, h64Raw(value, h64Raw(key, 0n))) % 2n ** 52n;
      expect(summarise([{ key, value }], offset)).toBe(Number(expected));
    }),
  );
});

test('summaries of adjacent ranges add up, also around a batch too large to keep memory for', () => {
  const records = [{ value: 'a' }, { value: Buffer.alloc(20 << 20, 1) }, { value: 'c' }];
  const apart = records.map((record, index) => summarise([record], 5 + index));
  expect(summarise(records, 5)).toBe(apart.reduce(addSummaries));
});

test('the generated files are up to date', async () => {
  for (const [path, text] of await generatedFiles())
    expect(readFileSync(path, 'utf8'), path).toBe(text);
});
