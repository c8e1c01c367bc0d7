/** Runs each page's commands in order, with only their addresses changed. */
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  codeBlocks,
  commandsOf,
  createTopics,
  Gatekeeper,
  openConsumer,
  openProducer,
  PAGES,
  reservePorts,
  ROOT,
  run,
  runGatekeeper,
  scratchDirectory,
  sharedBootstrap,
  sharedRegistry,
  startProxy,
  uniqueName,
  withSchemaId,
} from '../src/index.ts';

// The console's tests run the auditor with a real OIDC provider.
const RUNNABLE = /^(openssl |kafka-gatekeeper (?!.*--oidc-issuer))/;
const REGISTRY_URL = /https?:\/\/registry\S+/;
const WITH_OWN_TOPICS = ['docs/how-to/audit.md', 'docs/how-to/enforce.md', 'docs/how-to/replay.md'];
// The tutorial has a test of its own.
const PAGES_WITH_COMMANDS = PAGES.filter(
  (page) => page !== 'docs/tutorial.md' && commandsOf(page, RUNNABLE).length > 0,
);
const upstream = sharedBootstrap();

async function follow(page: string) {
  const cwd = scratchDirectory('manual');
  cpSync(join(ROOT, 'examples'), join(cwd, 'examples'), { recursive: true });
  cpSync(join(ROOT, 'examples/rules'), join(cwd, 'rules'), { recursive: true });
  // Some pages leave records or marks behind, so each of those gets topics of its own.
  const billing = WITH_OWN_TOPICS.includes(page) ? uniqueName('billing') : 'billing';
  const withOwnTopics = (text: string) => text.replaceAll('billing.', `${billing}.`);
  const rules = withOwnTopics(codeBlocks('docs/how-to/enforce.md', 'yaml')[0]!);
  writeFileSync(join(cwd, 'rules.yaml'), rules);
  writeFileSync(join(cwd, 'admin-token'), 'a'.repeat(48));
  const port = await reservePorts(24);
  const [bootstrap, admin, auditor] = [0, 22, 23].map((index) => `127.0.0.1:${port + index}`);
  const prefix = ['--topic-prefix', uniqueName('manual')];
  const added = {
    proxy: ['--listen', bootstrap, '--admin-listen', admin, ...prefix],
    auditor: ['--listen', auditor, ...prefix],
    replay: prefix,
    release: prefix,
    audit: ['--url', `http://${auditor}`],
  };

  const servers = new AsyncDisposableStack();
  const results = [];
  for (const command of commandsOf(page, RUNNABLE)) {
    const registry = REGISTRY_URL.test(command) ? (await sharedRegistry()).url : '';
    const [program, ...words] = withOwnTopics(command)
      .replace(/\S+:2?9092|"\$bootstrap"/, upstream)
      .replace(REGISTRY_URL, registry)
      .replace(/ > \S+$/, '')
      .split(/ +/);
    const args = [...words, ...(added[words[0]!] ?? [])];
    if (program !== 'kafka-gatekeeper') {
      await run('bash', ['-ec', command], { cwd });
    } else if (['proxy', 'auditor'].includes(args[0])) {
      const server = new Gatekeeper(args, { cwd });
      servers.defer(async () => {
        await server.kill();
      });
      await server.waitForLog(/"msg":"ready"/);
    } else {
      results.push(() => runGatekeeper(args, { cwd }));
    }
  }

  /** Quarantines one record under the page's rule, then puts a changed rule in force. */
  async function quarantineThen(change: (rules: string) => string) {
    const topic = `${billing}.costs`;
    await createTopics(upstream, [topic, `${billing}.invalid`]);
    const proxy = await startProxy({ upstream, rules, args: prefix });
    servers.defer(async () => {
      await proxy.kill();
    });
    await using producer = await openProducer('kafkajs', { bootstrap: proxy.bootstrap });
    await producer.deliver(topic, ['{"cost":-1}']);
    await proxy.setRules(change(rules));
    writeFileSync(join(cwd, 'rules.yaml'), change(rules));
  }

  /** Starts an auditor, and has a group read three records around the gateway. */
  async function bypassAs(group: string) {
    const topic = `${billing}.costs`;
    await createTopics(upstream, [topic]);
    const policy = codeBlocks('docs/how-to/audit.md', 'yaml')[0]!;
    writeFileSync(join(cwd, 'policy.yaml'), withOwnTopics(policy).replace('warehouse', group));
    const flags = [
      '--upstream',
      upstream,
      '--rules',
      'policy.yaml',
      '--admin-token-file',
      'admin-token',
    ];
    const server = new Gatekeeper(['auditor', ...flags, ...added.auditor], { cwd });
    servers.defer(async () => {
      await server.kill();
    });
    await server.waitForLog(/"msg":"ready"/);
    await using producer = await openProducer('kafkajs', { bootstrap: upstream });
    await using consumer = await openConsumer('librdkafka', {
      bootstrap: upstream,
      topics: [topic],
      group,
    });
    // A required group must read only what is produced after the auditor first looks at the topic.
    const audit = () => runGatekeeper(['audit', ...added.audit, '--topic', topic], { cwd });
    await expect.poll(audit, { interval: 1000 }).toMatchObject({ code: 0 });
    await producer.deliver(topic, ['1', '2', '3']);
    await consumer.read(3);
    await consumer.commit();
  }
  const write = (file, contents) => writeFileSync(join(cwd, file), contents);
  return Object.assign(servers, { bootstrap, results, write, quarantineThen, bypassAs });
}

