/** Who can reach what, by where the built command listens. None of this needs Kafka. */
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { secretFile } from '../../e2e/console/gateway.ts';
import {
  Gatekeeper,
  gatekeeperRule,
  reservePorts,
  ROOT,
  scrape,
  scratchDirectory,
  spawnProxy,
  writeRules,
} from '../../e2e/src/index.ts';

const upstream = `127.0.0.1:${await reservePorts()}`;
const TOKEN = 'a-viewer-token';
const tokenFlag = `--viewer-token-file=${secretFile(TOKEN)}`;
const bearer = { authorization: `Bearer ${TOKEN}` };
const started: Gatekeeper[] = [];
afterEach(() => Promise.all(started.splice(0).map((process) => process.kill())));

async function start(host: string, ...flags: string[]) {
  const port = await reservePorts();
  const args = ['auditor', `--upstream=${upstream}`, `--listen=${host}:${port}`, ...flags];
  const process = new Gatekeeper(args);
  started.push(process);
  await process.waitForLog(/"msg":"ready"/);
  return `http://127.0.0.1:${port}`;
}

/** `fetch` cannot set the Host header. */
function statusOf(url: string, headers = {}): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    get(url, { headers }, (response) => resolve(response.resume().statusCode)).on('error', reject);
  });
}

const OIDC = [
  '--public-url=https://gatekeeper.example',
  `--oidc-issuer=http://${upstream}`,
  '--oidc-client-id=console',
];

test.each([
  ['0.0.0.0', [], /0.0.0.0 is not on loopback.*--admin-token-file.*--no-require-login/],
  ['127.0.0.1', [...OIDC, '--oidc-admin-group=ops'], /--oidc-viewer-group or --oidc-viewer-domain/],
  ['127.0.0.1', [...OIDC, '--oidc-viewer-domain=@example.com'], /after the @/],
  ['127.0.0.1', [...OIDC, '--owner-group=payments'], /an owner, "=" and a group/],
  ['127.0.0.1', ['--owner-group=payments=team'], /--owner-group needs --oidc-issuer/],
])(
  'a start that would admit too many, or cannot work, is refused (%#)',
  async (host, flags, error) => {
    await expect(start(host, ...flags)).rejects.toThrow(error);
    expect(await started[0].exited).toBe(2);
  },
);

test('off loopback, all but the probes needs a login, unless that is turned off', async () => {
  const [closed, open] = await Promise.all([
    start('0.0.0.0', tokenFlag),
    start('0.0.0.0', '--no-require-login'),
  ]);
  const host = 'auditor.gatekeeper.svc';
  for (const path of ['/api/v1/rules', '/api/v1/audit', '/metrics', '/status']) {
    expect(await statusOf(closed + path), path).toBe(401);
    expect(await statusOf(closed + path, { host, ...bearer }), path).toBe(200);
    expect(await statusOf(open + path, { host }), path).toBe(200);
  }
  for (const path of ['/healthz', '/readyz']) expect(await statusOf(closed + path)).toBe(200);
});

test('--admin-listen takes the metrics, the status and the probes off the public port', async () => {
  const admin = `127.0.0.1:${await reservePorts()}`;
  const url = await start('0.0.0.0', tokenFlag, `--admin-listen=${admin}`);
  for (const path of ['/metrics', '/status', '/healthz', '/readyz']) {
    expect(await statusOf(url + path, bearer), path).toBe(404);
    expect(await statusOf(`http://${admin}${path}`), path).toBe(200);
  }
  expect(await statusOf(`http://${admin}/api/v1/rules`, bearer)).toBe(404);
  await expect(start('127.0.0.1', `--admin-listen=${admin}`)).rejects.toThrow('see --admin-listen');
});

test("on loopback no login is needed, and another site's name gets no answer", async () => {
  const url = await start('127.0.0.1', '--public-url=https://gatekeeper.example');
  const proxy = await spawnProxy({ upstream, rules: [gatekeeperRule('r', { topics: ['t'] })] });
  started.push(proxy);
  await proxy.waitForLog(/"msg":"listening"/);
  for (const target of [
    url,
    `${url}/api/v1/rules`,
    `${url}/metrics`,
    `${proxy.adminUrl}/metrics`,
  ]) {
    for (const host of ['127.0.0.1:1', 'localhost:8080', '[::1]', 'LOCALHOST.'])
      expect(await statusOf(target, { host }), `${target} ${host}`).toBe(200);
    for (const host of ['other.example', 'localhost.other.example', '127.0.0.1.other.example:80'])
      expect(await statusOf(target, { host }), `${target} ${host}`).toBe(403);
  }
  expect(await statusOf(`${url}/api/v1/rules`, { host: 'gatekeeper.example' })).toBe(200);
});

test("--gateway applies one gateway's rules, also after a reload", async () => {
  const path = scratchDirectory('rules');
  const rule = (name: string, gateway: string) => gatekeeperRule(name, { topics: ['t'], gateway });
  writeRules(path, [rule('a', 'staging'), rule('b', 'production')]);
  await expect(start('127.0.0.1', `--rules=${path}`)).rejects.toThrow('--gateway');
  const url = await start('127.0.0.1', `--rules=${path}`, '--gateway=staging');
  const status = async () => (await fetch(`${url}/status`)).json();
  expect(await status()).toMatchObject({ resources: [{ name: 'a' }] });
  writeRules(path, [rule('c', 'staging'), rule('b', 'production')]);
  await expect.poll(status).toMatchObject({ resources: [{ name: 'c' }] });
});

test('a reload that cannot read a rendered resource counts as failed', async () => {
  const fixture = join(ROOT, 'e2e/compatibility/fixtures/v1/rendered/shard-00.json');
  const good = readFileSync(fixture, 'utf8');
  const file = join(scratchDirectory('rules'), 'shard-00.json');
  writeFileSync(file, good);
  const url = await start('127.0.0.1', `--rules=${file}`);
  const rules = async () => (await fetch(`${url}/api/v1/rules`)).json();
  const healthy = async () =>
    (await scrape(url)).sum('kafka_gatekeeper_rules_last_reload_successful');

  writeFileSync(file, good.replace('"tombstones"', '"fromTheFuture":1,"tombstones"'));
  await expect.poll(rules).toMatchObject({
    reloadError: expect.stringContaining('finops/billing'),
    rules: [{ name: 'finops/billing' }],
  });
  expect(await healthy()).toBe(0);
  writeFileSync(file, good);
  await expect.poll(healthy).toBe(1);
  expect(await rules()).not.toHaveProperty('reloadError');
});
