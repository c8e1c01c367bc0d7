/** One story on one cluster, so the tests run in order: empty, busy, a broker down, Kafka down. */
import type { Browser } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { scrape } from '../src/index.ts';
import {
  accessibilityFaults,
  launchBrowser,
  openPage,
  row,
  signIn,
  stat,
  tabTo,
  visit,
  type WatchedPage,
} from './browser.ts';
import { ADMIN_TOKEN } from './gateway.ts';
import { Scene } from './scene.ts';
import { details, dialogs, LISTS, show, type View } from './views.ts';

let scene: Scene;
let browser: Browser;
let page: WatchedPage;

beforeAll(async () => {
  [scene, browser] = await Promise.all([Scene.empty(), launchBrowser()]);
  page = await openPage(browser, scene.console.url);
  await signIn(page, ADMIN_TOKEN);
});
afterEach(() => expect(page.mishaps.splice(0)).toEqual([]));
afterAll(() => Promise.all([browser?.close(), scene?.[Symbol.asyncDispose]()]));

const text = () => page.getByRole('main').innerText();

async function expectAccessible(views: Record<string, View | undefined>) {
  for (const [name, view] of Object.entries(views)) {
    await show(page, view!);
    expect.soft(await accessibilityFaults(page), name).toEqual([]);
  }
}

test('with no proxy and no policy, the pages say so and show no zero', async () => {
  await expectAccessible({ overview: LISTS.overview, audit: LISTS.audit, quality: LISTS.quality });
  expect(await text()).toContain('No proxy has reported in the last hour');
  await visit(page, '/');
  expect(await stat(page, 'Records checked')).toBe('—');
  expect(await stat(page, 'Open findings')).toBe('—');
  expect(await stat(page, 'Brokers online')).toBe('3 of 3');
});

