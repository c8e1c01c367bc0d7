/** Sets the scene that each page assumes, runs its commands, and checks what they print. */
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  codeBlocks,
  commandsOf,
  createTopics,
  openProducer,
  PAGES,
  sharedRegistry,
  uniqueName,
  withAdmin,
  withSchemaId,
  writeRules,
} from '../../src/index.ts';
import { quickPolicy } from '../audit/stack.ts';
import { consume, produce } from '../audit/traffic.ts';
import { Reader, RUNNABLE } from './reader.ts';

// The tutorial has a test of its own.
const PAGES_WITH_COMMANDS = PAGES.filter(
  (page) => page !== 'docs/tutorial.md' && commandsOf(page, RUNNABLE).length > 0,
);

const prints = (text, code = 0) => ({ code, stdout: expect.stringMatching(text) });

/** Order 123 is the only bad one. */
const ORDERS = Array.from({ length: 200 }, (_, id) => {
  return JSON.stringify({ id, team: `team-${id % 3}`, cost: id === 123 ? 'free' : id / 4 });
});

async function fill(reader, name, values) {
  await createTopics(reader.upstream, [reader.topic(name)]);
  await produce(reader.upstream, reader.topic(name), values);
}

/** Sends records through a proxy that has the rule. Resolves to a function that changes the rule. */
async function quarantine(reader, rules, records) {
  const topics = ['billing.costs', 'billing.invalid'].map((name) => reader.topic(name));
  await createTopics(reader.upstream, topics);
  writeRules(reader.stack.rulesPath, rules);
  const proxy = await reader.stack.proxy();
  await produce(
    proxy.bootstrap,
    topics[0],
    records.map((record) => JSON.stringify(record)),
  );
  return async (from, to) => {
    await proxy.setRules(rules.replace(from, to));
    reader.write('rules.yaml', rules.replace(from, to));
  };
}

/** Starts a proxy and an auditor, with a policy on the topic. */
async function audit(reader, name, consumerGroups) {
  const topic = reader.topic(name);
  await createTopics(reader.upstream, [topic]);
  writeRules(reader.stack.rulesPath, [quickPolicy('billing', { topics: [topic], consumerGroups })]);
  const [{ bootstrap }, auditor] = await Promise.all([
    reader.stack.proxy(),
    reader.stack.auditor(),
  ]);
  reader.auditorUrl = auditor.url;
  // A required group must read only what is produced after the auditor first looks at the topic.
  await expect.poll(() => auditor.partitions(topic)).toHaveLength(1);
  return { topic, bootstrap, auditor };
}

async function suggestThenCheck(reader, suggest, check) {
  await fill(reader, 'orders', ORDERS);
  expect(await suggest()).toMatchObject({ code: 0, stderr: expect.stringContaining('offset 123') });
  expect(await check()).toMatchObject(prints('1 invalid', 1));
}

async function registerAvro(subject, fields) {
  const schema = { type: 'record', name: 'Row', fields };
  return (await sharedRegistry()).register(subject, { type: 'AVRO', schema });
}

