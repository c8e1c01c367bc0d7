import { afterAll, expect, test } from 'vitest';
import { createTopics, sharedBootstrap, uniqueName, writeRules } from '../src/index.ts';
import { launchBrowser, openPage, visit } from './browser.ts';
import { ConsoleStack, sendValues } from './gateway.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterAll(() => browser.close());

test("the empty page's rule loads, and then the page explains behind and over budget", async () => {
  await using stack = new ConsoleStack(upstream, []);
  const page = await openPage(browser, (await stack.spawnConsole(['--monitor-memory=1'])).url);
  const text = () => page.getByRole('main').innerText();
  const topic = uniqueName('costs');

  await visit(page, '/monitors');
  const example = await page.locator('pre').innerText();
  writeRules(stack.rulesPath, example.replace('billing.costs', topic));
  await page.getByRole('link', { name: `“alive” on ${topic}` }).click();
  await expect.poll(text).toMatch(/Behind\. .*does not exist.*alerts no owner/s);

  await createTopics(upstream, [topic]);
  // Only records that come once the topic is being read are sure to be seen.
  await page.getByText('Waiting.', { exact: true }).waitFor();
  const costs = Array.from({ length: 200 }, (_, n) => `{"id":"${n}","team":"t${n}","cost":1}`);
  await sendValues(upstream, topic, costs);
  await visit(page, '/');
  await page.getByRole('link', { name: /over budget$/ }).click();
  await expect.poll(text).toMatch(/--monitor-memory.*memory is used up/s);
  expect(page.mishaps).toEqual([]);
});
