import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, afterEach, expect, test } from 'vitest';
import { quickPolicy } from '../kafka/audit/stack.ts';
import { reservePorts, sharedBootstrap, uniqueName, withAdmin } from '../src/index.ts';
import { launchBrowser, openPage, signIn, visit } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, secretFile, VIEWER_TOKEN, type Console } from './gateway.ts';
import { signInAs, startProvider } from './provider.ts';

const upstream = sharedBootstrap();
const stack = new ConsoleStack(upstream, []);
const [browser, open] = await Promise.all([launchBrowser(), stack.spawnConsole()]);
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => Promise.all([browser.close(), stack[Symbol.asyncDispose]()]));

const topics = () => withAdmin(upstream, (admin) => admin.listTopics());

async function operations(auditor: Console) {
  const { paths } = await auditor.read<{ paths: Record<string, object> }>('/openapi.json');
  return Object.entries(paths).flatMap(([template, methods]) =>
    Object.keys(methods).map((method) => ({
      method: method.toUpperCase(),
      path: template.replace('/api/v1', '').replaceAll(/\{\w+\}/g, 'x'),
    })),
  );
}

test('anonymous callers and viewers are refused on every changing route of the OpenAPI document', async () => {
  const unconfigured = await stack.spawnConsole([]);
  const changing = (await operations(open)).filter(
    ({ method, path }) => method !== 'GET' && path !== '/playground',
  );
  expect(changing.length).toBeGreaterThanOrEqual(9);
  for (const { method, path } of changing) {
    const status = async (auditor: Console, token: string | null) =>
      (await auditor.call(method, path, {}, token)).status;
    expect(await status(open, null), path).toBe(401);
    expect(await status(open, 'a wrong token'), path).toBe(401);
    expect(await status(open, VIEWER_TOKEN), path).toBe(403);
    expect(await status(unconfigured, null), path).toBe(403);
    expect(await status(unconfigured, ADMIN_TOKEN), path).toBe(403);
  }
  expect(await open.call('GET', '/rules', undefined, null)).toMatchObject({ status: 200 });
  const name = uniqueName('by-script');
  const topic = { name, partitions: 1, replicationFactor: 1 };
  expect(await open.call('POST', '/topics', topic)).toEqual({ status: 201, body: topic });
  expect(await open.call('POST', '/topics', topic)).toMatchObject({
    status: 409,
    body: { field: 'name' },
  });
  expect(await open.call('POST', '/topics', { name, partitions: '1' })).toMatchObject({
    status: 400,
    body: { field: 'partitions' },
  });
});

test('--require-login closes every route that holds data, and a withdrawn token ends its logins', async () => {
  const file = secretFile(VIEWER_TOKEN);
  const closed = await stack.spawnConsole([`--viewer-token-file=${file}`, '--require-login']);
  for (const { method, path } of await operations(closed)) {
    expect((await closed.call(method, path, undefined, null)).status, path).toBe(
      path === '/session' ? 200 : 401,
    );
  }
  for (const path of ['/healthz', '/readyz', '/metrics'])
    expect((await fetch(closed.url + path)).status).toBe(200);

  const page = await openPage(browser, closed.url);
  await visit(page, '/topics');
  await page.getByLabel('Token').fill('a wrong token');
  await page.keyboard.press('Enter');
  await page.getByText('This token is not valid').waitFor();
  await page.getByLabel('Token').fill(VIEWER_TOKEN);
  await page.keyboard.press('Enter');
  expect(await page.getByRole('button', { name: 'Create a topic' }).isDisabled()).toBe(true);
  writeFileSync(file, 'another-token');
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
});

