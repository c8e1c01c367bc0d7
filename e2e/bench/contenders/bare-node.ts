/** Copies bytes between the proxy's own sockets, to show the least that a Node.js relay costs. */
import { createServer } from 'node:net';
import { parseAddress } from '@kafka-gatekeeper/kafka';
import { Link } from '../../../proxy/src/net/link.ts';
import { Child, reservePorts } from '../../src/index.ts';
import type { Contender } from './contender.ts';

export async function startBareNode(broker: string): Promise<Contender> {
  const port = await reservePorts();
  const child = new Child(process.execPath, [import.meta.filename, String(port), broker]);
  await child.waitForLine(/^ready$/);
  return { child, port, warmUpSeconds: 5 };
}

function copy(from: Link, to: Link): void {
  from.onData = (chunk) => to.write(chunk);
  from.onEnd = () => to.end();
  from.resume();
}

if (import.meta.main) {
  const [port, broker] = process.argv.slice(2) as [string, string];
  createServer({ pauseOnConnect: true }, (socket) => {
    const client = Link.accept(socket);
    void Link.connect(parseAddress(broker), 10_000).then((upstream) => {
      copy(client, upstream);
      copy(upstream, client);
    });
  }).listen(Number(port), '127.0.0.1', () => console.log('ready'));
}
