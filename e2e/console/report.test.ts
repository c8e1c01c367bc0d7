import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { quickPolicy } from '../kafka/audit/stack.ts';
import { consume, produce } from '../kafka/audit/traffic.ts';
import { freshTopic, sharedBootstrap, uniqueName } from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, row, visit } from './browser.ts';
import { ConsoleStack } from './gateway.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterAll(() => browser.close());

test('the report shows its sum and its gaps, and downloads as CSV', async () => {
  const topic = await freshTopic(upstream, 'report');
  const group = uniqueName('warehouse');
  await using stack = new ConsoleStack(upstream, [quickPolicy('costs', { topics: [topic] })]);
  const [auditor, { bootstrap }] = await Promise.all([stack.auditor(), stack.proxy()]);
  await produce(bootstrap, topic, 10);
  await consume(bootstrap, { topic, group, until: 10 });
  await auditor.judged(topic, group, 10);

  const page = await openPage(browser, auditor.url);
  await visit(page, '/audit/report?since=2020-01-01');
  expect(await row(page, 'Groups', group).innerText()).toContain('10 produced = 10 complete');
  await page.getByText('the history had not begun').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download CSV' }).click();
  expect(readFileSync(await (await download).path(), 'utf8')).toContain(`${group},finops,10,0,10,`);
});
