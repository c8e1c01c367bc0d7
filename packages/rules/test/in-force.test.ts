import { describe, expect, test } from 'vitest';
import { loadRules, parseRules } from '../src/index.ts';
import { directoryOf, resource, shard } from './rules.ts';

const list = (...items) => JSON.stringify({ kind: 'List', items });
const names = ({ rules }) => rules.map(({ metadata }) => metadata.name).join();
const load = (files, options) => loadRules(directoryOf(files), options);

describe('gateways', () => {
  const ours = resource({}, 'ours');
  const staging = resource({ gateway: 'staging', action: 'Reject' }, 'strict');

  test('only the resources of the chosen gateway are in force', async () => {
    const policy = { ...resource({ gateway: 'staging' }), kind: 'AuditPolicy' };
    const files = { 'r.json': list(ours, staging, policy) };
    const [a, b] = await Promise.all(
      ['default', 'staging'].map((gateway) => load(files, { gateway })),
    );
    expect([names(a), a.forTopic('t').strictestAction, a.policies]).toEqual([
      'ours',
      'Observe',
      [],
    ]);
    expect([names(b), b.policies.length]).toEqual(['strict', 1]);
  });

  test('two gateways may each have a rule of one name', async () => {
    const files = { 'r.json': list(resource({}, 'strict'), staging) };
    expect((await load(files, { gateway: 'staging' })).rules).toHaveLength(1);
  });

  test.each([list, shard])('files for several gateways need a choice (%#)', async (wrap) => {
    await expect(load({ 'r.json': wrap(ours, staging) })).rejects.toThrow(
      'spec.gateway: the files name several gateways (default, staging). Choose one with --gateway',
    );
  });

  test("another gateway's rule comes into force only when that gateway is chosen", async () => {
    await expect(load({ 'r.json': list(staging) })).rejects.toThrow('pass --gateway staging');
    expect(names(parseRules(list(staging), 'tried.json'))).toBe('strict');
  });

  test("the operator's shards need no choice", async () => {
    expect(names(await load({ 's.json': shard(staging) }))).toBe('strict');
  });

  test('a choice that matches nothing is an error, unless no rules are meant', async () => {
    const files = { 'r.json': list(staging) };
    await expect(load(files, { gateway: 'stagign' })).rejects.toThrow('Did you mean "staging"?');
    const none = await load({ ...files, 'none.json': '{"Topics": []}' }, { gateway: 'default' });
    expect(none.rules).toEqual([]);
  });
});

describe('a rendered resource that cannot be read', () => {
  const good = resource({ action: 'Quarantine' }, 'b', { generation: 1 });
  const [a, c] = [resource({}, 'a'), resource({}, 'c')];
  const newerShard = (body) =>
    JSON.stringify({ ...JSON.parse(shard()), formatVersion: 2, ...body });

  test.each([
    ['field', { fromTheFuture: true }, 'fromTheFuture'],
    ['enum value', { action: 'Repair' }, 'Repair'],
    ['function', { checks: [{ name: 'c', rule: 'future(1)' }] }, 'unknown function future'],
  ])('keeps its last good version, for an unknown %s', async (_, spec, cause) => {
    let previous = await load({ 's.json': shard(good) });
    for (const generation of [2, 3]) {
      const newer = resource(spec, 'b', { generation });
      previous = await load({ 's.json': shard(c, newer, a) }, { previous });
      expect(names(previous)).toBe('a,b,c');
      expect(previous.rules[1].metadata.generation).toBe(1);
      expect(previous.forTopic('t').strictestAction).toBe('Quarantine');
      expect(previous.skipped).toEqual([expect.stringContaining(cause)]);
      expect(previous.skipped[0]).toContain('GatekeeperRule b stays at its last good version');
    }
    const deleted = await load({ 's.json': shard(a) }, { previous });
    expect([names(deleted), deleted.skipped]).toEqual(['a', []]);
  });

  test('may be an audit policy', async () => {
    const policy = (spec) => shard({ ...resource(spec), kind: 'AuditPolicy' });
    const previous = await load({ 's.json': policy({}) });
    const next = await load({ 's.json': policy({ fromTheFuture: true }) }, { previous });
    expect([next.policies, next.skipped.length]).toEqual([previous.policies, 1]);
  });

  test.each([
    ['names its resources', { resources: [good] }, 'b,c'],
    ['is laid out in another way', { resources: 'packed' }, 'a,b,c'],
  ])('may be in a shard of a newer format that %s', async (_, body, expected) => {
    const previous = await load({ '0.json': shard(a), '1.json': shard(good) });
    const next = await load({ '0.json': shard(c), '1.json': newerShard(body) }, { previous });
    expect(names(next)).toBe(expected);
    expect(next.skipped).toEqual([expect.stringContaining('1.json: formatVersion: is 2')]);
  });

  test("may be the gateway's addresses", async () => {
    const gateway = { kind: 'RenderedGateway', brokerIds: [7] };
    const files = (formatVersion) => ({
      's.json': shard(),
      'g.json': newerShard({ ...gateway, formatVersion }),
    });
    const next = await load(files(2), { previous: await load(files(1)) });
    expect([next.gateway.brokerIds, next.skipped.length]).toEqual([[7], 1]);
  });
});
