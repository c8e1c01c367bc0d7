/** One story with one auditor, so the tests run in order. */
import { afterAll, afterEach, expect, test } from 'vitest';
import { reservePorts, sharedBootstrap, uniqueName } from '../src/index.ts';
import {
  accessibilityFaults,
  launchBrowser,
  openPage,
  row,
  signIn,
  tabTo,
  visit,
} from './browser.ts';
import { ADMIN_TOKEN, VIEWER_TOKEN } from './gateway.ts';
import { METERS, MonitorScene, ODD_OWNER } from './monitor-scene.ts';
import { signInAs, startProvider } from './provider.ts';
import { show } from './views.ts';

const upstream = sharedBootstrap();
const port = await reservePorts();
const provider = await startProvider(`http://127.0.0.1:${port}`);
const flags = [
  ...provider.flags,
  '--oidc-viewer-domain=example.com',
  '--owner-group=search=finders',
];
const [browser, scene] = await Promise.all([
  launchBrowser(),
  MonitorScene.start(upstream, uniqueName('monitored'), { flags, port }),
]);
const page = await openPage(browser, scene.console.url);
await signIn(page, ADMIN_TOKEN);

afterEach(() => expect(page.mishaps.splice(0)).toEqual([]));
afterAll(async () => {
  provider[Symbol.dispose]();
  await Promise.all([browser.close(), scene[Symbol.asyncDispose]()]);
});

const text = (of = page) => of.getByRole('main').innerText();
const listed = (card: string) =>
  page.getByRole('region', { name: card }).getByRole('listitem').getByRole('link').allInnerTexts();

test('each kind of monitor is drawn against its band, with its failure marked', async () => {
  const { list: _list, waiting: _waiting, ...kinds } = scene.views();
  for (const [kind, view] of Object.entries(kinds)) {
    await show(page, view);
    expect(await page.getByRole('main').getByRole('alert').innerText(), kind).toMatch(
      /^Failing\. Expected .*, and saw /,
    );
    const chart = page.getByRole('img', { name: /in \d+ windows?, [1-9]\d* failing/ });
    const mark = (await chart.locator('circle[data-state=failing]').last().boundingBox())!;
    const isInBand = await chart
      .locator('.band')
      .evaluate((band: SVGPathElement, { x, y, width, height }) => {
        const centre = new DOMPoint(x + width / 2, y + height / 2);
        return band.isPointInFill(centre.matrixTransform(band.getScreenCTM()!.inverse()));
      }, mark);
    expect(isInBand, kind).toBe(false);
    expect(await chart.locator('.band').getAttribute('d'), kind).toMatch(/^M[\d.]+,[\d.]+L/);
  }
});

test('a duplicate and an outlier give their offsets', async () => {
  const offset = (after: number) => (scene.outlierOffset + after).toLocaleString('en');
  const cells = () => page.getByRole('table', { name: 'Where to look' }).getByRole('cell');
  await visit(page, scene.path('usual-cost', 'search'));
  expect(await cells().allInnerTexts()).toEqual(['0', offset(0)]);
  expect(await text()).toContain('A magnitude of 16,000');
  expect(await text()).not.toContain('as gone');
  await visit(page, scene.path('once', 'payments'));
  expect(await cells().allInnerTexts()).toEqual([
    '0',
    offset(2),
    `Partition 0, offset ${offset(1)}`,
  ]);
  expect(await text()).not.toContain('sent twice');
});

test('the list and a chart are accessible in both themes, and fit a phone', async () => {
  const { list, sum } = scene.views();
  const size = page.viewportSize()!;
  await page.setViewportSize({ width: 375, height: 800 });
  for (const view of [list!, sum!]) {
    await show(page, view);
    expect.soft(await accessibilityFaults(page)).toEqual([]);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  }
  await page.setViewportSize(size);
});

