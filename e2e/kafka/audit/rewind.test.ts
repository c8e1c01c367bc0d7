import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  createTopics,
  freshTopic,
  openConsumer,
  resetOffsets,
  sharedBootstrap,
  uniqueName,
  waitFor,
  withAdmin,
} from '../../src/index.ts';
import { ADMIN_TOKEN, AuditStack, quickPolicy, type Auditor } from './stack.ts';
import { produce } from './traffic.ts';

const upstream = sharedBootstrap();
const group = uniqueName('warehouse');
let kept: string;
let doomed: string;
let stack: AuditStack;
let auditor: Auditor;
let bootstrap: string;

beforeAll(async () => {
  [kept, doomed] = await Promise.all([
    freshTopic(upstream, 'kept', { partitions: 2 }),
    freshTopic(upstream, 'doomed'),
  ]);
  stack = new AuditStack(upstream, [
    quickPolicy('costs', { topics: [kept, doomed], consumerGroups: [group], deadline: '1h' }),
  ]);
  [auditor, { bootstrap }] = await Promise.all([stack.auditor(), stack.proxy()]);
  await waitFor('the policy', async () => (await auditor.partitions(doomed)).length);
});
afterAll(() => stack?.[Symbol.asyncDispose]());

const rewind = (id: string, ...flags: string[]) =>
  auditor.command('rewind', id, '--token-file', stack.tokenFile, ...flags);
const refusal = (words: string) => ({ code: 2, stderr: expect.stringContaining(words) });
const join = () => openConsumer('java', { bootstrap, group, topics: [kept], protocol: 'consumer' });

async function post(id: string, action: string, body: object) {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json' };
  const request = { method: 'POST', headers, body: JSON.stringify(body) };
  return (await fetch(`${auditor.url}/api/v1/audit/findings/${id}/${action}`, request)).status;
}

async function skipTen(topic: string, offset: number) {
  await produce(bootstrap, topic, 10);
  await resetOffsets('java', { bootstrap, group, offsets: [{ topic, partition: 0, offset }] });
}

async function readTen() {
  await produce(bootstrap, kept, 10);
  const consumer = await join();
  await consumer.read(10);
  await consumer.commit();
  return consumer;
}

/** Their ids, in the order of their offsets. */
async function skips(topic: string, count: number) {
  await expect.poll(() => auditor.findings(topic)).toHaveLength(count);
  return (await auditor.findings(topic)).sort((a, b) => a.begin - b.begin).map(({ id }) => id);
}

test('a group of the new consumer protocol is rewound once it stops, and only backwards', async () => {
  await skipTen(kept, 10);
  await (await readTen()).close();
  await skipTen(kept, 30);
  const running = await readTen();
  const [first, second] = (await skips(kept, 2)) as [string, string];
  expect(await rewind(first)).toMatchObject(refusal('has a member'));
  await expect
    .poll(() => auditor.get(`/api/v1/groups/${group}`))
    .toMatchObject({ type: 'consumer', offsets: [{ committed: 40 }, { committed: null }] });
  await running.close();

  const preview = await auditor.command('rewind', first, '--dry-run', '--output', 'json');
  const plan = { committed: 40, target: 0, toRead: 40, expired: 0, dryRun: true };
  expect(JSON.parse(preview.stdout)).toMatchObject(plan);
  expect(await rewind(first, '--committed', '25')).toMatchObject(refusal('since the preview'));

  // Both have previewed offset 40. Whichever comes second must not undo the other.
  const both = await Promise.all(
    [second, first].map((id) => post(id, 'rewind', { committed: 40 })),
  );
  expect(both.toSorted((a, b) => a - b)).toEqual([200, 409]);
  if (both[0] === 200) expect((await rewind(first)).stdout).toContain('from offset 20 to 0');
  expect(await rewind(second)).toMatchObject(refusal('never moves it forward'));

  await using consumer = await join();
  expect((await consumer.read(40))[0]).toMatchObject({ offset: 0 });
  await consumer.commit();
  await expect
    .poll(() => auditor.findings(kept))
    .toMatchObject([{ state: 'resolved' }, { state: 'resolved' }]);
  expect(await auditor.verdicts(kept, group)).toBe('0-40 complete');
});

test('no group is rewound on a topic that was deleted, or made again', async () => {
  await skipTen(doomed, 10);
  const [id] = (await skips(doomed, 1)) as [string];
  await withAdmin(upstream, (admin) => admin.deleteTopics({ topics: [doomed] }));
  await expect.poll(() => rewind(id)).toMatchObject(refusal('deleted, and these records with it'));
  await createTopics(upstream, [doomed]);
  await expect.poll(() => rewind(id)).toMatchObject(refusal('deleted and made again'));
});

test('notes on a resolved finding are all kept, and reach the other auditors', async () => {
  const [id] = (await skips(kept, 2)) as [string];
  const notes = ['reloaded', 'rewound', 'told finance'];
  const statuses = await Promise.all(notes.map((note) => post(id, 'acknowledge', { note })));
  expect(statuses).toEqual([200, 200, 200]);

  const other = await stack.auditor();
  const storedNotes = async () => {
    const finding = (await other.findings(kept)).find((each) => each.id === id)!;
    const all = [finding.acknowledgement, ...(finding.laterAcknowledgements ?? [])];
    return [finding.state, ...all.map((each) => String(each?.note)).sort()];
  };
  await expect.poll(storedNotes).toEqual(['resolved', ...notes]);
});
