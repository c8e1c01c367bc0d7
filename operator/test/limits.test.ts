import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { planRules } from '../src/plan/rule-plan.ts';
import { resourceBytes } from '../src/plan/shard-set.ts';
import { readJson } from '../src/read-json.ts';
import { renderConfigMaps } from '../src/render/config-maps.ts';
import { bulky, configWith, submit } from './samples.ts';

function planOfSize(bytes: number, namespaceQuotaKiB: number) {
  const { checks } = bulky(Math.floor(bytes / 4096) * 4 - 4);
  const padded = (length: number) => {
    const pads = ['a', 'b', 'c'].map((name, index) => ({
      name,
      rule: 'true'.padEnd(4 + Math.floor((length + index) / 3)),
    }));
    return submit('team/r', { checks: [...checks, ...pads] });
  };
  const validation = padded(bytes - resourceBytes(padded(0).resource));
  expect(resourceBytes(validation.resource)).toBe(bytes);
  const policy = {
    ...configWith({ tenancy: { observe: 'Anyone', namespaceQuotaKiB } }).values.tenancy,
    gatewayNamespace: 'home',
  };
  return planRules({ validations: [validation], previous: [], policy, isLoaded: () => true });
}

test.each([
  ['a resource', 511, 4096, 'the limit is 511 KiB'],
  ['a namespace', 12, 12, 'would pass the 12 KiB'],
])('%s may take its %i KiB to the byte, and no more', (_, kib, quota, message) => {
  const fitting = planOfSize(kib * 1024, quota);
  expect([...fitting.outcomes.values()]).toMatchObject([{ refusal: undefined }]);
  const addressing = { advertise: 'h', brokerIds: [0], advertisedPorts: 1 };
  const at = { namespace: 'home', prefix: 'gk' };
  const [first] = renderConfigMaps(configWith(), at, fitting.shards, addressing);
  expect(Object.values(first!.object.data!)[0]!.length).toBeLessThanOrEqual(512 * 1024);

  expect([...planOfSize(kib * 1024 + 1, quota).outcomes.values()]).toMatchObject([
    { refusal: { reason: 'OverQuota', message: expect.stringContaining(message) } },
  ]);
});

test("a pod's answer may have 8 MiB, and no more", async () => {
  const read = (bytes: number) => readJson(Readable.from([Buffer.from('1'.padEnd(bytes))]) as any);
  expect(await read(8 << 20)).toBe(1);
  await expect(read((8 << 20) + 1)).rejects.toThrow('larger than 8388608 bytes');
});
