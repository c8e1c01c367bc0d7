import { once } from 'node:events';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { LeaderElection } from '../src/kube/leader-election.ts';
import { serve } from './faulty-server.ts';
import { silent } from './samples.ts';

/**
 * Runs one election for each name, all on the same Lease. Each has its own server, so that it can
 * be cut off alone.
 */
async function candidates(names: string[], leaseSeconds: number) {
  const state = {
    lease: undefined as any,
    cut: new Set<string>(),
    leading: new Set<string>(),
    overlapped: false,
  };
  const stops = new Map<string, () => Promise<void>>();
  const elections = names.map(async (identity) => {
    const { api } = await serve(async (request, response) => {
      const body: any = request.method === 'GET' ? undefined : await json(request);
      if (state.cut.has(identity)) return;
      const version = state.lease?.metadata.resourceVersion;
      if (body && body.metadata.resourceVersion !== version)
        return response.writeHead(409).end('{}');
      if (body)
        state.lease = { ...body, metadata: { resourceVersion: String(Number(version ?? 0) + 1) } };
      response.writeHead(state.lease ? 200 : 404).end(JSON.stringify(state.lease ?? {}));
    });
    const election = new LeaderElection(api, silent, {
      lease: { namespace: 'n', name: 'l' },
      identity,
      leaseSeconds,
      owner: async () => ({}) as any,
      async lead(term) {
        state.overlapped ||= state.leading.size > 0;
        state.leading.add(identity);
        if (!term.aborted) await once(term, 'abort');
        state.leading.delete(identity);
      },
    });
    return { identity, election };
  });
  for (const { identity, election } of await Promise.all(elections)) {
    const stop = new AbortController();
    const ended = election.run(stop.signal);
    stops.set(identity, () => (stop.abort(), ended));
    onTestFinished(() => stop.abort());
  }
  await expect.poll(() => state.leading.size).toBe(1);
  return { state, stops, first: [...state.leading][0]! };
}

test('a leader that is cut off steps down before another steps up, and can lead again', async () => {
  const { state, first } = await candidates(['a', 'b'], 1.5);
  const other = first === 'a' ? 'b' : 'a';
  state.cut.add(first);
  await expect.poll(() => [...state.leading]).toEqual([other]);
  state.cut = new Set([other]);
  await expect.poll(() => [...state.leading]).toEqual([first]);
  expect(state.overlapped).toBe(false);
  expect(state.lease.spec.renewTime).toMatch(/\.\d{6}Z$/);
});

test('a leader that stops frees the lease', async () => {
  const { state, stops } = await candidates(['a'], 600);
  await stops.get('a')!();
  expect([state.leading.size, state.lease.spec.holderIdentity]).toEqual([0, '']);
});
