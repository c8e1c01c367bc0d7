/** A fake API server, for faults that a real one cannot be made to show on demand. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { KubeConfig } from '@kubernetes/client-node';
import { onTestFinished } from 'vitest';
import { KubeApi } from '../src/kube/api.ts';

export async function serve(
  handle: (request: IncomingMessage, response: ServerResponse) => unknown,
) {
  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as { port: number };
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser(
    { name: 'c', server: `http://127.0.0.1:${port}`, skipTLSVerify: true },
    { name: 'u' },
  );
  const stop = new AbortController();
  onTestFinished(() => {
    stop.abort();
    server.close().closeAllConnections();
  });
  return { api: new KubeApi(kubeConfig, stop.signal), signal: stop.signal, port };
}
