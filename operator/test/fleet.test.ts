import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Fleet } from '../src/control/fleet.ts';
import { OperatorMetrics } from '../src/metrics.ts';
import { serve } from './faulty-server.ts';
import { configWith, silent } from './samples.ts';

const metrics = new OperatorMetrics('');

/** One pod, whose kubelet delivers the files only at the nth annotation. */
async function fleetOf(deliversAt: number) {
  const state = { wanted: 'v1', loaded: 'v1' as unknown, annotations: [] as string[] };
  const { api, signal, port } = await serve(async (request, response) => {
    if (request.url === '/status') {
      return response.end(JSON.stringify(state.loaded));
    }
    const { metadata }: any = await json(request);
    if (state.annotations.push(Object.values<string>(metadata.annotations)[0]!) === deliversAt)
      state.loaded = state.wanted;
    response.end('{}');
  });
  const fleet = new Fleet(
    { api, signal, metrics, log: silent, config: configWith() },
    {
      name: 'pods',
      schema: z.string(),
      targetOf: () => ({ revision: state.wanted, resources: [] }),
      isCurrent: (status, { revision }) => status === revision,
      keepPolling: false,
      onChange: () => {},
    },
  );
  fleet.observe(undefined, {
    metadata: { namespace: 'n', name: 'p', uid: 'p' },
    spec: {
      containers: [{ name: 'c', ports: [{ name: 'gatekeeper-http', containerPort: port }] }],
    },
    status: { podIP: '127.0.0.1', conditions: [{ type: 'Ready', status: 'True' }] },
  });
  await expect.poll(() => fleet.members[0]!.status).toBe('v1');
  return { state, fleet };
}

test('a pod is annotated only when it is behind, and again if the kubelet missed the change', async () => {
  const { state, fleet } = await fleetOf(2);
  expect(state.annotations).toEqual([]);
  state.wanted = 'v2';
  fleet.refresh();
  await expect.poll(() => fleet.members[0]!.status).toBe('v2');
  expect(new Set(state.annotations).size).toBe(2);
});

test('an answer that is no status is an error, and leaves the last one standing', async () => {
  const { state, fleet } = await fleetOf(1);
  state.loaded = { not: 'a status' };
  fleet.refresh();
  await expect
    .poll(() => fleet.members[0])
    .toMatchObject({ status: 'v1', error: expect.any(String) });
});
