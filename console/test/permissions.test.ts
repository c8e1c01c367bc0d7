/** Who may call which route. The app runs in this process, and no request reaches Kafka. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '@kafka-gatekeeper/service';
import { afterAll, expect, test } from 'vitest';
import { Access, type AccessOptions } from '../server/access/access.ts';
import { createApp } from '../server/app.ts';
import type { ClusterContext } from '../server/cluster-context.ts';
import { Router } from '../server/http/router.ts';

const log = createLogger('silent');
const folder = mkdtempSync(join(tmpdir(), 'permissions-'));
afterAll(() => rmSync(folder, { recursive: true }));

const tokens = { adminTokenFile: join(folder, 'admin'), viewerTokenFile: join(folder, 'viewer') };
writeFileSync(tokens.adminTokenFile, 'admin-secret ann');
writeFileSync(tokens.viewerTokenFile, 'viewer-secret vic');

function startApp(options: AccessOptions = tokens) {
  const changes: object[] = [];
  const journal = {
    staleness: () => ({ updatedAt: 1, stale: false }),
    addChange: async (change: object) => void changes.push(change),
  };
  const router = createApp({
    cluster: { journal } as unknown as ClusterContext,
    access: new Access(options, { host: '127.0.0.1', loopback: true }, undefined, log),
    log,
    grafanaUrl: undefined,
    webFiles: new Map(),
    status: {} as never,
  });
  const call = (method: string, path: string, headers = {}, body?: string) =>
    router.fetch(new Request(`http://localhost/api/v1${path}`, { method, headers, body }));
  return { router, call, changes };
}

const asViewer = { authorization: 'Bearer viewer-secret' };
const asAdmin = { authorization: 'Bearer admin-secret' };

test('every route has the permission listed here, in the order of matching', () => {
  const listed = startApp().router.routes.map(
    ({ method, path, permission }) => `${method.toUpperCase()} ${path} ${permission}`,
  );
  expect(listed).toEqual([
    'GET /healthz public',
    'GET /readyz public',
    'GET /status view',
    'GET /metrics view',
    'GET /api/v1/audit view',
    'GET /api/v1/audit/partitions view',
    'GET /api/v1/audit/findings view',
    'POST /api/v1/audit/findings/{id}/acknowledge acknowledge',
    'POST /api/v1/audit/unverifiable/acknowledge acknowledge',
    'GET /api/v1/audit/days view',
    'GET /api/v1/audit/report view',
    'GET /api/v1/audit/report.csv view',
    'GET /api/v1/audit/findings/{id}/rewind view',
    'POST /api/v1/audit/findings/{id}/rewind administer',
    'GET /api/v1/monitors view',
    'GET /api/v1/monitors/series view-samples',
    'POST /api/v1/monitors/acknowledge-gone acknowledge',
    'GET /api/v1/session public',
    'GET /api/v1/changes view',
    'GET /api/v1/reads administer',
    'GET /api/v1/quality view',
    'GET /api/v1/quality/violations view-samples',
    'GET /api/v1/rules view',
    'GET /api/v1/rules/{name} view',
    'POST /api/v1/playground view-samples',
    'POST /api/v1/records/search read-records',
    'POST /api/v1/records/trace read-records',
    'POST /api/v1/trials/suggestion read-records',
    'POST /api/v1/trials/history read-records',
    'POST /api/v1/dead-letters read-records',
    'GET /api/v1/cluster view',
    'GET /api/v1/topics view',
    'GET /api/v1/topics/{name} view',
    'GET /api/v1/partitions view',
    'GET /api/v1/groups view',
    'GET /api/v1/groups/{name} view',
    'POST /api/v1/topics administer',
    'POST /api/v1/topics/{name}/partitions administer',
    'GET /api/v1/topics/{name}/configs view',
    'PATCH /api/v1/topics/{name}/configs administer',
    'POST /api/v1/leader-elections administer',
    'POST /api/v1/move-plans administer',
    'POST /api/v1/moves administer',
    'GET /api/v1/moves view',
    'GET /api/v1/moves/{id} view',
    'PATCH /api/v1/moves/{id} administer',
    'POST /api/v1/moves/{id}/cancel administer',
    'GET /api/v1/openapi.json public',
    // These six answer 404 to a caller who holds the permission.
    'GET /api/v1/session public',
    'GET /api/v1/* view',
    'ALL /api/v1/playground view',
    'ALL /api/v1/move-plans administer',
    'ALL /api/v1/* administer',
    'ALL /api/* public',
    'POST /auth/token public',
    'POST /auth/logout public',
    'GET /auth/login public',
    'GET /auth/callback public',
    'GET /* public',
  ]);
});

test.for([undefined, 'everybody', 'toString'])(
  'a route whose permission is %s stops the start',
  (permission) => {
    const router = new Router(() => [], log);
    const route = { method: 'get', path: '/new', permission, responses: {} } as never;
    const handler = (() => new Response()) as never;
    expect(() => router.api(route, handler)).toThrow('GET /api/v1/new declares no permission');
    expect(() => router.plain(route, handler)).toThrow('GET /new declares no permission');
    expect(router.routes).toEqual([]);
  },
);

test('the OpenAPI document gives each operation its permission and its role', async () => {
  const { paths } = await (await startApp().call('GET', '/openapi.json')).json();
  for (const operation of Object.values<object>(paths).flatMap(Object.values))
    expect(operation).toHaveProperty('x-permission');
  expect(paths['/api/v1/session'].get).not.toHaveProperty('security');
  expect(paths['/api/v1/quality/violations'].get).toMatchObject({
    'x-permission': 'view-samples',
    'x-role': 'viewer',
    responses: { 401: {} },
  });
  expect(paths['/api/v1/audit/findings/{id}/acknowledge'].post).toMatchObject({
    'x-permission': 'acknowledge',
    'x-role': 'admin',
    responses: { 401: {}, 403: {} },
  });
});

test('a change is refused for its caller, then its origin, then its body', async () => {
  const wrong = { 'sec-fetch-site': 'cross-site', 'content-length': '1' };
  const refusal = async (headers: object, { call } = startApp()) => {
    const response = await call('POST', '/topics', { ...wrong, ...headers }, 'x');
    return `${response.status} ${(await response.json()).error}`;
  };
  expect(await refusal(asAdmin, startApp({}))).toMatch(/^403 the auditor is read-only/);
  expect(await refusal({})).toMatch(/^401 this needs a login/);
  expect(await refusal(asViewer)).toBe('403 vic may only read');
  expect(await refusal(asAdmin)).toMatch(/^403 this request does not come from the console/);
  expect(await refusal({ ...asAdmin, 'sec-fetch-site': 'same-origin' })).toMatch(/^415/);
});

test('without a login, a path that does not exist looks like one that does', async () => {
  const { call } = startApp({ ...tokens, requireLogin: true });
  expect((await call('GET', '/nothing')).status).toBe(401);
  expect((await call('GET', '/nothing', asViewer)).status).toBe(404);
  expect((await call('DELETE', '/topics/t', asViewer)).status).toBe(403);
  expect((await call('DELETE', '/topics/t', asAdmin)).status).toBe(404);
});

test("the change log has an admin's invalid attempts, but no preview and no viewer's", async () => {
  const { call, changes } = startApp();
  const json = { 'content-type': 'application/json' };
  await call('POST', '/topics', { ...asViewer, ...json }, '{}');
  await call('POST', '/move-plans', { ...asAdmin, ...json }, '{}');
  await call('POST', '/topics', { ...asAdmin, ...json }, '{}');
  await call('POST', '/audit/findings/f1/acknowledge', { ...asAdmin, ...json }, '{"note":1}');
  expect(changes).toMatchObject([
    { by: 'ann', description: 'POST /api/v1/topics', error: expect.stringMatching(/^name:/) },
    {
      by: 'ann',
      description: 'Acknowledge the finding f1',
      error: expect.stringMatching(/^note:/),
    },
  ]);
});
