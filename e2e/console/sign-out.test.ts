import type { Page } from 'playwright-core';
import { afterAll, afterEach, expect, test } from 'vitest';
import { reservePorts, sharedBootstrap, startKafka, uniqueName, withAdmin } from '../src/index.ts';
import { launchBrowser, openPage, signIn } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, type Console } from './gateway.ts';
import { signInAs, startProvider } from './provider.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => browser.close());

/** Calls the API with a copy of the cookie that the page has now, and gives the statuses. */
async function copyCookie(page: Page) {
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  const cookies = await page.context().cookies();
  const { name, value } = cookies.find((each) => each.name === 'kafka-gatekeeper-session')!;
  const headers = {
    cookie: `${name}=${value}`,
    'x-requested-with': 'console',
    'content-type': 'application/json',
  };
  return {
    read: async ({ url }: Console) => (await fetch(`${url}/api/v1/rules`, { headers })).status,
    async createTopic({ url }: Console, topic = uniqueName('by-cookie')) {
      const body = JSON.stringify({ name: topic, partitions: 1, replicationFactor: 1 });
      return (await fetch(`${url}/api/v1/topics`, { method: 'POST', headers, body })).status;
    },
  };
}

async function signOut(page: Page): Promise<void> {
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
}

test.each([
  ['a token', (page: Page) => signIn(page, ADMIN_TOKEN)],
  ['OIDC', (page: Page) => signInAs(page, 'admin', '/')],
])('after a sign-out from %s, every replica refuses a copy of the cookie', async (_, logIn) => {
  await using stack = new ConsoleStack(upstream, []);
  const port = await reservePorts();
  using provider = await startProvider(`http://127.0.0.1:${port}`);
  const flags = [...stack.tokenFlags, ...provider.flags, '--oidc-viewer-group=staff'];
  const [first, second] = await Promise.all([stack.console(flags, port), stack.console(flags)]);
  const [page, elsewhere] = [
    await openPage(browser, first.url),
    await openPage(browser, first.url),
  ];
  await logIn(page);
  await logIn(elsewhere);
  const [copy, other] = [await copyCookie(page), await copyCookie(elsewhere)];
  expect(await copy.createTopic(second)).toBe(201);

  await signOut(page);
  const topic = uniqueName('never');
  for (const replica of [second, first]) {
    expect(await copy.createTopic(replica, topic)).toBe(401);
    expect(await copy.read(replica)).toBe(401);
  }

  await Promise.all([first.process.kill(), second.process.kill()]);
  // It is asked at once, before it has had time to read its topics.
  const restarted = await stack.spawnConsole(flags);
  expect(await Promise.all([copy.read(restarted), other.read(restarted)])).toEqual([401, 200]);
  expect(await copy.createTopic(restarted, topic)).toBe(401);
  expect(await other.createTopic(restarted)).toBe(201);
  expect(await withAdmin(upstream, (admin) => admin.listTopics())).not.toContain(topic);
});

test('a sign-out while Kafka is away says so, and reaches the other replicas later', async () => {
  const kafka = await startKafka({ brokers: 1 });
  await using stopping = new AsyncDisposableStack();
  stopping.defer(() => kafka.stop());
  await using stack = new ConsoleStack(kafka.bootstrap, []);
  const flags = [...stack.tokenFlags, '--require-login'];
  const [first, second] = await Promise.all([stack.console(flags), stack.console(flags)]);
  const page = await openPage(browser, first.url);
  await signIn(page, ADMIN_TOKEN);
  const copy = await copyCookie(page);

  await kafka.broker(1).kill();
  expect(await copy.read(second)).toBe(200);
  await signOut(page);
  expect(await copy.read(first)).toBe(401);
  await page.getByText('Kafka has not stored that yet').waitFor();
  const cold = await stack.spawnConsole(flags);
  expect(await Promise.all([copy.createTopic(second), copy.read(cold)])).toEqual([503, 401]);

  await kafka.broker(1).start();
  await expect.poll(() => copy.read(second)).toBe(401);
});
