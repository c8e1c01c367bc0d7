import { get, type IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { HTTP_PORT_NAME } from '../config/names.ts';
import type { Pod } from '../kube/objects.ts';
import { readJson } from '../read-json.ts';

const TIMEOUT_MS = 4000;

/** Asks a proxy or an auditor what it has loaded. */
export async function fetchPodStatus<T>(pod: Pod, schema: z.ZodType<T>): Promise<T> {
  const port = [...(pod.spec?.initContainers ?? []), ...(pod.spec?.containers ?? [])]
    .flatMap(({ ports }) => ports ?? [])
    .find(({ name }) => name === HTTP_PORT_NAME)?.containerPort;
  const host = pod.status?.podIP;
  if (!host || !port) throw new Error('the pod has no address yet');
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    get({ host, port, path: '/status', signal, agent: false }, resolve).on('error', (error) =>
      reject(signal.aborted ? new Error(`no answer in ${TIMEOUT_MS / 1000} s`) : error),
    );
  });
  if (response.statusCode !== 200) {
    response.destroy();
    throw new Error(`GET /status answered ${response.statusCode}`);
  }
  return schema.parse(await readJson(response));
}
