import { MemoryBudget, TopicMonitors } from '@kafka-gatekeeper/monitors';
import { parseRules } from '@kafka-gatekeeper/rules';
import { OutsideSchema, parseSchema, Unchecked } from '@kafka-gatekeeper/serde';
import { buildBatch, splitBatches } from '@kafka-gatekeeper/wire';
import { afterEach, expect, test, vi } from 'vitest';
import { RecordFeeder } from '../../src/monitors/reading/record-feeder.ts';
import { RegistryNeed } from '../../src/monitors/reading/registry-need.ts';
import { SchemaNotAtHand } from '../../src/monitors/reading/schema-waits.ts';
import { rulesForMonitors } from '../../src/monitors/reading/topic-reader.ts';
import { RULES } from './series.ts';

test("an owner's name is cut as in the proxy's labels", async () => {
  const monitors = new TopicMonitors({
    topic: 'costs',
    rules: rulesForMonitors(RULES, 'costs'),
    budget: new MemoryBudget(2 ** 20),
    secret: '',
    from: { time: 0, offsets: [0] },
  });
  monitors.mark({ time: 1000, offsets: [1] });
  const team = 'a'.repeat(127) + '😀'.repeat(100_000);
  const value = Buffer.from(JSON.stringify({ team, cost: 1 }));
  const [batch] = splitBatches(buildBatch([{ value }])).batches;

  await new RecordFeeder({} as any, monitors, RULES, new RegistryNeed()).add(
    { topic: 'costs' } as any,
    0,
    batch!,
  );
  const owners = monitors.view(0).flatMap(({ owner }) => owner ?? []);
  expect(owners).toEqual([`${'a'.repeat(127)}\uFFFD`]);
});

afterEach(() => vi.useRealTimers());

const AVRO = parseSchema({
  format: 'Avro',
  text: '{"type":"record","name":"C","fields":[{"name":"team","type":"string"}]}',
});
const json = { value: Buffer.from('{"team":"web"}') };

function avro(id) {
  const value = Buffer.from('\0....\x06app');
  value.writeInt32BE(id, 1);
  return { value };
}

/** It has the schemas 1 to 100, and answers as many questions as it has `allowance` for. */
function slowRegistry(allowance) {
  const answers = new Map();
  const registry = {
    allowance,
    status: { isReachable: true },
    prepare(queries) {
      const ids = [...queries].map(({ id }) => id).filter((id) => !answers.has(id));
      return async () => {
        for (const id of ids.slice(0, registry.allowance)) {
          registry.allowance--;
          answers.set(id, id <= 100 ? AVRO : new OutsideSchema(`no schema ${id}`));
        }
      };
    },
    schema: (id) => answers.get(id) ?? new Unchecked('not now'),
  };
  return registry;
}

/** A topic whose one monitor only notes the owners that it is fed. */
function feeding(registry, monitor = { per: 'owner' }, owner: object = { key: 'team' }) {
  const rule = {
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'GatekeeperRule',
    metadata: { name: 'costs' },
    spec: {
      topics: ['costs'],
      owner,
      monitors: [{ name: 'alive', freshness: { within: '1m' }, ...monitor }],
    },
  };
  const rules = parseRules(JSON.stringify(rule), 'rule.json', { decoding: { registry } });
  const monitors = new TopicMonitors({
    topic: 'costs',
    rules: rulesForMonitors(rules, 'costs'),
    budget: new MemoryBudget(2 ** 20),
    secret: '',
    from: { time: 0, offsets: [0] },
  });
  monitors.mark({ time: 1000, offsets: [1e6] });
  const owners: string[] = [];
  monitors.feeds[0]!.add = (_partition, _offset, _time, { owner }) => owners.push(owner);
  const feeder = new RecordFeeder(
    { log: { write() {} }, registry } as any,
    monitors,
    rules,
    new RegistryNeed(),
  );
  let end = 0;
  async function add(records) {
    const bytes = buildBatch(records);
    bytes.writeBigInt64BE(BigInt(end));
    await feeder.add({ topic: 'costs' } as any, 0, splitBatches(bytes).batches[0]!);
    end += records.length;
    monitors.readTo(0, end);
  }
  return { add, owners, feeder, outages: () => monitors.save().outages };
}

