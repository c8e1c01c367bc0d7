/** Clients with public addresses. These exist only inside the test cluster's network namespaces. */
import { connect } from 'node:net';
import { cluster, isReady, list } from './kubectl.ts';

const NETWORK = '203.0.113.0/24';
const ADDRESSES: [string, string] = ['203.0.113.1', '203.0.113.200'];
// Length, ApiVersions v0, correlation id 7, null client id.
const API_VERSIONS = Buffer.from('0000000a0012000000000007ffff', 'hex');

/** Gives the tests' host two public addresses, and each running node a route back to them. */
export async function outsiders(): Promise<[string, string]> {
  for (const address of ADDRESSES) {
    await cluster('on', 'client', 'ip', 'address', 'replace', `${address}/32`, 'dev', 'eth0');
  }
  for (const node of (await list('nodes')).filter(isReady)) {
    await cluster('on', node.metadata.name, 'ip', 'route', 'replace', NETWORK, 'dev', 'eth0');
  }
  return ADDRESSES;
}

/** Whether Kafka answers a client with this address. Rejects if no proxy takes the connection. */
export function apiVersionsFrom(
  localAddress: string,
  to: { host: string; port: number },
): Promise<'answered' | 'refused'> {
  return new Promise((resolve, reject) => {
    const socket = connect({ ...to, localAddress }).once('error', reject);
    socket.once('connect', () => {
      socket.off('error', reject).on('error', () => resolve('refused'));
      socket
        .once('close', () => resolve('refused'))
        .once('data', () => {
          resolve('answered');
          socket.destroy();
        });
      socket.write(API_VERSIONS);
    });
  });
}
