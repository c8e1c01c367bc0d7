import { afterAll, afterEach, expect, test } from 'vitest';
import type { ShownViolations } from '../../console/server/quality/sample-schemas.ts';
import { costRule } from '../kafka/billing.ts';
import { freshTopic, reservePorts, sharedBootstrap, waitFor, writeRules } from '../src/index.ts';
import { launchBrowser, openPage, row, signIn, visit } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, sendValues, VIEWER_TOKEN, type Console } from './gateway.ts';
import { signInAs, startProvider } from './provider.ts';

const upstream = sharedBootstrap();
const browser = await launchBrowser();
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => browser.close());

const recordOf = (team: string) =>
  JSON.stringify({ note: `東京 secret of ${team}`, team, cost: -1 });

async function publish(stack: ConsoleStack, topic: string, teams: string[]): Promise<void> {
  const proxy = await stack.proxy({ args: ['--publish-quality'] });
  await sendValues(proxy.bootstrap, topic, teams.map(recordOf));
  await proxy.stop();
}

function samples(auditor: Console, token: string | null = ADMIN_TOKEN) {
  return waitFor('the samples', async () => {
    const { body } = await auditor.call<ShownViolations>(
      'GET',
      '/quality/violations',
      undefined,
      token,
    );
    return body.records.length > 0 && body.records;
  });
}

test('a sample shows only as far as a rule in force allows', async () => {
  const topic = await freshTopic(upstream, 'sampled');
  const sampled = (maxBytes: number) => costRule('costs', [topic], { samples: { maxBytes } });
  await using stack = new ConsoleStack(upstream, [sampled(200)]);
  const auditor = await stack.console();
  await publish(stack, topic, ['payments']);
  const shownUnder = async (...rules: object[]) => {
    const { revision } = await auditor.read('/rules');
    writeRules(stack.rulesPath, rules);
    await waitFor('the reload', async () => (await auditor.read('/rules')).revision !== revision);
    // With no login, as on a laptop and in the demo.
    return (await samples(auditor, null))[0]!.contents;
  };

  expect(await shownUnder(sampled(100))).toMatchObject({ text: recordOf('payments'), cut: false });
  const headers = { 'x-forwarded-for': '192.0.2.1' };
  const forwarded = await fetch(`${auditor.url}/api/v1/quality/violations`, { headers });
  expect
    .soft(await forwarded.json())
    .toMatchObject({ records: [{ hidden: { reason: 'not-in-team' } }] });
  expect
    .soft(await shownUnder(sampled(16)), 'lowered')
    .toMatchObject({ text: '{"note":"東京 ', cut: true });
  expect.soft(await shownUnder(costRule('costs', [topic])), 'without samples').toBeUndefined();
  expect.soft(await shownUnder(costRule('renamed', [topic])), 'renamed').toBeUndefined();
  expect
    .soft(await shownUnder(costRule('costs', ['other'], { samples: {} })), 'moved')
    .toBeUndefined();
  expect(await shownUnder({ Topics: [] }), 'deleted').toBeUndefined();

  const page = await openPage(browser, auditor.url);
  await visit(page, '/owners/payments');
  expect(await row(page, 'Recent violations', topic).innerText()).toContain(
    'No rule in force allows a sample of this record.',
  );
});

test('behind a login or a public address, only an admin token sees contents', async () => {
  const topic = await freshTopic(upstream, 'tokens');
  await using stack = new ConsoleStack(upstream, [costRule('costs', [topic], { samples: {} })]);
  const [closed, published] = await Promise.all([
    stack.console([...stack.tokenFlags, '--require-login']),
    stack.console([...stack.tokenFlags, '--public-url=https://gatekeeper.example']),
    publish(stack, topic, ['payments']),
  ]);
  expect(await samples(closed)).toMatchObject([{ contents: { text: recordOf('payments') } }]);
  expect(JSON.stringify(await samples(closed, VIEWER_TOKEN))).not.toContain('secret');
  expect(JSON.stringify(await samples(published, null))).not.toContain('secret');

  const { paths } = await closed.read<{ paths: object }>('/openapi.json');
  const readable = Object.entries(paths).filter(([path, { get }]) => get && !path.includes('{'));
  for (const path of [...readable.map(([each]) => each), '/metrics', '/status']) {
    const headers = { authorization: `Bearer ${VIEWER_TOKEN}` };
    expect(await (await fetch(closed.url + path, { headers })).text(), path).not.toContain(
      'secret of',
    );
  }
  expect(closed.process.lines.join()).not.toContain('secret of');

  const page = await openPage(browser, closed.url);
  await signIn(page, VIEWER_TOKEN);
  await visit(page, '/owners/payments');
  expect(await row(page, 'Recent violations', topic).innerText()).toMatch(
    /cost >= 0 is false\s+Only admins see its contents/,
  );
});

test("with OIDC, contents are for admins and the owner's team", async () => {
  const topic = await freshTopic(upstream, 'teams');
  await using stack = new ConsoleStack(upstream, [
    costRule('costs', [topic], { samples: {} }),
    // Every record violates this one too. It allows no samples, so its owner sees none.
    costRule('onlooker', [topic], { owner: { default: 'staff' } }),
  ]);
  const port = await reservePorts();
  using provider = await startProvider(`http://127.0.0.1:${port}`);
  const flags = ['--oidc-viewer-domain=Example.com', '--owner-group=search=cn=finders,ou=teams'];
  const [auditor] = await Promise.all([
    stack.console([...stack.tokenFlags, ...provider.flags, ...flags], port),
    publish(stack, topic, ['payments', 'search']),
  ]);
  await samples(auditor);
  const seenBy = async (account: string) => {
    const page = await openPage(browser, auditor.url);
    await signInAs(page, account, '/quality?tab=records');
    const table = page.getByRole('table', { name: 'Recent violations' });
    const text = await table.innerText();
    return { text, teams: (text.match(/(?<=secret of )\w+/g) ?? []).toSorted() };
  };

  expect((await seenBy('admin')).teams).toEqual(['payments', 'search']);
  expect((await seenBy('cashier')).teams).toEqual(['payments']);
  expect((await seenBy('finder')).teams).toEqual(['search']);
  const analyst = await seenBy('analyst');
  expect(analyst.teams).toEqual([]);
  expect(analyst.text).toContain(
    "Only admins and the owner's team (group payments) see its contents.",
  );

  const stranger = await openPage(browser, auditor.url);
  await signInAs(stranger, 'unverified', '/');
  await stranger.getByText('has no address that the provider has verified').waitFor();
});
