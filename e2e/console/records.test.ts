import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { quickPolicy } from '../kafka/audit/stack.ts';
import { consume } from '../kafka/audit/traffic.ts';
import { costRule } from '../kafka/billing.ts';
import { freshTopic, sharedBootstrap, waitFor } from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, row, signIn, visit } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, secretFile, sendValues, type Console } from './gateway.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
const [FINANCE, PAYMENTS] = ['the-token-of-finance', 'the-token-of-payments'];
let topic: string;
let dead: string;
let stack: ConsoleStack;
let auditor: Console;

// Offsets 0 to 29 belong in turn to payments and search. The last two are bad, and so dead letters too.
const VALUES = Array.from({ length: 30 }, (_, id) =>
  JSON.stringify({
    id,
    team: id % 2 ? 'search' : 'payments',
    cost: id < 28 ? 1 : -1,
    note: '<b>x',
  }),
);

beforeAll(async () => {
  [topic, dead] = await Promise.all([freshTopic(upstream, 'read'), freshTopic(upstream, 'dead')]);
  stack = new ConsoleStack(upstream, [
    costRule('costs', [topic], { action: 'Mark', deadLetter: { topic: dead } }),
    quickPolicy('costs', { topics: [topic] }),
  ]);
  const flags = [
    stack.tokenFlags[0]!,
    `--viewer-token-file=${secretFile(`${FINANCE} finance\n${PAYMENTS} payments\n`)}`,
    '--read-records=token:finance=*',
    `--read-own-records=token:payments=${topic}`,
  ];
  const [started, proxy] = await Promise.all([stack.console(flags), stack.proxy()]);
  auditor = started;
  await sendValues(proxy.bootstrap, topic, VALUES);
  await consume(proxy.bootstrap, { topic, group: `${topic}-warehouse`, until: VALUES.length });
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => Promise.all([browser.close(), stack?.[Symbol.asyncDispose]()]));

/** The last line of the answer. */
async function read(token: string, what: 'search' | 'trace', body: object) {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
  const request = { method: 'POST', headers, body: JSON.stringify(body) };
  const text = await (await fetch(`${auditor.url}/api/v1/records/${what}`, request)).text();
  return JSON.parse(text.trim().split('\n').at(-1)!);
}

async function idsFound(token: string, search: object): Promise<number[]> {
  const { result } = await read(token, 'search', { order: 'oldest', ...search });
  return result.records.map(({ value }: any) => JSON.parse(value.text).id);
}

test('a team reads only its own records, in the topic and among the dead letters', async () => {
  expect(await idsFound(PAYMENTS, { topic, where: 'self.id >= 25' })).toEqual([26, 28]);
  await waitFor('the letters', async () => (await idsFound(FINANCE, { topic: dead })).length === 2);
  expect(await idsFound(PAYMENTS, { topic: dead })).toEqual([28]);
  const { result } = await read(PAYMENTS, 'trace', { topic, partition: 0, offset: 1 });
  expect(result.story).toBeUndefined();
  const internal = await read(FINANCE, 'search', { topic: `${stack.prefix}.console` });
  expect(internal.error).toContain('internal topic');
});

test('a record is found, traced to its group, and the reads are shown to admins alone', async () => {
  await waitFor('the verdict', async () => {
    const { result } = await read(FINANCE, 'trace', { topic, partition: 0, offset: 29 });
    return result.story.groups[`${topic}-warehouse`] === 'complete';
  });
  const page = await openPage(browser, auditor.url);
  await signIn(page, FINANCE);
  await visit(page, `/records?topic=${topic}`);
  await page.getByRole('button', { name: 'Show more' }).click();
  expect(await row(page, 'Records', '"id":0,').innerText()).toContain('<b>x');
  expect(await row(page, 'Records', 'Partition 0').count()).toBe(30);
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByLabel('Condition').fill('self.id == 29');
  await page.keyboard.press('Enter');
  await page.getByText('1 found in 30 records').waitFor();
  await page.getByRole('link', { name: 'Partition 0, offset 29' }).click();
  expect(await row(page, 'Consumer groups', 'warehouse').innerText()).toContain('Complete');
  expect(await page.getByRole('main').innerText()).toMatch(/Violations when written\s+cost/);
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(page.mishaps).toEqual([]);

  const admin = await openPage(browser, auditor.url);
  await signIn(admin, ADMIN_TOKEN);
  await visit(admin, `/records?topic=${topic}`);
  await admin.getByText('You may not read records').waitFor();
  await visit(admin, '/changes?tab=reads');
  expect(await row(admin, 'Reads', 'self.id == 29').innerText()).toContain('finance');
  expect(auditor.process.lines.join()).toContain('where self.id == 29');
  expect((await auditor.call('GET', '/reads', undefined, FINANCE)).status).toBe(403);
  expect((await auditor.read('/changes')).changes).toEqual([]);
});

test('Cancel ends the request of a read', async () => {
  const page = await openPage(browser, auditor.url);
  await signIn(page, FINANCE);
  // The request is held, since a search of so small a topic would end before the click.
  await page.route('**/records/search', () => {});
  await visit(page, `/records?topic=${topic}`);
  const ended = page.waitForEvent('requestfailed', (request) => request.url().endsWith('/search'));
  await page.getByRole('button', { name: 'Cancel' }).click();
  await ended;
  await page.getByText('The read was cancelled.').waitFor();
});