describe('with traffic', () => {
  let move: string;
  beforeAll(async () => {
    await scene.fill();
    move = await scene.startSlowMove('archive');
  });

  test('every list has a URL and passes the accessibility check in both themes', async () => {
    await expectAccessible(LISTS);
  });

  test('so does every other view', async () => {
    const [finding] = await scene.console.findings('billing.costs');
    await expectAccessible(details(finding!.id, move));
  });

  test('so does every dialog', async () => {
    const [finding] = await scene.console.findings('billing.costs');
    await expectAccessible(dialogs({ ...LISTS, ...details(finding!.id, move) }));
  });

  test('the overview says what needs attention and whose it is', async () => {
    await visit(page, '/');
    const items = await page.getByRole('main').getByRole('listitem').allInnerTexts();
    expect(items[0]).toMatch(/^120 offsets skipped in billing.costs for warehouse.*finops/s);
    expect(items[1]).toMatch(/invalid records from payments/);
    expect(items.at(-1)).toMatch(/^Under way: Drain broker 2.*platform-admin/s);
  });

  test('a skipped range is found and acknowledged by keyboard alone', async () => {
    const press = async (role: 'link' | 'button', name: string) => {
      await tabTo(page, page.getByRole(role, { name, exact: true }).first());
      await page.keyboard.press('Enter');
    };
    await visit(page, '/');
    await press('link', 'Audit');
    await press('link', 'warehouse');
    await expect
      .poll(() =>
        page.getByRole('img', { name: 'Verdicts of warehouse' }).getAttribute('aria-label'),
      )
      .toMatch(/complete 0–399, skipped 400–519 \(seek\), complete 520–2,399, pending 2,400–2,999/);
    await press('link', '120 offsets skipped');
    await page.getByText('Partition 0, offsets 400–519').waitFor();
    await press('button', 'Acknowledge');
    await tabTo(page, page.getByLabel('Note'));
    await page.keyboard.type('Replayed <b>by hand</b>');
    await tabTo(page, page.getByRole('dialog').getByRole('button', { name: 'Acknowledge' }));
    await page.keyboard.press('Enter');
    await page.getByText(/Acknowledged by platform-admin.*/).waitFor();
    expect(await text()).toContain('Replayed <b>by hand</b>');

    // An auditor that starts afresh knows only what the broker holds.
    const other = await scene.stack.console();
    expect(await other.findings('billing.costs')).toMatchObject([
      { begin: 400, end: 520, state: 'acknowledged', acknowledgement: { by: 'platform-admin' } },
    ]);
    expect((await scrape(other.url)).sum('kafka_gatekeeper_audit_open_findings')).toBe(0);
    await other.process.stop();
    await visit(page, '/changes');
    expect(await row(page, 'Changes', 'Acknowledge the finding').innerText()).toContain(
      'platform-admin',
    );
  });

  test("a group's lag is its distance from the end of the log", async () => {
    await visit(page, '/groups/warehouse');
    expect(await stat(page, 'Total lag')).toBe('600');
    expect(await row(page, 'Offsets', 'billing.costs').getByRole('cell').allInnerTexts()).toEqual([
      'billing.costs',
      '0',
      '2,400',
      '0',
      '3,000',
      '600',
      '0',
    ]);
  });

  test('search and sort are kept in the URL', async () => {
    await visit(page, '/topics');
    await page.getByRole('searchbox').fill('BILLING');
    await page.getByRole('button', { name: 'Partitions' }).click();
    await page.waitForURL(/sort=-partitions/);
    await page.reload();
    await expect
      .poll(() => page.getByRole('table').getByRole('link').allInnerTexts())
      .toEqual(['billing.raw.aws', 'billing.costs', 'billing.invoices']);
  });

  test('the cluster pages work with a broker down and a partition that has no leader', async () => {
    await scene.loseBroker();
    await expectAccessible({ brokers: LISTS.brokers });
    expect(await stat(page, 'Brokers online')).toBe('2 of 3');
    expect(await row(page, 'All brokers', 'Broker 3').innerText()).toMatch(/Down\s+zone-c.*—/s);
    expect(await row(page, 'Partitions to watch', 'scratch').innerText()).toMatch(
      /0\s+Offline\s+None/,
    );
    await visit(page, '/topics');
    expect(await page.getByRole('row').nth(1).innerText()).toContain('offline');
    await visit(page, '/topics/scratch');
    expect(await row(page, 'Partitions', 'Offline').innerText()).toMatch(/0 of 1\s+—\s+—\s+—/);
    expect(await row(page, 'Partitions', 'Healthy').count()).toBe(1);
    await visit(page, '/topics/billing.costs');
    await row(page, 'Partitions', 'Under-replicated')
      .getByRole('link', { name: 'Broker 3, out of sync' })
      .click();
    await page.getByText('This broker is down.').waitFor();
    await visit(page, `/moves/${move}`);
    await expect.poll(() => row(page, 'Partitions', 'Waiting').first().innerText()).toContain('—');
    await visit(page, '/groups');
    await expect.poll(() => row(page, 'Groups', 'warehouse').innerText()).toMatch(/600$/);
  });

  test('a move whose only source is down is blocked, and the size is unknown', async () => {
    await expectAccessible({ move: [`/moves/${move}`] });
    expect(await text()).toMatch(/Blocked: archive-0.*no leader to copy from.*broker 3 is down/s);
    expect(await row(page, 'Partitions', 'archive').innerText()).toMatch(/Blocked$/);
    await visit(page, '/topics/archive');
    expect(await stat(page, 'Size')).toBe('—');
    await visit(page, '/');
    expect(await text()).toContain('Blocked: Drain broker 2');
  });

  test('without Kafka, pages say since when they are stale, and show no green', async () => {
    await scene.loseKafka();
    for (const path of ['/quality', '/audit', '/topics', '/groups', '/moves', '/brokers']) {
      await visit(page, path);
      expect(await text(), path).toMatch(/is stale since \w+ \d+, \d{4}/);
    }
    expect(await text()).toContain('No Kafka broker answers');
    expect(await text()).not.toContain('ECONNREFUSED');
    await page.getByText('What was tried').click();
    expect(await text()).toContain('ECONNREFUSED');
    const online = page.getByText('Online', { exact: true }).first();
    const colourOf = (element: Element) => getComputedStyle(element).color;
    expect(await online.evaluate(colourOf)).toBe(
      await page.locator('.muted').first().evaluate(colourOf),
    );
    await expectAccessible({ brokers: LISTS.brokers, overview: LISTS.overview });
    expect(await page.locator('.stats .value').allInnerTexts()).toEqual(['—', '—', '—', '—']);
  });

  test('a page that loses its auditor says so, and one that never had Kafka shows no figures', async () => {
    await visit(page, '/rules');
    await scene.console.process.kill();
    await page.getByText('The auditor does not answer').waitFor();
    expect(await text()).toMatch(/stale since.*finops\/costs/s);
    const cold = await scene.stack.spawnConsole();
    for (const path of ['/brokers', '/quality', '/audit']) {
      await visit(page, cold.url + path);
      expect(await text(), path).toContain('is not available yet');
      expect(await page.locator('.stats').count()).toBe(0);
    }
  });
});
