import { afterAll, expect, test } from 'vitest';
import { costRule } from '../kafka/billing.ts';
import { freshTopic, sharedBootstrap } from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, row, stat, visit } from './browser.ts';
import { ConsoleStack, sendValues } from './gateway.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterAll(() => browser.close());

test("exemptions and checks' actions show in the owner, rule and playground pages", async () => {
  const topic = await freshTopic(upstream, 'exempt');
  const rule = costRule('costs', [topic], {
    fields: [{ name: 'cost', type: 'double', rule: 'cost >= 0', action: 'Mark' }],
    exemptions: [
      { owner: 'legacy', checks: ['cost'], until: '2999-01-01', reason: '<b>migration</b>' },
      { owner: 'web', until: '2020-01-01' },
    ],
    alert: { above: 0.07, for: '10m' },
  });
  await using stack = new ConsoleStack(upstream, [rule]);
  const [auditor, proxy] = await Promise.all([stack.console(), stack.proxy()]);
  const records = ['legacy', 'legacy', 'web'].map((team) => JSON.stringify({ team, cost: -1 }));
  await sendValues(proxy.bootstrap, topic, records);

  const page = await openPage(browser, auditor.url);
  const textOf = (table, text) => row(page, table, text).innerText();
  await visit(page, '/owners/legacy');
  await expect.poll(() => textOf('Exempt violations', 'legacy')).toMatch(/test\/costs.*\s2\s/s);
  expect(await stat(page, 'Exempt violations')).toBe('2');
  expect(await stat(page, 'Invalid records')).toBe('0');
  expect(await textOf('Exemptions', 'cost')).toMatch(/<b>migration<\/b>.*Ends in/s);

  await page.getByRole('link', { name: 'test/costs' }).first().click();
  await page.getByText("Above 7% of an owner's records, for 10m").waitFor();
  expect(await textOf('Exemptions', 'web')).toMatch(/All.*Ended/s);
  expect(await textOf('Checks', 'cost >= 0')).toContain('Mark');
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole('link', { name: 'Edit in the playground' }).click();
  await page.getByLabel('Records').fill(records.join('\n'));
  await page.keyboard.press('Control+Enter');
  await page.getByText('1 of 3 records invalid').waitFor();
  expect(await page.getByText('Exempt', { exact: true }).count()).toBe(2);
});
