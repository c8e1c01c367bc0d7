import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, expect, test } from 'vitest';
import { bad, costRule, good, mixed } from '../kafka/billing.ts';
import {
  freshTopic,
  ROOT,
  scratchDirectory,
  sharedBootstrap,
  storedRecords,
  waitFor,
  withAdmin,
  writeRules,
} from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, row, stat, visit } from './browser.ts';
import { ConsoleStack, sendValues } from './gateway.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => browser.close());

test('the counts equal the records sent through two proxies, also after restarts', async () => {
  const topic = await freshTopic(upstream, 'counted', { partitions: 2 });
  await using stack = new ConsoleStack(upstream, [costRule('costs', [topic])]);
  const [first, second, silent] = await Promise.all([
    stack.proxy(),
    stack.proxy(),
    stack.proxy({ args: ['--no-publish-quality'] }),
  ]);
  await sendValues(first.bootstrap, topic, mixed(1000), { partitions: 2 });
  await sendValues(silent.bootstrap, topic, mixed(10));
  expect(await withAdmin(upstream, (admin) => admin.listTopics())).not.toContain(
    `${stack.prefix}.quality`,
  );

  const auditor = await stack.console();
  const page = await openPage(browser, auditor.url);
  const shown = async () => [await stat(page, 'Records'), await stat(page, 'Invalid records')];
  await visit(page, '/quality');
  await sendValues(second.bootstrap, topic, mixed(500));
  await expect.poll(shown).toEqual(['1,500', '150']);

  // With no pause, so that only its sign-off can carry these.
  await sendValues(second.bootstrap, topic, mixed(200));
  await second.stop();
  const again = stack.own(await second.replacement());
  await sendValues(again.bootstrap, topic, [...mixed(300), bad(1), bad(2)]);
  await expect.poll(shown).toEqual(['2,002', '202']);
  expect(await stat(page, 'Failure rate')).toBe('10.1%');
  expect(await row(page, 'Owners', 'payments').innerText()).toMatch(
    /payments\s+cost\s+202\s+202\s+202\s+100%/,
  );
  expect(await row(page, 'Owners', 'search').innerText()).toMatch(/1,800\s+0\s+0\s+0%/);

  await auditor.process.kill();
  await visit(page, `${(await stack.console()).url}/quality?tab=proxies`);
  expect(await shown()).toEqual(['2,002', '202']);
  expect(await row(page, 'Proxies', 'Reporting').count()).toBe(2);
  expect(await row(page, 'Proxies', 'Shut down').count()).toBe(1);
  await Promise.all([first.stop(), again.stop()]);
  await page.getByText('No proxy has reported since').waitFor();
});

test('a burst of 100,000 violations is counted exactly', async () => {
  const topic = await freshTopic(upstream, 'burst');
  const fields = Array.from({ length: 20 }, (_, index) => ({ name: `f${index}`, type: 'int' }));
  await using stack = new ConsoleStack(upstream, [costRule('wide', [topic], { fields })]);
  const [auditor, proxy] = await Promise.all([
    stack.console(),
    stack.proxy({ args: ['--publish-quality'] }),
  ]);
  await sendValues(proxy.bootstrap, topic, Array<string>(5000).fill('{"team":"web"}'));

  const counts = { records: 5000, invalid: 5000, violations: 100_000 };
  await expect
    .poll(() => auditor.read('/quality'))
    .toMatchObject({ totals: counts, owners: [{ owner: 'web', ...counts }] });
  expect((await proxy.metrics()).sumBy('owner', 'violations_total')).toEqual({ web: 100_000 });
  const page = await openPage(browser, auditor.url);
  await visit(page, '/owners/web');
  expect(await stat(page, 'Violations')).toBe('100,000');
});

