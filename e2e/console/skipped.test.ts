import { afterAll, expect, test } from 'vitest';
import { costRule } from '../kafka/billing.ts';
import { freshTopic, sharedBootstrap } from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, row, stat, visit } from './browser.ts';
import { ConsoleStack, sendValues } from './gateway.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterAll(() => browser.close());

test('a check that judges few records shows in the quality, rule and playground pages', async () => {
  const topic = await freshTopic(upstream, 'skipped');
  const rule = costRule('costs', [topic], {
    fields: [{ name: 'tax', type: 'double', optional: true }],
    checks: [{ name: 'taxed', rule: 'tax > 0' }],
  });
  await using stack = new ConsoleStack(upstream, [rule]);
  const [auditor, proxy] = await Promise.all([stack.console(), stack.proxy()]);
  const records = ['{"tax":1}', '{"tax":null}', '{}', '{}'];
  await sendValues(proxy.bootstrap, topic, records);

  const page = await openPage(browser, auditor.url);
  const listed = () => row(page, 'Skipped checks', 'taxed').innerText();
  await visit(page, '/quality?tab=checks');
  await expect.poll(listed).toMatch(/test\/costs.*\s3\s+75(\.0)?%/s);
  expect(await stat(page, 'Skipped checks')).toBe('3');
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole('link', { name: 'test/costs' }).click();
  await page.getByRole('link', { name: 'Edit in the playground' }).waitFor();
  expect(await listed()).toMatch(/\s3\s+75(\.0)?%/);

  await page.getByRole('link', { name: 'Edit in the playground' }).click();
  await page.getByLabel('Records').fill(records.join('\n'));
  await page.keyboard.press('Control+Enter');
  await page.getByText('taxed of test/costs did not judge 3 of 4 records').waitFor();
  expect(await page.getByText('Skipped for an absent or mistyped field: taxed').count()).toBe(3);
});
