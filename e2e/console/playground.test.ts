import { afterAll, expect, test } from 'vitest';
import { sharedBootstrap } from '../src/index.ts';
import { launchBrowser, openPage, visit } from './browser.ts';
import { ConsoleStack } from './gateway.ts';

const browser = await launchBrowser();
afterAll(() => browser.close());

const RULE = `apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: orders}
spec:
  topics: [orders]
  root: payload.after
  when: self.payload.op != "d"
  owner: {key: account, map: {"1001": payments}}
  lists:
    currencies: {values: [USD, EUR]}
  fields:
    - {name: total, type: decimal, rule: 'total == items.map(i, i.price).sum()'}
    - {name: currency, type: string, rule: currency in lists.currencies}
    - {name: items, type: list}
    - {name: "items[].price", type: decimal, rule: it >= 0}
`;

function change(op: string, total: number, currency: string, prices: number[]): string {
  const after = { account: 1001, total, currency, items: prices.map((price) => ({ price })) };
  return JSON.stringify({ payload: { op, after } });
}

test('the playground judges envelopes, decimals and lists, and names the place of an error', async () => {
  await using stack = new ConsoleStack(sharedBootstrap(), []);
  const page = await openPage(browser, (await stack.spawnConsole()).url);
  const check = async (rule: string) => {
    await page.getByLabel('Rule', { exact: true }).fill(rule);
    await page.keyboard.press('Control+Enter');
  };
  const line = (number: number) =>
    page
      .getByRole('listitem')
      .filter({ hasText: `Line ${number}` })
      .innerText();

  await visit(page, '/playground');
  const records = [
    // As floats, these prices do not add up to the total.
    change('c', 0.3, 'EUR', [0.1, 0.2]),
    change('c', 4, 'XXX', [5, -1]),
    change('d', -1, 'XXX', []),
  ];
  await page.getByLabel('Records').fill(records.join('\n'));
  await check(RULE);
  expect(await line(1)).toMatch(/Valid\s+owner\s+payments/);
  expect(await line(2)).toMatch(/Invalid.*payments.*currency.*XXX.*items\[1\]\.price/s);
  expect(await line(3)).not.toContain('Invalid');
  const yaml = await page.getByRole('region', { name: 'YAML to apply' }).locator('pre').innerText();
  for (const key of ['root', 'when', 'map', 'lists']) expect(yaml).toContain(`${key}:`);

  await check(RULE.replace('lists.currencies}', 'lists.currencys}'));
  expect(await page.getByRole('alert').innerText()).toMatch(/Line 13: .*currencys.*"currencies"/);
  expect(page.mishaps).toEqual([]);
});