test('--no-console serves only the audit and the monitors, and makes no topic for the console', async () => {
  await using own = new ConsoleStack(upstream, [quickPolicy('all', { topics: ['unused'] })]);
  const bare = await own.spawnConsole([...own.tokenFlags, '--no-console']);
  await expect.poll(() => bare.read('/audit')).toMatchObject({ loaded: true, stale: false });
  expect(await operations(bare)).toEqual(
    (await operations(open)).filter(({ path }) => /^\/(audit|monitors)/.test(path)),
  );
  for (const path of ['/healthz', '/readyz', '/status', '/metrics'])
    expect((await fetch(bare.url + path)).status, path).toBe(200);
  for (const path of ['/', '/topics', '/auth/login', '/api/v1/cluster'])
    expect((await fetch(bare.url + path)).status, path).toBe(404);
  const acknowledge = (token: string) =>
    bare.call('POST', '/audit/findings/x/acknowledge', {}, token);
  expect(await acknowledge(VIEWER_TOKEN)).toMatchObject({ status: 403 });
  expect(await acknowledge(ADMIN_TOKEN)).toMatchObject({ status: 404 });
  expect(await bare.command()).toMatchObject({ code: 0 });

  const made = (await topics()).filter((name) => name.startsWith(own.prefix));
  expect(made).toContain(`${own.prefix}.reports`);
  expect(made.filter((name) => /\.(console|quality)$/.test(name))).toEqual([]);
});

test("another site's page cannot make a change with an admin's login", async () => {
  const page = await openPage(browser, open.url);
  await signIn(page, ADMIN_TOKEN);
  const name = uniqueName('forged');
  const url = `${open.url}/api/v1/topics`;
  const form = `<form method="post" action="${url}"><button>Send</button></form>`;
  const other = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end(form),
  );
  // On the same host, so that the browser does send the cookie.
  const port = await reservePorts();
  await once(other.listen(port, '127.0.0.1').unref(), 'listening');
  await page.goto(`http://127.0.0.1:${port}`);

  const headers = { 'content-type': 'application/json', 'x-requested-with': 'console' };
  const request = {
    method: 'POST',
    credentials: 'include',
    headers,
    body: JSON.stringify({ name }),
  } as const;
  await expect(
    page.evaluate(([to, init]) => fetch(to, init), [url, request] as const),
  ).rejects.toThrow('Failed to fetch');
  const [answer] = await Promise.all([page.waitForResponse(url), page.getByRole('button').click()]);
  expect(answer.status()).toBe(403);
  expect(await answer.text()).toContain('does not come from the console');

  expect(await topics()).not.toContain(name);
  other.close().closeAllConnections();
});

test('OIDC gives each person the role of their groups, on every replica', async () => {
  const port = await reservePorts();
  const url = `http://127.0.0.1:${port}`;
  using provider = await startProvider(url);
  const flags = [...provider.flags, '--oidc-viewer-group=staff'];
  const [auditor, replica] = await Promise.all([
    stack.spawnConsole(flags, port),
    stack.spawnConsole(flags),
  ]);
  expect(await auditor.call('GET', '/cluster', undefined, null)).toMatchObject({ status: 401 });
  const logIn = async (account: string) => {
    const page = await openPage(browser, url);
    await signInAs(page, account, '/topics?dialog=create');
    return page;
  };

  const admin = await logIn('admin');
  const name = uniqueName('by-sso');
  await admin.getByLabel('Name').fill(name);
  await admin.keyboard.press('Enter');
  await admin.getByRole('heading', { name, level: 1 }).waitFor();
  expect(await topics()).toContain(name);
  expect(await auditor.process.waitForLog(/"msg":"change"/)).toMatchObject({
    by: 'admin@example.com',
  });
  await visit(admin, `${replica.url}/rules`);
  await admin.getByRole('button', { name: 'Sign out' }).click();
  await admin.getByRole('heading', { name: 'Sign in' }).waitFor();

  const analyst = await logIn('analyst');
  await analyst.getByText('analyst@example.com · viewer').waitFor();
  const attempt = await analyst.request.post('/api/v1/topics', {
    data: { name: 'x' },
    headers: { 'x-requested-with': 'console' },
  });
  expect(await attempt.json()).toEqual({ error: 'analyst@example.com may only read' });

  const guest = await logIn('guest');
  await guest.getByText('guest@example.com is in no group that may use this console').waitFor();
  expect((await guest.request.get('/api/v1/cluster')).status()).toBe(401);
  await visit(guest, '/auth/callback?code=stale&state=stale');
  await guest.getByText('the login took too long, or began in another browser').waitFor();
});