const EXPECTED = {
  async 'README.md'(reader, [suggest, checkTopic, checkFile]) {
    await suggestThenCheck(reader, suggest, checkTopic);
    expect(await checkFile()).toMatchObject(prints('2 invalid', 1));
    await using producer = await openProducer('kafkajs', { bootstrap: reader.bootstrap });
    await producer.deliver(uniqueName('readme'), ['{}']);
  },

  async 'docs/how-to/audit.md'(reader, [rewind, acknowledge]) {
    const group = uniqueName('warehouse');
    const search = uniqueName('search');
    const { topic, bootstrap, auditor } = await audit(reader, 'billing.costs', [group, search]);
    await produce(bootstrap, topic, 137);
    await consume(bootstrap, { topic, group, until: 137 });
    await produce(bootstrap, topic, 274);
    await produce(bootstrap, topic, 189);
    const partitions = [{ partition: 0, offset: '411' }];
    await withAdmin(bootstrap, (admin) => admin.setOffsets({ groupId: group, topic, partitions }));
    await consume(bootstrap, { topic, group, until: 600 });
    await consume(reader.upstream, { topic, group: search, until: 600 });

    await expect.poll(() => auditor.findings(topic)).toMatchObject([{ verdict: 'skipped' }]);
    const [{ id }] = await auditor.findings(topic);
    expect(await rewind({ ID: id })).toMatchObject(prints('from offset 600 to 137'));
    await expect
      .poll(() => acknowledge({ search }), { interval: 2000 })
      .toMatchObject(prints(/\[0, 600\)/));
  },

  async 'docs/how-to/close-the-month.md'(reader, [show, save]) {
    const group = uniqueName('warehouse');
    const { topic, bootstrap, auditor } = await audit(reader, 'billing.costs', [group]);
    await produce(bootstrap, topic, 10);
    await consume(bootstrap, { topic, group, until: 10 });
    await auditor.judged(topic, group, 10);
    // The history begins today, so the month's other days have no evidence.
    const month = new Date().toISOString().slice(0, 7);
    await expect
      .poll(() => show({ '2026-11': month }), { interval: 1000 })
      .toMatchObject(prints('10 produced = 10 complete', 1));
    await save({ '2026-11': month });
    expect(reader.read(`${month}.csv`)).toMatch(new RegExp(`^group,.*${group}`, 'm'));
  },

  async 'docs/how-to/enforce.md'(reader, [release]) {
    const change = await quarantine(reader, reader.read('rules.yaml'), [{ cost: -1 }]);
    await change('Quarantine', 'Observe');
    expect(await release()).toMatchObject(prints('Released'));
  },

  async 'docs/how-to/find-a-record.md'(reader, [browse, trace]) {
    const group = uniqueName('warehouse');
    const { topic, bootstrap, auditor } = await audit(reader, 'invoices', [group]);
    await produce(bootstrap, topic, ORDERS);
    await consume(bootstrap, { topic, group, until: 200 });
    await auditor.judged(topic, group, 200);
    const { stdout } = await browse();
    expect(stdout.match(/(?<="id":)\d+/g)).toEqual(['199', '198', '197', '196', '195']);
    expect(await trace()).toMatchObject(prints(new RegExp(`123.*${group}\\W+complete`, 's')));
  },

  async 'docs/how-to/import-a-schema.md'(reader, [fromRegistry, fromFile]) {
    const page = 'docs/how-to/import-a-schema.md';
    await registerAvro('orders-value', [{ name: 'total', type: 'double' }]);
    expect(await fromRegistry()).toMatchObject({ code: 0 });
    expect(reader.read('orders.yaml')).toContain('{name: total, type: double}');
    reader.write('order.schema.json', codeBlocks(page, 'json')[0]);
    expect(await fromFile()).toMatchObject({ code: 0 });
    expect(reader.read('orders.yaml')).toBe(codeBlocks(page, 'yaml')[0]);
  },

  async 'docs/how-to/replay.md'(reader, steps) {
    const [list, preview, replay, repair, exportLetters, importLetters, discard, again] = steps;
    const currency = `    - {name: currency, type: string, rule: 'currency == "EUR"'}\n`;
    const change = await quarantine(reader, reader.read('rules.yaml') + currency, [
      { team: 'search', cost: -1, currency: 'EUR' },
      { team: 'search', cost: 1, currency: 'eur' },
      { team: 'payments', cost: -7, currency: 'EUR' },
      { team: 'load-test', cost: -9, currency: 'EUR' },
    ]);
    await change('>= 0', '>= -1');
    expect(await list()).toMatchObject(prints('4 letters'));
    expect((await preview()).stdout).toContain('1 would be replayed');
    expect((await replay()).stdout).toContain('1 replayed\n');
    expect(await repair()).toMatchObject(prints(/"eur".*"EUR"/));
    await exportLetters();
    reader.write('letters.jsonl', reader.read('letters.jsonl').replace('"cost":-7', '"cost":7'));
    expect(await importLetters()).toMatchObject(prints(/-7\D+7/));
    expect(await discard()).toMatchObject(prints('1 letter would be discarded'));
    expect((await again()).stdout).toContain('1 replayed before');
  },

  async 'docs/how-to/suggest-a-rule.md'(reader, [suggest, check, fromFile]) {
    await suggestThenCheck(reader, suggest, check);
    const { fields } = parse(reader.read('orders.yaml')).spec;
    reader.write('orders.jsonl', ORDERS.join('\n'));
    await fromFile();
    expect(parse(reader.read('orders.yaml')).spec).toMatchObject({ topics: ['orders'], fields });
  },

  async 'docs/how-to/test-rules.md'(reader, [runTests]) {
    expect(await runTests()).toMatchObject({ code: 0 });
    expect(reader.read('reports/rules.xml')).toContain('failures="0"');
  },

  async 'docs/how-to/try-on-history.md'(reader, [check, compare]) {
    await fill(reader, 'billing.costs', ORDERS);
    reader.write('rules/costs.yaml', reader.read('rules.yaml'));
    reader.write('new.yaml', reader.read('rules.yaml').replace('>= 0', '>= 1'));
    expect(await check()).toMatchObject(prints('5 invalid', 1));
    expect(await compare()).toMatchObject(prints(/4 .*newly fail/, 1));
  },

  async 'docs/reference/check.md'(reader, [check]) {
    const { id } = await registerAvro(uniqueName('manual'), [{ name: 'cost', type: 'int' }]);
    // The byte 01 is Avro's -1, and kcat adds the line feed.
    reader.write('record.bin', withSchemaId(id, '\x01\n'));
    expect(await check()).toMatchObject(prints('cost = -1', 1));
  },
};

test.for(PAGES_WITH_COMMANDS)('the commands of %s work', async (page) => {
  await using reader = new Reader();
  await reader.open(page);
  await EXPECTED[page]?.(reader, reader.steps);
  expect(reader.steps.length > 0).toBe(page in EXPECTED);
});
