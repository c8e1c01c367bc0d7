import { afterAll, expect, test } from 'vitest';
import { quickPolicy } from '../kafka/audit/stack.ts';
import { consume, produce } from '../kafka/audit/traffic.ts';
import { freshTopic, kafkaJs, sharedBootstrap, uniqueName, withAdmin } from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, row, signIn, visit } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, secretFile, VIEWER_TOKEN } from './gateway.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterAll(() => browser.close());

test('groups are rewound by page and by command, and their findings resolve', async () => {
  const topic = await freshTopic(upstream, 'rewind');
  const groups = ['paged', 'typed'].map(uniqueName) as [string, string];
  const [paged, typed] = groups;
  await using stack = new ConsoleStack(upstream, [
    quickPolicy('costs', { topics: [topic], consumerGroups: groups, deadline: '1h' }),
  ]);
  const [auditor, { bootstrap }] = await Promise.all([stack.console(), stack.proxy()]);
  const committed = (groupId: string) =>
    withAdmin(upstream, async (admin) => {
      const [offsets] = await admin.fetchOffsets({ groupId, topics: [topic] });
      return Number(offsets!.partitions[0]!.offset);
    });

  // Each group reads [0, 10), is reset to 20, and reads on to 30.
  await produce(bootstrap, topic, 10);
  await Promise.all(groups.map((group) => consume(bootstrap, { topic, group, until: 10 })));
  await produce(bootstrap, topic, 10);
  await produce(bootstrap, topic, 10);
  await withAdmin(bootstrap, async (admin) => {
    const partitions = [{ partition: 0, offset: '20' }];
    await Promise.all(groups.map((groupId) => admin.setOffsets({ groupId, topic, partitions })));
  });
  await Promise.all(groups.map((group) => consume(bootstrap, { topic, group, until: 30 })));
  await Promise.all(groups.map((group) => auditor.judged(topic, group, 30)));
  const skip = { verdict: 'skipped', begin: 10, end: 20, state: 'open' };
  await expect.poll(() => auditor.findings(topic)).toMatchObject([skip, skip]);
  const findings = await auditor.findings(topic);
  const [pagedId, typedId] = groups.map((name) => findings.find((it) => it.group === name)!.id);

  const rewind = (token: string, ...flags: string[]) =>
    auditor.command('rewind', typedId!, '--token-file', secretFile(token), ...flags);
  const refusal = (words: string) => ({ code: 2, stderr: expect.stringContaining(words) });
  const preview = await rewind(VIEWER_TOKEN, '--dry-run', '--output', 'json');
  const plan = { committed: 30, target: 10, toRead: 20, alreadyReceived: 10, expired: 0 };
  expect(JSON.parse(preview.stdout)).toMatchObject(plan);
  expect(await rewind(VIEWER_TOKEN)).toMatchObject(refusal('may only read'));
  expect(await rewind(ADMIN_TOKEN, '--committed', '25')).toMatchObject(
    refusal('since the preview'),
  );
  expect(await committed(typed)).toBe(30);
  expect((await rewind(ADMIN_TOKEN)).stdout).toContain('from offset 30 to 10');
  expect(await rewind(ADMIN_TOKEN)).toMatchObject(refusal('never moves it forward'));

  const member = kafkaJs(bootstrap, { clientId: paged }).consumer({
    groupId: paged,
    maxWaitTimeInMs: 100,
  });
  await member.connect();
  await member.subscribe({ topic });
  await member.run({ autoCommit: false, eachMessage: async () => {} });
  const page = await openPage(browser, auditor.url);
  await signIn(page, ADMIN_TOKEN);
  await visit(page, `/audit/findings/${pagedId}`);
  await page.getByRole('button', { name: 'Rewind the group' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText('Stop its consumers first').waitFor();
  await member.disconnect();
  await dialog.getByText('After the rewind').waitFor();
  expect(await dialog.innerText()).toMatch(
    /now\s+30\s+After the rewind\s+10\s.*20 offsets.*10 offsets/s,
  );
  expect(await accessibilityFaults(page)).toEqual([]);
  await dialog.getByRole('button', { name: 'Rewind' }).dblclick();
  await dialog.waitFor({ state: 'detached' });
  expect(await Promise.all(groups.map(committed))).toEqual([10, 10]);

  // Another admin is quicker, while this one is still typing.
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await dialog.getByLabel('Note').fill('x'.repeat(1001));
  await dialog.getByRole('button', { name: 'Acknowledge' }).click();
  await dialog.getByText('This must have at most 1,000 characters').waitFor();
  await dialog.getByLabel('Note').fill('Finance has been told');
  await auditor.call('POST', `/audit/findings/${pagedId}/acknowledge`, { note: 'Being reloaded' });
  await dialog.getByText('acknowledged already').waitFor();
  await dialog.getByRole('button', { name: 'Acknowledge' }).click();
  await dialog.waitFor({ state: 'detached' });
  await page.getByText('Being reloaded').waitFor();
  await page.getByText('Finance has been told').waitFor();

  await Promise.all(groups.map((group) => consume(bootstrap, { topic, group, until: 30 })));
  await expect
    .poll(() => auditor.findings(topic))
    .toMatchObject([{ state: 'resolved' }, { state: 'resolved' }]);
  for (const group of groups) expect(await auditor.verdicts(topic, group)).toBe('0-30 complete');

  await visit(page, '/changes');
  const changes = await row(page, 'Changes', `Rewind ${paged}`).allInnerTexts();
  expect(changes).toEqual([expect.stringMatching(/from offset 30 to 10.*Done/s)]);
  expect(await row(page, 'Changes', `Rewind the group of the finding ${pagedId}`).count()).toBe(0);
  expect(page.mishaps).toEqual([]);
});