test('under two owner keys, each owner is rated on all of its records', async () => {
  const topic = await freshTopic(upstream, 'two-owners');
  const positive = (name: string) => [{ name, type: 'int', rule: `${name} > 0` }];
  await using stack = new ConsoleStack(upstream, [
    costRule('first', [topic], { fields: positive('a') }),
    costRule('second', [topic], { fields: positive('b'), owner: { key: 'steward' } }),
  ]);
  const [auditor, proxy] = await Promise.all([
    stack.console(),
    stack.proxy({ args: ['--publish-quality'] }),
  ]);
  const records = (count: number, a: number, b: number) =>
    Array<string>(count).fill(JSON.stringify({ team: 'web', steward: 'legal', a, b }));
  await sendValues(proxy.bootstrap, topic, [
    ...records(3, 1, 0),
    ...records(1, 0, 1),
    ...records(2, 0, 0),
    ...records(4, 1, 1),
  ]);

  await expect
    .poll(() => auditor.read('/quality'))
    .toMatchObject({
      totals: { records: 10, invalid: 6, violations: 8 },
      owners: [
        { owner: 'legal', records: 10, invalid: 5 },
        { owner: 'web', records: 10, invalid: 3 },
      ],
    });
  expect(await auditor.read('/quality?owner=legal')).toMatchObject({
    totals: { records: 10, invalid: 5 },
    checks: [{ rule: 'test/second', violations: 5, records: 10 }],
  });
  const metrics = await proxy.metrics();
  expect(metrics.sumBy('owner', 'records_total')).toEqual({ legal: 3, web: 7 });
  expect(metrics.sumBy('owner', 'secondary_records_total')).toEqual({ legal: 7, web: 3 });
  // operator/test/alerts.promtool.yaml shows that the alert makes 50% and 30% of such counts.
  const invalid = (name: string) => metrics.sumBy('owner', name, { result: 'invalid' });
  expect(invalid('records_total')).toEqual({ legal: 3, web: 3 });
  expect(invalid('secondary_records_total')).toEqual({ legal: 2 });

  const page = await openPage(browser, auditor.url);
  await visit(page, '/quality');
  expect(await row(page, 'Owners', 'legal').innerText()).toMatch(/10\s+5\s+5\s+50(\.0)?%/);
  expect(await row(page, 'Owners', 'web').innerText()).toMatch(/10\s+3\s+3\s+30(\.0)?%/);
});