async function registerAvro(subject, fields) {
  const schema = { type: 'record', name: 'Row', fields };
  return (await sharedRegistry()).register(subject, { type: 'AVRO', schema });
}

const EXPECTED = {
  async 'README.md'({ results: [check], bootstrap }) {
    expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining('2 invalid') });
    await using producer = await openProducer('kafkajs', { bootstrap });
    await producer.deliver(uniqueName('readme'), ['{}']);
  },

  async 'docs/how-to/audit.md'({ results: [acknowledge], bypassAs }) {
    await bypassAs('search');
    await expect
      .poll(acknowledge, { interval: 2000 })
      .toMatchObject({ code: 0, stdout: expect.stringContaining('[0, 3)') });
  },

  async 'docs/how-to/enforce.md'({ results: [release], quarantineThen }) {
    await quarantineThen((rules) => rules.replace('Quarantine', 'Observe'));
    expect(await release()).toMatchObject({ code: 0, stdout: expect.stringContaining('Released') });
  },

  async 'docs/how-to/import-a-schema.md'({ results: [fromRegistry, fromFile], write }) {
    const page = 'docs/how-to/import-a-schema.md';
    await registerAvro('orders-value', [{ name: 'total', type: 'double' }]);
    expect(await fromRegistry()).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('{name: total, type: double}'),
    });
    write('order.schema.json', codeBlocks(page, 'json')[0]);
    expect(await fromFile()).toMatchObject({ code: 0, stdout: codeBlocks(page, 'yaml')[0] });
  },

  async 'docs/reference/commands.md'({ results: [check], write }) {
    const { id } = await registerAvro(uniqueName('manual'), [{ name: 'cost', type: 'int' }]);
    // The byte 01 is Avro's -1, and kcat adds the line feed.
    write('record.bin', withSchemaId(id, '\x01\n'));
    expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining('cost = -1') });
  },

  async 'docs/how-to/replay.md'({ results, quarantineThen }) {
    await quarantineThen((rules) => rules.replace('>= 0', '>= -1'));
    const outputs = [];
    for (const replay of results) outputs.push(await replay());
    expect(outputs).toMatchObject(
      ['1 would be replayed', '1 replayed\n', '1 replayed before'].map((text) => ({
        code: 0,
        stdout: expect.stringContaining(text),
      })),
    );
  },
};

test.for(PAGES_WITH_COMMANDS)('the commands of %s work', async (page) => {
  await using followed = await follow(page);
  await EXPECTED[page]?.(followed);
  expect(followed.results.length > 0).toBe(page in EXPECTED);
});
