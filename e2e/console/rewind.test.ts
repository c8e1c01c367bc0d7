import { afterAll, expect, test } from 'vitest';
import { quickPolicy } from '../kafka/audit/stack.ts';
import { consume, produce } from '../kafka/audit/traffic.ts';
import { freshTopic, kafkaJs, sharedBootstrap, uniqueName, withAdmin } from '../src/index.ts';
import { launchBrowser, openPage, row, signIn, visit } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, VIEWER_TOKEN } from './gateway.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterAll(() => browser.close());

test("a group is rewound from its finding's page, which keeps two admins' notes", async () => {
  const topic = await freshTopic(upstream, 'rewind');
  const group = uniqueName('warehouse');
  await using stack = new ConsoleStack(upstream, [
    quickPolicy('costs', { topics: [topic], consumerGroups: [group], deadline: '1h' }),
  ]);
  const [auditor, { bootstrap }] = await Promise.all([stack.console(), stack.proxy()]);

  // The group reads [0, 10), seeks to 20, and reads on to 30.
  await produce(bootstrap, topic, 10);
  await consume(bootstrap, { topic, group, until: 10 });
  await produce(bootstrap, topic, 10);
  await produce(bootstrap, topic, 10);
  await consume(bootstrap, { topic, group, from: 20, until: 30 });
  await expect
    .poll(() => auditor.verdicts(topic, group))
    .toBe('0-10 complete, 10-20 skipped seek, 20-30 complete');
  const { id } = (await auditor.findings(topic))[0]!;
  const path = `/audit/findings/${id}`;
  const byViewer = await auditor.call('POST', `${path}/rewind`, { committed: 30 }, VIEWER_TOKEN);
  expect(byViewer.status).toBe(403);

  const member = kafkaJs(bootstrap, { clientId: group }).consumer({
    groupId: group,
    maxWaitTimeInMs: 100,
  });
  await member.connect();
  await member.subscribe({ topic });
  await member.run({ autoCommit: false, eachMessage: async () => {} });
  const page = await openPage(browser, auditor.url);
  await signIn(page, ADMIN_TOKEN);
  await visit(page, path);
  await page.getByRole('button', { name: 'Rewind the group' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText('Stop its consumers first').waitFor();
  await member.disconnect();
  await dialog.getByText('After the rewind').waitFor();
  expect(await dialog.innerText()).toMatch(
    /now\s+30\s+After the rewind\s+10\s.*20 offsets.*10 offsets/s,
  );
  await dialog.getByRole('button', { name: 'Rewind' }).dblclick();
  await dialog.waitFor({ state: 'detached' });
  const stored = await withAdmin(upstream, (admin) => admin.fetchOffsets({ groupId: group }));
  expect(stored).toMatchObject([{ topic, partitions: [{ offset: '10' }] }]);

  // Another admin is quicker, while this one is still typing.
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await dialog.getByLabel('Note').fill('x'.repeat(1001));
  await dialog.getByRole('button', { name: 'Acknowledge' }).click();
  await dialog.getByText('This must have at most 1,000 characters').waitFor();
  await dialog.getByLabel('Note').fill('Finance has been told');
  await auditor.call('POST', `${path}/acknowledge`, { note: 'Being reloaded' });
  await dialog.getByText('acknowledged already').waitFor();
  await dialog.getByRole('button', { name: 'Acknowledge' }).click();
  await dialog.waitFor({ state: 'detached' });
  await page.getByText('Being reloaded').waitFor();
  await page.getByText('Finance has been told').waitFor();

  await consume(bootstrap, { topic, group, until: 30 });
  await expect.poll(() => auditor.findings(topic)).toMatchObject([{ state: 'resolved' }]);
  expect(await auditor.verdicts(topic, group)).toBe('0-30 complete');

  await visit(page, '/changes');
  const changes = await row(page, 'Changes', `Rewind ${group}`).allInnerTexts();
  expect(changes).toEqual([expect.stringMatching(/from offset 30 to 10.*Done/s)]);
  expect(await row(page, 'Changes', `Rewind the group of the finding ${id}`).count()).toBe(0);
  expect(page.mishaps).toEqual([]);
});
