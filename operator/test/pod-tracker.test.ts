import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { PodTracker } from '../src/control/pod-tracker.ts';
import { OperatorMetrics } from '../src/metrics.ts';
import { serve } from './faulty-server.ts';
import { configWith, silent } from './samples.ts';

const metrics = new OperatorMetrics('');

/**
 * Tracks one pod, whose kubelet delivers the new files only when the pod is annotated for the
 * `deliversAt`-th time.
 */
async function trackerOf(deliversAt: number) {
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
  const tracker = new PodTracker(
    { api, signal, metrics, log: silent, config: configWith() },
    {
      name: 'pods',
      schema: z.string(),
      desiredFilesOf: () => ({ revision: state.wanted, resources: [] }),
      isCurrent: (status, { revision }) => status === revision,
      keepPolling: false,
      onChange: () => {},
    },
  );
  tracker.observe(undefined, {
    metadata: { namespace: 'n', name: 'p', uid: 'p' },
    spec: {
      containers: [{ name: 'c', ports: [{ name: 'gatekeeper-http', containerPort: port }] }],
    },
    status: { podIP: '127.0.0.1', conditions: [{ type: 'Ready', status: 'True' }] },
  });
  await expect.poll(() => tracker.tracked[0]!.status).toBe('v1');
  return { state, tracker };
}

test('a pod is annotated only when it is behind, and again if the kubelet missed the change', async () => {
  const { state, tracker } = await trackerOf(2);
  expect(state.annotations).toEqual([]);
  state.wanted = 'v2';
  tracker.refresh();
  await expect.poll(() => tracker.tracked[0]!.status).toBe('v2');
  expect(new Set(state.annotations).size).toBe(2);
});

test('an answer that is no status is an error, and leaves the last one standing', async () => {
  const { state, tracker } = await trackerOf(1);
  state.loaded = { not: 'a status' };
  tracker.refresh();
  await expect
    .poll(() => tracker.tracked[0])
    .toMatchObject({ status: 'v1', error: expect.any(String) });
});