const ids = (from, count) => Array.from({ length: count }, (_, n) => avro(from + n));

test('reading stops before a record whose schema is not at hand, and goes on from there', async () => {
  const registry = slowRegistry(20);
  const { add, owners, outages } = feeding(registry);
  await expect(add(ids(1, 50))).rejects.toThrow(SchemaNotAtHand);
  expect(owners).toHaveLength(20);
  registry.allowance = 30;
  await add(ids(1, 50));
  expect([owners, outages()]).toEqual([Array(50).fill('app'), []]);
});

test('a batch of made-up ids is left unjudged, and the next batch still waits for its schema', async () => {
  const { add, owners, outages } = feeding(slowRegistry(10));
  await add([avro(1), ...ids(1000, 5000), avro(1)]);
  expect(owners.filter((owner) => owner === 'app')).toHaveLength(2);
  expect(outages()).toEqual([[0, 1000]]);
  await expect(add([avro(2)])).rejects.toThrow(SchemaNotAtHand);
});

test('made-up ids that come one to a batch do not stall the topic either', async () => {
  const { add, owners } = feeding(slowRegistry(10));
  for (const record of [avro(1), ...ids(1000, 100), avro(1)]) await add([record]);
  expect([owners[0], owners.at(-1)]).toEqual(['app', 'app']);
});

test('one schema that a working registry never gives is waited for five minutes', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  const registry = slowRegistry(1);
  const { add, owners, feeder, outages } = feeding(registry);
  const records = [avro(1), avro(2), avro(1), avro(2), avro(1)];
  const stillWaitsAfter = async (ms) => {
    vi.advanceTimersByTime(ms);
    await expect(add(records)).rejects.toThrow(SchemaNotAtHand);
  };
  registry.status.isReachable = false;
  await stillWaitsAfter(0);
  await stillWaitsAfter(3_600_000);
  registry.status.isReachable = true;
  await stillWaitsAfter(0);
  await stillWaitsAfter(299_000);

  vi.advanceTimersByTime(1000);
  await add(records);
  expect([owners.length, outages()]).toEqual([3, [[0, 1000]]]);
  expect(feeder.trouble).toMatch(/skipped.*not now/);
  vi.advanceTimersByTime(60_000);
  expect(feeder.trouble).toBeUndefined();
});

test('monitors that need no field wait for no schema', async () => {
  const headers = [{ key: 'team', value: Buffer.from('ads') }];
  const count = feeding(slowRegistry(0), {} as any);
  const byHeader = feeding(slowRegistry(0), { per: 'owner' }, { header: 'team' });
  for (const { add } of [count, byHeader]) await add([{ ...avro(1), headers }]);
  expect([count.owners.length, byHeader.owners]).toEqual([1, ['ads']]);
});

test('with no registry, Avro is given to no owner, and its time is not judged', async () => {
  const { add, owners, feeder, outages } = feeding(undefined);
  await add([avro(1), { value: null }, avro(1)]);
  expect([owners, outages().length]).toEqual([[], 1]);
  expect(feeder.trouble).toContain('--schema-registry');
});

test('with no registry, stray records on a JSON topic and a plain count change nothing', async () => {
  const stray = feeding(undefined);
  await stray.add([json, ...ids(1, 51)]);
  const count = feeding(undefined, {} as any);
  await count.add(ids(1, 52));
  for (const { feeder, owners, outages } of [stray, count])
    expect([feeder.trouble, owners.length, outages()]).toEqual([undefined, 52, []]);
});

test('with no registry, the first JSON record ends the doubt that a stray one raised', async () => {
  const { add, owners, feeder } = feeding(undefined);
  await add([avro(1), json]);
  expect([feeder.trouble, owners]).toEqual([undefined, ['web']]);
});
