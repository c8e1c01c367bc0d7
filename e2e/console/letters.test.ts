import { expect, test } from 'vitest';
import { costRule } from '../kafka/billing.ts';
import { freshTopic, runGatekeeper, sharedBootstrap } from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, row, signIn, visit } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, sendValues } from './gateway.ts';

const upstream = sharedBootstrap();

test("the page shows an owner's letters with their fates, and nobody else's", async () => {
  const topic = await freshTopic(upstream, 'letters');
  await using stack = new ConsoleStack(upstream, [
    costRule('costs', [topic], { action: 'Quarantine', samples: {} }),
  ]);
  await using browser = await launchBrowser();
  const grant = `--read-own-records=token:platform-admin=${topic}`;
  const [auditor, proxy] = await Promise.all([
    stack.console([...stack.tokenFlags, grant]),
    stack.proxy(),
  ]);
  const costs = [
    ['platform-admin', -1],
    ['platform-admin', -9],
    ['payments', -9],
  ];
  await sendValues(
    proxy.bootstrap,
    topic,
    costs.map(([team, cost]) => JSON.stringify({ team, cost })),
  );
  const flags = [
    `--upstream=${upstream}`,
    `--rules=${stack.rulesPath}`,
    `--topic-prefix=${stack.prefix}`,
  ];
  expect(
    (await runGatekeeper(['replay', ...flags, '--set=cost=cost + 2.0', '--by=ann'])).code,
  ).toBe(0);

  const page = await openPage(browser, auditor.url);
  await signIn(page, ADMIN_TOKEN);
  await visit(page, `/dead-letters?topic=${topic}`);
  expect(await row(page, 'Letters', 'offset 0').innerText()).toMatch(/Repaired\s+by ann/i);
  expect(await row(page, 'Letters', 'offset 0').getByRole('link').count()).toBe(1);
  const waiting = row(page, 'Letters', 'Waiting').getByRole('link');
  expect(await waiting.getAttribute('href')).toBe(`/records/${topic}/0/1`);
  expect(await page.getByRole('main').innerText()).not.toContain('payments');
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole('link', { name: 'cost', exact: true }).click();
  const command = page.getByText('--check=cost --reason');
  expect(await command.innerText()).toContain(`--source-topic=${topic} --owner=platform-admin`);
});
