import kafkajs from 'kafkajs';
import { expect, test } from 'vitest';
import { sharedBootstrap, uniqueName, withAdmin } from '../src/index.ts';
import { launchBrowser, openPage, row, signIn, stat, visit } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack } from './gateway.ts';

const upstream = sharedBootstrap();

async function onBroker(name: string) {
  return withAdmin(upstream, async (admin) => {
    const { topics } = await admin.fetchTopicMetadata({ topics: [name] });
    const { resources } = await admin.describeConfigs({
      resources: [{ type: kafkajs.ConfigResourceTypes.TOPIC, name }],
      includeSynonyms: false,
    });
    const own = resources[0]!.configEntries.filter(
      ({ configSource }) => configSource === kafkajs.ConfigSource.TOPIC_CONFIG,
    );
    return {
      partitions: topics[0]!.partitions.length,
      configs: Object.fromEntries(own.map((each) => [each.configName, each.configValue])),
    };
  });
}

test("a topic is created, grown and configured, with Kafka's refusals beside their fields", async () => {
  await using stack = new ConsoleStack(upstream, []);
  await using browser = await launchBrowser();
  const auditor = await stack.console();
  const page = await openPage(browser, auditor.url);
  const name = uniqueName('orders');
  const field = (label: string) => page.getByRole('dialog').getByLabel(label, { exact: true });
  const refusalAt = async (label: string) => {
    await page.keyboard.press('Enter');
    const described = await field(label)
      .and(page.locator('[aria-invalid=true]'))
      .getAttribute('aria-describedby');
    return page
      .locator(`[id="${described!.split(' ').find((id) => id.endsWith('error'))}"]`)
      .innerText();
  };
  await signIn(page, ADMIN_TOKEN);
  await visit(page, '/topics');
  await page.getByRole('button', { name: 'Create a topic' }).click();
  await field('Settings').fill('# short\nretention.ms = 5400000\n');
  await field('Name').fill(name);
  await field('Partitions').fill('1.5');
  expect(await refusalAt('Partitions')).toBe('This must be a whole number');
  await field('Partitions').fill('3');
  await field('Name').fill('two words');
  expect(await refusalAt('Name')).toContain(
    "'two words' contains one or more characters other than",
  );
  await field('Name').fill(name);
  await field('Replication factor').fill('9');
  expect(await refusalAt('Replication factor')).toMatch(/only \d broker\(s\) are registered/);
  expect(await field('Partitions').inputValue()).toBe('3');
  await field('Replication factor').fill('1');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name, level: 1 }).waitFor();
  expect(await stat(page, 'Partitions')).toBe('3');
  await expect
    .poll(() => onBroker(name))
    .toEqual({ partitions: 3, configs: { 'retention.ms': '5400000' } });

  await page.getByRole('button', { name: 'Add partitions' }).click();
  await field('New total').fill('2');
  expect(await refusalAt('New total')).toContain('currently has 3 partition');
  await field('New total').fill('5');
  await page.keyboard.press('Enter');
  await expect.poll(() => stat(page, 'Partitions')).toBe('5');

  await page.getByRole('link', { name: 'Configuration' }).click();
  await page.getByRole('button', { name: 'Change cleanup.policy' }).click();
  await field('Value').fill('sometimes');
  expect(await refusalAt('Value')).toContain('Invalid value sometimes');
  await field('Value').fill('compact');
  await page.keyboard.press('Enter');
  await expect
    .poll(() => onBroker(name))
    .toEqual({
      partitions: 5,
      configs: { 'retention.ms': '5400000', 'cleanup.policy': 'compact' },
    });
  await row(page, 'Settings', 'cleanup.policy').getByText('This topic').waitFor();
  await row(page, 'Settings', '1 h 30 min').getByText('retention.ms').waitFor();
  await page.getByRole('button', { name: 'Change retention.ms' }).click();
  await page.getByRole('button', { name: 'Use the default' }).dblclick();
  await expect
    .poll(async () => (await onBroker(name)).configs)
    .toEqual({ 'cleanup.policy': 'compact' });

  await visit(page, '/changes');
  expect(await row(page, 'Changes', 'to 5 partitions').innerText()).toMatch(
    /platform-admin.*Done/s,
  );
  await expect
    .poll(() =>
      auditor.process
        .logs()
        .filter(({ msg, error }) => msg === 'change' && !error)
        .map(({ by, method }) => [by, method].join(' ')),
    )
    .toEqual(['POST', 'POST', 'PATCH', 'PATCH'].map((method) => `platform-admin ${method}`));
  expect(page.mishaps).toEqual([]);
});
