import { expect, onTestFinished, test } from 'vitest';
import { deleteRecords, produce, values } from '../kafka/audit/traffic.ts';
import { kafkaJs, sharedBootstrap, uniqueName, waitFor, withAdmin } from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, row, stat, visit } from './browser.ts';
import { ConsoleStack, sendValues } from './gateway.ts';

const upstream = sharedBootstrap();

test("a group's page has its uncommitted partitions and its expired records, under any name", async () => {
  const [wide, emptied, live] = ['wide', 'emptied', 'live'].map(uniqueName) as [
    string,
    string,
    string,
  ];
  await using stack = new ConsoleStack(upstream, []);
  await using browser = await launchBrowser();
  const topics = [
    { topic: wide, numPartitions: 3 },
    { topic: emptied, numPartitions: 1 },
  ];
  await withAdmin(upstream, (admin) => admin.createTopics({ topics }));
  await sendValues(upstream, wide, values(225), { partitions: 3 });
  await produce(upstream, emptied, 100);

  async function join(groupId: string, topic: string, offset: string) {
    const consumer = kafkaJs(upstream).consumer({ groupId, maxWaitTimeInMs: 100 });
    onTestFinished(() => consumer.disconnect());
    await consumer.connect();
    await consumer.subscribe({ topic });
    await consumer.run({ autoCommit: false, eachMessage: async () => {} });
    // On a new cluster, kafkajs returns from `run` while it still looks for the coordinator.
    const commit = () => consumer.commitOffsets([{ topic, partition: 0, offset }]);
    await waitFor('the commit', () => commit().then(() => true));
    return consumer;
  }
  const [auditor, , ...dotted] = await Promise.all([
    stack.console(),
    join(live, wide, '75'),
    join('.', emptied, '5'),
    join('..', emptied, '5'),
  ]);
  await Promise.all(dotted.map((consumer) => consumer.disconnect()));
  await deleteRecords(upstream, emptied, 100);

  const page = await openPage(browser, auditor.url);
  await expect.poll(() => auditor.read(`/groups/${live}`)).toMatchObject({ lag: 0 });
  await visit(page, `/groups/${live}`);
  await page.getByText('without 150 offsets in 2 partitions with no commit').waitFor();
  expect(await row(page, 'Offsets', wide).count()).toBe(3);
  expect(await accessibilityFaults(page)).toEqual([]);

  for (const name of ['.', '..']) {
    await visit(page, `/topics/${emptied}?tab=groups`);
    await page.getByRole('link', { name, exact: true }).click();
    await page.getByRole('heading', { name, level: 1, exact: true }).waitFor();
    await expect
      .poll(() => row(page, 'Offsets', emptied).innerText())
      .toMatch(/5\s+100\s+100\s+0\s+95/);
    expect(await stat(page, 'Total lag')).toBe('0');
  }
  expect(page.mishaps).toEqual([]);
});
