import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import {
  freshTopic,
  gatekeeperRule,
  scratchDirectory,
  sharedBootstrap,
  startProxy,
  storedRecords,
} from '../../src/index.ts';
import { batchOf, RawClient } from './raw-client.ts';

test('a file of 100,000 entries reloads on an open connection, and outlasts a bad write', async () => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'lists', { replicas: [[2]] });
  const file = join(scratchDirectory('lists'), 'accounts.csv');
  const rows = Array.from({ length: 100_000 }, (_, id) => `Team ${id};${id}\r\n`);
  const save = (...more) => writeFileSync(file, ['name;id\r\n', ...rows, ...more].join(''));
  save();
  const rule = gatekeeperRule('accounts', {
    topics: [topic],
    action: 'Reject',
    lists: { accounts: { file, column: 'id' } },
    fields: [{ name: 'account', type: 'int', rule: 'account in lists.accounts' }],
  });
  const proxy = await startProxy({ upstream, rules: [rule] });
  onTestFinished(() => proxy.kill());
  using client = await RawClient.connect(proxy.brokerPort(2));
  const send = async (account) =>
    (await client.produce(topic, batchOf([JSON.stringify({ account })]))).errorCode;
  const healthy = async () => (await proxy.metrics()).sum('rules_last_reload_successful');
  expect([await send(99_999), await send(100_000)]).toEqual([0, ErrorCode.INVALID_RECORD]);

  const { revision } = await proxy.status();
  save('New team;100000\r\n');
  await expect.poll(async () => (await proxy.status()).revision).not.toBe(revision);
  expect(await send(100_000)).toBe(0);

  writeFileSync(file, '');
  await expect.poll(healthy).toBe(0);
  expect((await proxy.status()).reloadError).toMatch(
    /lists\.accounts: .*accounts\.csv: has no entries/,
  );
  expect([await send(7), await send(100_001)]).toEqual([0, ErrorCode.INVALID_RECORD]);

  save('New team;100000\r\n');
  await expect.poll(healthy).toBe(1);
  const stored = await storedRecords(upstream, topic);
  expect(stored.map(({ value }) => JSON.parse(value).account)).toEqual([99_999, 100_000, 7]);
});
