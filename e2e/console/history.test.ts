import { buildBatch } from '@kafka-gatekeeper/wire';
import { afterAll, expect, test } from 'vitest';
import { costRule, mixed } from '../kafka/billing.ts';
import { freshTopic, sharedBootstrap, wireClient } from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, signIn, stat, visit } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, sendValues } from './gateway.ts';

const bootstrap = sharedBootstrap();
const browser = await launchBrowser();
afterAll(() => browser.close());

/** Three million bad records, which a trial takes far longer to read than a test takes to cancel. */
async function longTopic() {
  const topic = await freshTopic(bootstrap, 'long');
  using client = wireClient(bootstrap);
  const records = Array(50_000).fill({ value: Buffer.from('{}') });
  const batch = buildBatch(records, { compression: 'zstd' });
  for (let sent = 0; sent < 60; sent++) await client.produce(topic, 0, batch);
  return topic;
}

test('a rule is suggested, edited and tried on history; edits survive another page; Cancel ends a trial', async () => {
  const [bare, ruled] = [await freshTopic(bootstrap, 'bare'), await freshTopic(bootstrap, 'ruled')];
  for (const topic of [bare, ruled]) await sendValues(bootstrap, topic, mixed(100));
  const long = await longTopic();
  await using stack = new ConsoleStack(bootstrap, [
    costRule('costs', [ruled]),
    costRule('long', [long]),
  ]);
  const grants = [bare, ruled, long].map((topic) => `--read-records=token:platform-admin=${topic}`);
  const page = await openPage(browser, (await stack.console([...stack.tokenFlags, ...grants])).url);
  const rule = page.getByLabel('Rule', { exact: true });
  const tryOnHistory = () => page.getByRole('button', { name: 'Try on history' }).click();
  await signIn(page, ADMIN_TOKEN);

  await visit(page, `/topics/${bare}`);
  await page.getByRole('link', { name: 'Suggest a rule' }).click();
  await page.getByText('The suggested rule passes').waitFor();
  expect(await rule.inputValue()).toContain('name: cost');
  await tryOnHistory();
  expect(await stat(page, 'Records tried')).toBe('100');

  await visit(page, '/playground?rule=test%2Fcosts');
  const edited = `# Turned round\n${(await rule.inputValue()).replace('cost >= 0', 'cost < 0')}`;
  await rule.fill(edited);
  await page.getByLabel('Records').fill('{"cost":1}');
  await visit(page, '/topics');
  await page.goBack();
  expect(await rule.inputValue()).toBe(edited);
  expect(await page.getByLabel('Records').inputValue()).toBe('{"cost":1}');

  await tryOnHistory();
  expect(await stat(page, 'Would newly fail')).toBe('90');
  expect(await stat(page, 'Would newly pass')).toBe('10');
  const newlyPassing = page.getByRole('region', { name: 'Newly passing' });
  await newlyPassing.getByText('By owner').click();
  await newlyPassing.locator('summary', { hasText: /10 records.*payments/ }).click();
  expect(await newlyPassing.innerText()).toMatch(/Partition 0, offset 9.*cost = -1.5/s);
  expect(await page.getByRole('region', { name: 'YAML to apply' }).innerText()).toContain(
    '# Turned round',
  );
  expect(await accessibilityFaults(page)).toEqual([]);

  // A caller may run two reads at once, so the third starts only if another has ended on the server.
  await visit(page, '/playground?rule=test%2Flong');
  for (let reads = 0; reads < 3; reads++) {
    await tryOnHistory();
    await page.getByText('of 3,000,000 offsets').waitFor();
    await page.getByRole('button', { name: 'Cancel' }).click();
    await page.getByText('The read was cancelled.').waitFor();
  }
  expect(page.mishaps).toEqual([]);
});