test('every failing client is listed, and proxies with older rules are pointed out', async () => {
  const topic = await freshTopic(upstream, 'clients');
  const costs = (generation: number) => {
    const metadata = { name: 'costs', namespace: 'test', generation };
    return { ...costRule('costs', [topic]), metadata };
  };
  const rulesPath = scratchDirectory('older-rules');
  writeRules(rulesPath, [costs(1)]);
  await using stack = new ConsoleStack(upstream, [costs(2), costRule('other', ['elsewhere'])]);
  const [auditor, proxy] = await Promise.all([
    stack.console(),
    stack.proxy({ rulesPath, args: ['--publish-quality'] }),
    stack.proxy({ rulesPath, args: ['--publish-quality', '--sidecar'] }),
  ]);
  await sendValues(proxy.bootstrap, topic, Array<string>(30).fill(bad(1)), { clientId: 'busy' });
  await sendValues(proxy.bootstrap, topic, [bad(2)], { clientId: 'quiet' });

  const page = await openPage(browser, auditor.url);
  await visit(page, '/');
  await page.getByText('2 of 2 proxies run other rules').waitFor();
  await visit(page, '/rules');
  await page.getByText('Another version of test/costs is in force').waitFor();
  await page.getByRole('table', { name: "The auditor's rules" }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  // The sidecar's one rule is now the auditor's. The other proxy still lacks the second rule.
  writeRules(stack.rulesPath, [costs(1), costRule('other', ['elsewhere'])]);
  await page.getByText('1 of 2 proxies runs other rules').waitFor();
  writeRules(rulesPath, [costs(1), costRule('other', ['elsewhere'])]);
  await page.getByText('other rules than').waitFor({ state: 'detached' });

  await visit(page, '/owners/payments');
  await expect
    .poll(() => row(page, 'Failing clients', topic).allInnerTexts())
    .toEqual([expect.stringMatching(/^busy.*\s30$/s), expect.stringMatching(/^quiet.*\s1$/s)]);
});

test("an alert's link leads to the failing check, and to where the record is", async () => {
  const owner = 'R&D/Zürich 50%2F <img src=x onerror=alert(1)> ?#+';
  const [open, closed] = await Promise.all([
    freshTopic(upstream, 'open'),
    freshTopic(upstream, 'closed'),
  ]);
  const rules = [
    costRule('open', [open], { samples: { maxBytes: 120 } }),
    costRule('closed', [closed], { deadLetter: { topic: await freshTopic(upstream, 'dead') } }),
  ];
  await using stack = new ConsoleStack(upstream, rules);
  const [auditor, proxy] = await Promise.all([
    stack.console(),
    stack.proxy({ args: ['--publish-quality'] }),
  ]);
  const record = (note: string) => JSON.stringify({ team: owner, cost: -1, note });
  const clientId = '<script>alert(2)</script>';
  await sendValues(
    proxy.bootstrap,
    open,
    [good(0), good(1), record(`${'x'.repeat(200)} beyond-the-cut`)],
    { clientId },
  );
  await sendValues(proxy.bootstrap, closed, [record('never-shown')]);

  // The link as the chart's alert writes it: Go's query escaping, with %20 for a space.
  const alerts = readFileSync(join(ROOT, 'charts/kafka-gatekeeper/files/alerts.yaml'), 'utf8');
  expect(alerts).toContain('/owners/{{ $labels.owner | urlquery | reReplaceAll "[+]" "%20" }}');
  const page = await openPage(browser, auditor.url);
  await visit(
    page,
    `/owners/${encodeURIComponent(owner).replaceAll('(', '%28').replaceAll(')', '%29')}`,
  );
  expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe(owner);
  await waitFor(
    'both records',
    async () => (await row(page, 'Recent violations', 'cost').count()) === 2,
  );
  expect(await row(page, 'Failing checks', open).innerText()).toMatch(
    /^cost.*cost >= 0.*expression\s+test\/open/s,
  );
  const [, wrong, , partition, offset, client] = await row(page, 'Recent violations', open)
    .getByRole('cell')
    .allInnerTexts();
  const stored = (await storedRecords(upstream, open, Number(partition)))[Number(offset)]!;
  expect(wrong).toContain(`${Buffer.from(stored.value!).toString('utf8', 0, 120)} … cut`);
  expect(JSON.parse(stored.value!).team).toBe(owner);
  expect(client).toBe(clientId);

  const published = (await storedRecords(upstream, `${stack.prefix}.quality`))
    .map(({ value }) => value)
    .join();
  expect(published).toContain('xxx');
  expect(published).not.toMatch(/beyond-the-cut|never-shown/);
  expect(page.mishaps).toEqual([]);
});

test('the playground judges an edited rule, and gives YAML that loads', async () => {
  await using stack = new ConsoleStack(upstream, [costRule('costs', ['billing'])]);
  const auditor = await stack.spawnConsole([]);
  const page = await openPage(browser, auditor.url);
  await visit(page, '/rules');
  await page.getByRole('link', { name: 'test/costs' }).click();
  await page.getByRole('link', { name: 'Edit in the playground' }).click();
  const rule = page.getByLabel('Rule', { exact: true });
  const inForce = await rule.inputValue();
  await rule.fill(inForce.replace('cost >= 0', 'cots >= 2'));
  await page.getByLabel('Records').fill(`${good(1)}\n\n{"team":"a","cost":3}`);
  await page.keyboard.press('Control+Enter');
  expect(await page.getByRole('alert').innerText()).toMatch(
    /Line \d+: spec.fields\[1\].rule.*cots/s,
  );

  await rule.fill(inForce.replace('cost >= 0', 'cost >= 2'));
  await page.keyboard.press('Control+Enter');
  const verdicts = page.getByRole('main').getByRole('listitem');
  await expect
    .poll(() => verdicts.allInnerTexts())
    .toEqual([
      expect.stringMatching(/Line 1.*Invalid.*cost = 1.5/s),
      expect.stringMatching(/Line 3\s+Valid/),
    ]);
  const yaml = await page.getByRole('region', { name: 'YAML to apply' }).locator('pre').innerText();
  expect(yaml).toContain('rule: cost >= 2');
  const again = await auditor.call('POST', '/playground', { rules: yaml, records: '' }, null);
  expect(again.body).toMatchObject({ problems: [], topic: 'billing' });
});
