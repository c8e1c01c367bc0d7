import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { quickPolicy } from '../kafka/audit/stack.ts';
import { consume } from '../kafka/audit/traffic.ts';
import { costRule } from '../kafka/billing.ts';
import { freshTopic, reservePorts, sharedBootstrap, storedRecords, waitFor } from '../src/index.ts';
import { accessibilityFaults, launchBrowser, openPage, row, signIn, visit } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, secretFile, sendValues, type Console } from './gateway.ts';
import { signInAs, startProvider } from './provider.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
const [FINANCE, PAYMENTS] = ['the-token-of-finance', 'the-token-of-payments'];
let topic: string;
let strict: string;
let dead: string;
let provider: Awaited<ReturnType<typeof startProvider>>;
let stack: ConsoleStack;
let auditor: Console;

// Offsets 0 to 29 belong in turn to payments and search. The last two are bad, and so dead letters too.
const VALUES = Array.from({ length: 30 }, (_, id) =>
  JSON.stringify({
    id,
    team: id % 2 ? 'search' : 'payments',
    cost: id < 28 ? 1 : -1,
    note: '<b>x',
    buyer: 'payments',
    ...(id % 2 && { salary: 'secret' }),
  }),
);

beforeAll(async () => {
  const fresh = (name: string) => freshTopic(upstream, name);
  [topic, strict, dead] = await Promise.all([fresh('read'), fresh('strict'), fresh('dead')]);
  const port = await reservePorts();
  provider = await startProvider(`http://127.0.0.1:${port}`);
  const shared = { deadLetter: { topic: dead }, samples: {} };
  stack = new ConsoleStack(upstream, [
    costRule('costs', [topic], { action: 'Mark', ...shared }),
    costRule('strict', [strict], { action: 'Reject', ...shared }),
    quickPolicy('costs', { topics: [topic] }),
  ]);
  const flags = [
    stack.tokenFlags[0]!,
    `--viewer-token-file=${secretFile(`${FINANCE} finance\n${PAYMENTS} payments\n`)}`,
    '--read-records=token:finance=*',
    `--read-own-records=token:payments=${topic}`,
    ...provider.flags,
    '--oidc-viewer-group=*',
    `--read-own-records=group:payments=${topic}`,
  ];
  const [started, proxy] = await Promise.all([stack.console(flags, port), stack.proxy()]);
  auditor = started;
  await sendValues(proxy.bootstrap, topic, VALUES);
  const refused = JSON.stringify({ id: 123, team: 'payments', cost: -1 });
  await expect(sendValues(proxy.bootstrap, strict, [refused])).rejects.toThrow();
  await waitFor('the letters', async () => (await storedRecords(upstream, dead)).length === 3);
  await consume(proxy.bootstrap, { topic, group: `${topic}-warehouse`, until: VALUES.length });
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(async () => {
  provider?.[Symbol.dispose]();
  await Promise.all([browser.close(), stack?.[Symbol.asyncDispose]()]);
});

/** The last line of the answer. */
async function read(token: string, route: string, body: object) {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
  const request = { method: 'POST', headers, body: JSON.stringify(body) };
  const text = await (await fetch(`${auditor.url}/api/v1/${route}`, request)).text();
  return JSON.parse(text.trim().split('\n').at(-1)!);
}

async function idsFound(token: string, search: object): Promise<number[]> {
  const { result } = await read(token, 'records/search', { order: 'oldest', ...search });
  return result.records.map(({ value }: any) => JSON.parse(value.text).id);
}

test('a team reads only its own records, in the topic and among the dead letters', async () => {
  expect(await idsFound(PAYMENTS, { topic, where: 'self.id >= 25' })).toEqual([26, 28]);
  expect(await idsFound(PAYMENTS, { topic: dead })).toEqual([28]);
  const { result } = await read(PAYMENTS, 'records/trace', { topic, partition: 0, offset: 1 });
  expect(result.story).toBeUndefined();
  const internal = await read(FINANCE, 'records/search', { topic: `${stack.prefix}.console` });
  expect(internal.error).toContain('internal topic');
});

test("no route tells a team of another's records, and each read reaches the journal", async () => {
  // Under this rule every record would be the caller's.
  const fields = [{ name: 'salary', type: 'int', optional: true }];
  const rules = JSON.stringify(costRule('mine', [topic], { owner: { key: 'buyer' }, fields }));
  const ask = async (route: string, body = {}) =>
    (await read(PAYMENTS, route, { topic, ...body })).result;

  const right = await ask('records/search', { where: 'self.salary == "secret"' });
  expect(right).toMatchObject({ matched: 0, scanned: 16 });
  expect(await ask('records/search', { where: 'self.salary == "public"' })).toEqual(right);
  const trial = await ask('trials/history', { rules });
  expect(trial).toMatchObject({ records: 15, failing: { records: 0 } });
  const suggestion = await ask('trials/suggestion');
  expect(suggestion.sampled).toBe(15);
  expect(suggestion.yaml).not.toContain('salary');
  const letters = await ask('dead-letters');
  expect(letters).toMatchObject({ total: 1, letters: [{ offset: 28 }] });
  expect(JSON.stringify([trial, suggestion, letters])).not.toMatch(/secret|search/);

  const stored = await storedRecords(upstream, `${stack.prefix}.console`);
  const journal = stored.map(({ value }) => value).filter((value) => value?.includes('"payments"'));
  for (const logged of ['public', 'Trace', 'Try on history', 'Suggest a rule', 'Dead letters'])
    expect(journal.join()).toContain(logged);
});

test("a group's grant holds after a single sign-on, and for its members alone", async () => {
  const [cashier, analyst] = await Promise.all([
    openPage(browser, auditor.url),
    openPage(browser, auditor.url),
  ]);
  await Promise.all([
    signInAs(cashier, 'cashier', `/records?topic=${topic}&where=self.team+==+"payments"`),
    signInAs(analyst, 'analyst', `/records?topic=${topic}`),
  ]);
  await analyst.getByText('You may not read records').waitFor();
  await cashier.getByText('15 found').waitFor();
  expect((await auditor.read('/reads')).reads).toContainEqual(
    expect.objectContaining({ by: 'cashier@example.com', topic }),
  );
});

test('a refused record is found, and has a story', async () => {
  const page = await openPage(browser, auditor.url);
  await signIn(page, FINANCE);
  await visit(page, `/records?topic=${strict}&where=self.id+==+123`);
  await row(page, 'Records', 'Refused').getByRole('link', { name: 'no offset' }).click();
  await page.getByText('The gateway refused it, so Kafka never stored it.').waitFor();
  expect(await page.getByRole('main').innerText()).toMatch(/Violations when written\s+cost/);
});

test('a record is found, traced to its group, and the reads are shown to admins alone', async () => {
  await waitFor('the verdict', async () => {
    const { result } = await read(FINANCE, 'records/trace', { topic, partition: 0, offset: 29 });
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
  await page.getByText(/^1 found/).waitFor();
  await page.getByRole('link', { name: 'Partition 0, offset 29' }).click();
  await page.getByText(`It reached ${topic}-warehouse.`).waitFor();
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
