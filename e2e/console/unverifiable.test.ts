import { afterAll, expect, test } from 'vitest';
import { REMEDIES } from '../../packages/ledger/src/view/remedies.ts';
import { quickPolicy } from '../kafka/audit/stack.ts';
import { consume, produce } from '../kafka/audit/traffic.ts';
import { costRule, bad } from '../kafka/billing.ts';
import { freshTopic, openConsumer, sharedBootstrap, uniqueName } from '../src/index.ts';
import {
  accessibilityFaults,
  launchBrowser,
  openPage,
  row,
  signIn,
  stat,
  visit,
} from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, VIEWER_TOKEN } from './gateway.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterAll(() => browser.close());

test('a topic shows its doubts, withheld records, late and share groups, and its days', async () => {
  const topic = await freshTopic(upstream, 'costs');
  const [direct, late, whole, workers] = ['<b>direct</b>', 'late', 'whole', 'workers'].map(
    uniqueName,
  ) as [string, string, string, string];
  await using stack = new ConsoleStack(upstream, [
    costRule('costs', [topic], { action: 'Quarantine' }),
    quickPolicy('costs', { topics: [topic], consumerGroups: [direct] }),
  ]);
  const [auditor, { bootstrap }] = await Promise.all([
    stack.console([...stack.tokenFlags, '--require-login']),
    stack.proxy(),
  ]);
  await produce(bootstrap, topic, 40);
  await produce(bootstrap, topic, [bad(40), bad(41)]);
  await using worker = await openConsumer('java', {
    bootstrap,
    topics: [topic],
    group: workers,
    protocol: 'share',
  });
  await produce(bootstrap, topic, 18);
  await Promise.all([
    consume(upstream, { topic, group: direct, until: 50 }),
    consume(bootstrap, { topic, group: whole, until: 60 }),
    consume(bootstrap, { topic, group: late, from: 45, until: 60 }),
    worker.read(1),
  ]);

  const page = await openPage(browser, auditor.url);
  await signIn(page, ADMIN_TOKEN);
  await visit(page, '/');
  await page.getByText(`50 offsets unverifiable in ${topic} for ${direct}`).waitFor();

  await visit(page, '/audit');
  await expect
    .poll(() => row(page, 'Topics by consumer group', whole).innerText())
    .toMatch(/Complete\s+2 withheld/);
  expect(await row(page, 'Not audited', workers).innerText()).toContain('It is a share group');
  expect(await stat(page, 'Unverifiable')).toBe('50');
  expect(await accessibilityFaults(page)).toEqual([]);

  await visit(page, `/audit/topics/${topic}`);
  const verdicts = (group: string) =>
    page.getByRole('img', { name: `Verdicts of ${group}` }).getAttribute('aria-label');
  await expect
    .poll(() => verdicts(late))
    .toContain("before the group's start 0–44, complete 45–59");
  expect(await verdicts(whole)).toContain('complete 0–59 (2 withheld)');
  expect(await row(page, 'Unverifiable offsets', direct).innerText()).toContain(REMEDIES.bypass);
  expect(await accessibilityFaults(page)).toEqual([]);

  // What becomes unverifiable while the dialog is open is not acknowledged with the rest.
  await page
    .getByRole('button', { name: `Acknowledge the unverifiable offsets of ${direct}` })
    .click();
  await page.getByText(`This covers 50 offsets of ${direct}, 0–49 of partition 0.`).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await consume(upstream, { topic, group: direct, until: 60 });
  await page.locator('[aria-label*="unverifiable 0–59"]').waitFor();
  await page.getByRole('dialog').getByRole('button', { name: 'Acknowledge' }).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await expect
    .poll(() => verdicts(direct))
    .toMatch(/unverifiable 0–49 \(bypass, .*acknowledged\), unverifiable 50–59 \(bypass\)$/);

  await page.getByRole('link', { name: 'By day' }).click();
  const arrived = () => row(page, 'Days', whole).last().getByRole('img').getAttribute('aria-label');
  await expect.poll(arrived).toMatch(/^\d+ complete$/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByLabel('The month up to').fill('2020-01-31');
  await page.getByText('No group has a history in this month').waitFor();

  // Only a running first release can give a live group such a range, so the answer is changed.
  await page.route('**/api/v1/audit/partitions*', async (route) => {
    const text = await (await route.fetch()).text();
    const body = text.replaceAll('"verdict":"complete"', '$&,"reason":"earlier-method"');
    await route.fulfill({ body, contentType: 'application/json' });
  });
  await visit(page, `/audit/topics/${topic}`);
  expect(await verdicts(whole)).toContain(': judged by the earlier method 0–59');
  expect(await page.locator('.track [data-verdict=complete]').count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.unrouteAll({ behavior: 'ignoreErrors' });

  await visit(page, '/changes');
  expect(await row(page, 'Changes', `unverifiable offsets of ${direct}`).innerText()).toContain(
    'platform-admin',
  );
  expect(page.mishaps).toEqual([]);

  const statusOf = async (method: string, path: string, token: string | null) =>
    (
      await auditor.call(
        method,
        path,
        method === 'POST' ? { topic, group: direct } : undefined,
        token,
      )
    ).status;
  expect(await statusOf('GET', '/audit/days', null)).toBe(401);
  expect(await statusOf('GET', '/audit/days', VIEWER_TOKEN)).toBe(200);
  expect(await statusOf('POST', '/audit/unverifiable/acknowledge', VIEWER_TOKEN)).toBe(403);
});
