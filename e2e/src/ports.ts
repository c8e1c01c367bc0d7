import { randomInt } from 'node:crypto';
import { createServer, type Server } from 'node:net';

// Below the range from which the kernel picks source ports, so no outgoing connection takes one.
const FIRST_PORT = 11_000;
const BLOCK_SIZE = 32;
const BLOCKS = 500;

function tryListen(port: number, host: string): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', () => resolve(undefined));
    server.listen(port, host, () => resolve(server));
  });
}

export async function isPortFree(port: number, host = '127.0.0.1'): Promise<boolean> {
  const server = await tryListen(port, host);
  if (server) await new Promise((resolve) => server.close(resolve));
  return server !== undefined;
}

/**
 * Returns the first of `count` consecutive free ports, which no parallel run will be given for as
 * long as this process lives: it keeps listening on the port below them, as a lock.
 */
export async function reservePorts(count = 1): Promise<number> {
  if (count >= BLOCK_SIZE) throw new RangeError(`At most ${BLOCK_SIZE - 1} ports at a time`);
  const start = randomInt(BLOCKS);
  for (let step = 0; step < BLOCKS; step++) {
    const lockPort = FIRST_PORT + ((start + step) % BLOCKS) * BLOCK_SIZE;
    const lock = await tryListen(lockPort, '127.0.0.1');
    if (!lock) continue;
    const ports = Array.from({ length: count }, (_, index) => lockPort + 1 + index);
    if ((await Promise.all(ports.map((port) => isPortFree(port)))).every(Boolean)) {
      lock.unref();
      return lockPort + 1;
    }
    lock.close();
  }
  throw new Error(`No ${count} free ports in a row from ${FIRST_PORT} on`);
}
