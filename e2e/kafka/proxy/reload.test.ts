import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ErrorCode, Metadata } from '@kafka-gatekeeper/wire';
import {
  freshTopic,
  gatekeeperRule,
  scratchDirectory,
  sharedBootstrap,
  spawnProxy,
  startProxy,
  writeRules,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { servedValues } from '../replay/setup.ts';
import { batchOf, RawClient } from './raw-client.ts';
import { results, scene } from './setup.ts';

const rendered = (kind, fields) => ({
  apiVersion: 'kafka-gatekeeper.io/v1alpha1',
  kind,
  formatVersion: 1,
  ...fields,
});

test('each swap of the ..data symlink applies on an open connection', async () => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'swap', { replicas: [[2]] });
  const volume = scratchDirectory('volume');
  const publish = (version) => {
    mkdirSync(join(volume, `..v${version}`));
    const checks = [{ name: `version-${version}`, rule: 'false' }];
    writeRules(join(volume, `..v${version}`), [
      gatekeeperRule('swap', { topics: [topic], checks }),
    ]);
    symlinkSync(`..v${version}`, join(volume, '..data_tmp'));
    renameSync(join(volume, '..data_tmp'), join(volume, '..data'));
    rmSync(join(volume, `..v${version - 1}`), { recursive: true, force: true });
  };
  publish(0);
  symlinkSync('..data/rules.yaml', join(volume, 'rules.yaml'));
  const proxy = await startProxy({ upstream, rulesPath: volume });
  onTestFinished(() => proxy.kill());
  using client = await RawClient.connect(proxy.brokerPort(2));

  for (const version of [1, 2, 3]) {
    const before = (await proxy.status()).revision;
    publish(version);
    await expect.poll(async () => (await proxy.status()).revision).not.toBe(before);
    await client.produce(topic, batchOf([good(version)]));
  }
  expect((await proxy.metrics()).sumBy('check', 'violations_total')).toEqual({
    'version-1': 1,
    'version-2': 1,
    'version-3': 1,
  });
});

test('a removed, emptied or corrupted file leaves the last good rules, until a good write', async () => {
  const { topic, proxy, client } = await scene();
  const file = join(proxy.rulesPath, 'rules.yaml');
  const healthy = async () => (await proxy.metrics()).sum('rules_last_reload_successful');
  const faults = [
    () => rmSync(file),
    () => writeFileSync(file, ''),
    () => writeRules(proxy.rulesPath, 'spec: ['),
  ];
  for (const [index, fault] of faults.entries()) {
    const before = (await proxy.status()).reloadError;
    fault();
    await expect.poll(async () => (await proxy.status()).reloadError).not.toBe(before);
    expect(await healthy()).toBe(0);
    await client.produce(topic, batchOf([bad(index)]));
    expect(await results(proxy)).toEqual({ invalid: index + 1 });
  }
  await proxy.waitForLog(/rules\.yaml:1.*reload failed/);

  writeRules(proxy.rulesPath, [costRule('cost', [topic])]);
  await expect.poll(healthy).toBe(1);

  await proxy.setRules('{"Topics": []}');
  await client.produce(topic, batchOf([bad('unchecked')]));
  expect(await results(proxy)).toEqual({ invalid: 3 });
});

test('a rule with a field of a newer version stays at its last good one, and the reload fails', async () => {
  const { topic, proxy, client } = await scene();
  const shard = (spec) => [
    rendered('RenderedShard', {
      resources: [costRule('cost', [topic], { action: 'Quarantine', ...spec })],
    }),
  ];
  await proxy.setRules(shard());
  await client.produce(topic, batchOf([good(1), bad(2)]));

  writeRules(proxy.rulesPath, shard({ fromTheFuture: true }));
  await expect
    .poll(async () => (await proxy.metrics()).sum('rules_last_reload_successful'))
    .toBe(0);
  expect((await proxy.status()).reloadError).toMatch(/test\/cost.*fromTheFuture/);
  await client.produce(topic, batchOf([bad(3), good(4)]));
  expect(await servedValues(client, topic)).toEqual([good(1), good(4)]);

  writeRules(proxy.rulesPath, shard());
  await expect
    .poll(async () => (await proxy.metrics()).sum('rules_last_reload_successful'))
    .toBe(1);
});

test("a rule for another gateway is in force only with that gateway's name", async () => {
  const { topic, proxy, client } = await scene({
    spec: { action: 'Reject', gateway: 'staging' },
    args: ['--gateway', 'staging'],
  });
  expect((await client.produce(topic, batchOf([bad(1)]))).errorCode).toBe(ErrorCode.INVALID_RECORD);
  const unnamed = await spawnProxy({ upstream: sharedBootstrap(), rulesPath: proxy.rulesPath });
  onTestFinished(() => unnamed.kill());
  await unnamed.waitForLine(/--gateway staging/);
});

test('broker ports and the advertised host reload, and a port never changes its broker', async () => {
  const withPorts = (brokerIds, advertisedPorts) => [
    rendered('RenderedShard', { resources: [] }),
    rendered('RenderedGateway', { advertise: 'gateway.example', brokerIds, advertisedPorts }),
  ];
  const proxy = await startProxy({ upstream: sharedBootstrap(), rules: withPorts([3, 1], 2) });
  onTestFinished(() => proxy.kill());
  using client = await RawClient.connect(proxy.port);
  const addresses = async () => {
    const { brokers } = await client.call(Metadata, 12, { topics: [] });
    return Object.fromEntries(
      brokers.map(({ nodeId, host, port }) => [nodeId, `${host}:+${port - proxy.port}`]),
    );
  };
  const two = { 3: 'gateway.example:+1', 1: 'gateway.example:+2' };

  await proxy.setRules(withPorts([3, 1, 2], 2));
  expect(await addresses()).toEqual(two);
  using early = await RawClient.connect(proxy.port + 3);
  expect((await early.call(Metadata, 12, { topics: [] })).brokers).toHaveLength(2);

  await proxy.setRules(withPorts([3, 1, 2], 3));
  writeRules(proxy.rulesPath, withPorts([1, 2, 3], 3));
  await proxy.waitForLog(/broker ids may only be added at the end/);
  expect(await addresses()).toEqual({ ...two, 2: 'gateway.example:+3' });
});
