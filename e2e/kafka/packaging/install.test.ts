/** Builds in a copy of the checkout, since packing rebuilds the dist/ that other tests run. */
import { cpSync, existsSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  Child,
  freshTopic,
  openProducer,
  reservePorts,
  ROOT,
  run,
  scrape,
  scratchDirectory,
  sharedBootstrap,
  toolsDirectory,
  writeRules,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';

const TIMEOUT_MS = 600_000;
const repository = scratchDirectory('repository');

// The checkout's own tools must not stand in for any that the package fails to bring.
const env = {
  PATH: process.env
    .PATH!.split(':')
    .filter((path) => !path.includes('node_modules'))
    .join(':'),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};

beforeAll(async () => {
  const listing = ['ls-files', '--cached', '--others', '--exclude-standard'];
  const files = (await run('git', listing, { cwd: ROOT })).stdout.trimEnd().split('\n');
  for (const file of files.filter((name) => existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(repository, file), { verbatimSymlinks: true });
  }
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  for (const args of [
    ['init'],
    ['add', '.'],
    [...author, 'commit', '--no-gpg-sign', '-m', 'Copy'],
  ]) {
    await run('git', args, { cwd: repository });
  }
});

async function install(source) {
  const prefix = scratchDirectory('install');
  await run('npm', ['install', '--global', '--prefix', prefix, source], { cwd: prefix, env });
  return join(prefix, 'bin/kafka-gatekeeper');
}

async function expectToWork(command) {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'installed');
  const cwd = scratchDirectory('rules');
  writeRules(cwd, [costRule('costs', [topic])]);

  writeFileSync(join(cwd, 'costs.jsonl'), `${good(1)}\n${bad(2)}\n`);
  const check = ['check', '--rules', 'rules.yaml', '--output', 'json', 'costs.jsonl'];
  const { code, stdout } = await run(command, check, { cwd, env, mayFail: true });
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { line: 2, owner: 'payments' }]);

  const port = await reservePorts(18);
  const [admin, bootstrap] = [`127.0.0.1:${port}`, `127.0.0.1:${port + 1}`];
  const flags = ['--upstream', upstream, '--listen', bootstrap, '--admin-listen', admin];
  const proxy = new Child(command, ['proxy', '--rules', 'rules.yaml', ...flags], { cwd, env });
  onTestFinished(() => void proxy.kill());
  await proxy.waitForLine(/"msg":"ready"/);
  for (const codec of ['snappy', 'lz4', 'zstd'] as const) {
    await using producer = await openProducer('franz-go', { bootstrap, codec });
    await producer.deliver(topic, [good(1), bad(2)]);
  }
  const metrics = await scrape(`http://${admin}`);
  expect(metrics.sumBy('result', 'records_total')).toEqual({ valid: 3, invalid: 3 });
}

test('installed from a git URL, check and proxy run', { timeout: TIMEOUT_MS }, async () => {
  await expectToWork(await install(`git+file://${repository}`));
});

test('installed from a packed tarball, check and proxy run', { timeout: TIMEOUT_MS }, async () => {
  symlinkSync(toolsDirectory(), join(repository, '.tools'));
  const destination = scratchDirectory('tarball');
  const pack = ['pack', '--silent', '--pack-destination', destination];
  const tarball = (await run('npm', pack, { cwd: repository, env })).stdout.trim();
  rmSync(repository, { recursive: true });

  await expectToWork(await install(join(destination, tarball)));
});