test('the list is paged and filtered, and typing keeps the focus', async () => {
  await visit(page, '/monitors');
  await page.getByRole('link', { name: /^Failing/ }).click();
  await page.getByLabel('Topic').selectOption(scene.meters);
  await page.getByText(`1–25 of ${METERS.length}`).waitFor();
  await page.getByRole('button', { name: '2', exact: true }).click();
  await expect.poll(() => listed('Series')).toHaveLength(METERS.length - 25);

  await page.getByRole('searchbox').pressSequentially('meter-17', { delay: 20 });
  await expect.poll(() => listed('Series')).toEqual([`“alive” for meter-17 on ${scene.meters}`]);

  await visit(page, '/monitors?state=waiting');
  await page.getByRole('link', { name: `“usual-reading” on ${scene.meters}` }).click();
  await expect.poll(() => text()).toMatch(/Waiting\. Has seen 30 of .*judging starts by itself/s);
});

test("failures show on the overview, and on their owner's page and no other", async () => {
  await visit(page, '/');
  expect(await text()).toMatch(/The monitor .* is failing.*\d+ more series are failing/s);
  await visit(page, '/owners/search');
  await expect
    .poll(() => listed('Monitors'))
    .toContain(`“usual-cost” for search on ${scene.usage}`);
  expect((await listed('Monitors')).join()).not.toContain('payments');
});

test("totals are for admins and the owner's team, and counts for every viewer", async () => {
  const cashier = await openPage(browser, scene.console.url);
  await signInAs(cashier, 'cashier', scene.path('spend', 'payments'));
  await cashier.getByRole('img', { name: /^Total in/ }).waitFor();
  await visit(cashier, scene.path('all-spend'));
  expect(await text(cashier)).toContain('Only admins see these figures');

  await visit(cashier, scene.path('volume', 'search'));
  await cashier.getByRole('img', { name: /^Records in/ }).waitFor();
  await visit(cashier, scene.path('usual-cost', 'search'));
  expect(await text(cashier)).toContain("the owner's team (group finders) see these figures");
  await visit(cashier, scene.path('alive', ODD_OWNER));
  const button = cashier.getByRole('button', { name: 'Acknowledge as gone' });
  expect(await button.getAttribute('aria-disabled')).toBe('true');
  await cashier.context().close();

  const outlier = /\b16,?000\b/;
  const read = async (path: string, token: string) => {
    const headers = { authorization: `Bearer ${token}` };
    return (await fetch(scene.console.url + path, { headers })).text();
  };
  const series = `/api/v1${scene.path('usual-cost', 'search')}`;
  expect(await read(series, ADMIN_TOKEN)).toMatch(outlier);
  for (const path of [series, '/api/v1/monitors?pageSize=500', '/metrics', '/status'])
    expect(await read(path, VIEWER_TOKEN), path).not.toMatch(outlier);
});

test('an owner with an odd name is acknowledged as gone, by keyboard alone', async () => {
  const press = async (target: ReturnType<typeof page.locator>) => {
    await tabTo(page, target);
    await page.keyboard.press('Enter');
  };
  const title = `“alive” for ${ODD_OWNER} on ${scene.meters}`;
  await visit(page, `/owners/${encodeURIComponent(ODD_OWNER)}`);
  await press(page.getByRole('link', { name: title }));
  await page.getByRole('heading', { name: title }).waitFor();
  await press(page.getByRole('button', { name: 'Acknowledge as gone' }));
  await tabTo(page, page.getByLabel('Note'));
  await page.keyboard.type('Closed down');
  await press(page.getByRole('dialog').getByRole('button', { name: 'Acknowledge' }));
  await page.getByText(`${ODD_OWNER} is no longer expected`).waitFor();
  await page.waitForURL('/monitors');

  await visit(page, scene.path('alive', ODD_OWNER));
  expect(await text()).toContain('has no series');
  await visit(page, '/changes');
  expect(await row(page, 'Changes', `${ODD_OWNER} as gone`).innerText()).toMatch(
    /platform-admin.*Closed down\s+Done/s,
  );
});
