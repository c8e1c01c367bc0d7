import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { BufferPool } from '../src/relay/buffer-pool.ts';

const MIB = 1 << 20;

test.each([
  [1, 1024, true],
  [2 * MIB, 2 * MIB, true],
  [2 * MIB + 1, 4 * MIB, true],
  [32 * MIB, 32 * MIB, true],
  [32 * MIB + 1, 32 * MIB + 1, false],
])('for %i bytes a buffer has %i, and is used again: %s', (size, length, reused) => {
  const pool = new BufferPool();
  const first = pool.take(size);
  pool.give(first);
  const [second, third] = [pool.take(size), pool.take(size)];
  expect([first.length, second === first, third === first]).toEqual([length, reused, false]);
});

test('a large buffer in the pool can be collected, and an ordinary one cannot', async () => {
  setFlagsFromString('--expose-gc');
  const pool = new BufferPool();
  const given = [MIB, 8 * MIB].map((size) => {
    const buffer = pool.take(size);
    pool.give(buffer);
    return new WeakRef(buffer);
  });
  await setImmediate();
  runInNewContext('gc')();
  expect(given.map((each) => each.deref()?.length)).toEqual([MIB, undefined]);
  expect(pool.take(8 * MIB)).toHaveLength(8 * MIB);
});
