import { afterAll, expect, test } from 'vitest';
import { avroCharges, decimalRule } from '../kafka/formats/charges.ts';
import {
  freshTopic,
  produceBinary,
  sharedBootstrap,
  sharedRegistry,
  uniqueName,
} from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, row, signIn, visit } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, VIEWER_TOKEN } from './gateway.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterAll(() => browser.close());

test("Avro shows as JSON in samples and the playground, and a viewer gets no other team's schema", async () => {
  const registry = `--schema-registry=${(await sharedRegistry()).url}`;
  const topic = await freshTopic(upstream, 'charges');
  const [bad] = await avroCharges(topic, [['<b>1</b>', 'payments', '-0.25']]);
  const [foreign] = await avroCharges(uniqueName('salaries'), [['2', 'hr', '1.00']]);
  const spec = { schema: { subject: `${topic}-value` }, samples: {} };
  await using stack = new ConsoleStack(upstream, [decimalRule([topic], spec)]);
  const auditor = await stack.console([...stack.tokenFlags, registry, '--require-login']);
  const proxy = await stack.proxy({ args: ['--publish-quality', registry] });
  await produceBinary(proxy.bootstrap, topic, [bad!]);
  await proxy.stop();
  const json = '{"id":"<b>1</b>","team":"payments","cost":-0.25,';

  const admin = await openPage(browser, auditor.url);
  await signIn(admin, ADMIN_TOKEN);
  await visit(admin, '/owners/payments');
  expect(await row(admin, 'Recent violations', topic).innerText()).toContain(json);

  const page = await openPage(browser, auditor.url);
  await signIn(page, VIEWER_TOKEN);
  await visit(page, '/rules/test%2Fcharges');
  await page.getByText(`A version of the subject ${topic}-value`).waitFor();
  await page.getByRole('link', { name: 'Edit in the playground' }).click();
  const rule = page.getByLabel('Rule', { exact: true });
  const mistyped = (await rule.inputValue()).replace('name: id', 'name: ids');
  await rule.fill(mistyped.replace(/ +schema:\n.*\n/, ''));
  await page.getByText('Base64', { exact: true }).click();
  const lines = [bad!, foreign!].map(({ value }) => value!.toString('base64'));
  await page.getByLabel('Records').fill(lines.join('\n'));
  await page.keyboard.press('Control+Enter');

  const line = (number: number) =>
    page
      .getByRole('listitem')
      .filter({ hasText: `Line ${number}` })
      .innerText();
  expect(await line(1)).toMatch(/Invalid.*payments.*cost = -0.25/s);
  expect(await line(1)).toContain(json);
  expect(await line(2)).toMatch(/Not checked.*Only admins/s);
  const shown = await page.locator('main').innerText();
  expect(shown).toMatch(/Line \d+: .*has no field "ids"/);
  expect(shown).not.toContain('salaries');
  expect(await accessibilityFaults(page)).toEqual([]);
  expect([...admin.mishaps, ...page.mishaps]).toEqual([]);
});
