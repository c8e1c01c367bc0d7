import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { Link } from '../src/net/link.ts';

async function pair() {
  const server = createServer({ pauseOnConnect: true });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const [near, [socket]] = await Promise.all([
    Link.connect({ host: '127.0.0.1', port: server.address().port }, 10_000),
    once(server, 'connection'),
  ]);
  server.close();
  return { near, far: Link.accept(socket) };
}

// It rests on a private field of Node's. If that goes, the proxy still works, only more slowly.
test('an accepted socket reads into the shared buffer', async () => {
  const { near, far } = await pair();
  const stores = [];
  far.onData = (chunk) => stores.push(chunk.buffer);
  far.resume();
  for (const count of [1, 2]) {
    near.write(Buffer.from('ping'));
    await expect.poll(() => stores.length).toBe(count);
  }
  expect(far.direct).toBe(true);
  expect(stores[1]).toBe(stores[0]);
  near.destroy();
  far.destroy();
});

test('lent bytes that the kernel has no room for are copied, and arrive unchanged', async () => {
  const { near, far } = await pair();
  const lent = Buffer.alloc(1 << 20);
  const sent = [];
  while (!near.congested || sent.length < 8) {
    sent.push(randomBytes(lent.length));
    near.write(lent.fill(sent.at(-1)));
  }
  lent.fill(0);
  near.end();

  const received = [];
  far.onData = (chunk) => received.push(Buffer.from(chunk));
  far.onEnd = () => far.end();
  far.resume();
  await Promise.all([near.closed, far.closed]);
  expect(Buffer.concat(received).equals(Buffer.concat(sent))).toBe(true);
});
