import { afterAll, expect, test } from 'vitest';
import { avroCharges, chargesIn, decimalRule } from '../kafka/formats/charges.ts';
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

/** Runs the playground's rule on the records, with no subject and with a misspelt field. */
async function tryBytes(page, records) {
  const rule = page.getByLabel('Rule', { exact: true });
  const mistyped = (await rule.inputValue()).replace('name: id', 'name: ids');
  await rule.fill(mistyped.replace(/ +schema:\n.*\n/, ''));
  await page.getByText('Base64', { exact: true }).click();
  await page
    .getByLabel('Records')
    .fill(records.map(({ value }) => value.toString('base64')).join('\n'));
  await page.keyboard.press('Control+Enter');
}

const verdict = (page, line) =>
  page
    .getByRole('listitem')
    .filter({ hasText: `Line ${line}` })
    .filter({ hasNotText: 'has no field' })
    .innerText();

test("each format shows as JSON in samples and the playground, and a viewer gets no other team's schema", async () => {
  const registry = `--schema-registry=${(await sharedRegistry()).url}`;
  const topic = await freshTopic(upstream, 'charges');
  const [bad] = await avroCharges(topic, [['<b>1</b>', 'payments', '-0.25']]);
  const [foreign] = await avroCharges(uniqueName('salaries'), [['2', 'hr', '1.00']]);
  const [protobuf] = await chargesIn('PROTOBUF', uniqueName('pb'), [['p', 'payments', '-1.5']]);
  const [framedJson] = await chargesIn('JSON', uniqueName('json'), [['j', 'payments', '-2.5']]);
  const others = [protobuf!, framedJson!];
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
  await visit(admin, '/rules/test%2Fcharges');
  await admin.getByRole('link', { name: 'Edit in the playground' }).click();
  await tryBytes(admin, others);
  expect(await verdict(admin, 1)).toMatch(
    /cost = -1.5.*\{"id":"p","team":"payments","cost":-1.5\}/s,
  );
  expect(await verdict(admin, 2)).toMatch(/cost = -2.5.*"id": ?"j"/s);

  const page = await openPage(browser, auditor.url);
  await signIn(page, VIEWER_TOKEN);
  await visit(page, '/rules/test%2Fcharges');
  await page.getByText(`A version of the subject ${topic}-value`).waitFor();
  await page.getByRole('link', { name: 'Edit in the playground' }).click();
  await tryBytes(page, [bad, foreign]);
  expect(await verdict(page, 1)).toMatch(/Invalid.*payments.*cost = -0.25/s);
  expect(await verdict(page, 1)).toContain(json);
  expect(await verdict(page, 2)).toMatch(/Not checked.*Only admins/s);
  const shown = await page.locator('main').innerText();
  expect(shown).toMatch(/Line \d+: .*has no field "ids"/);
  expect(shown).not.toContain('salaries');
  expect(await accessibilityFaults(page)).toEqual([]);
  expect([...admin.mishaps, ...page.mishaps]).toEqual([]);
});
