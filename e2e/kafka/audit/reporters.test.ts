import { cpSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, test } from 'vitest';
import {
  freshTopic,
  installed,
  kafkaJs,
  ROOT,
  run,
  scratchDirectory,
  sharedBootstrap,
  tool,
  uniqueName,
  waitFor,
} from '../../src/index.ts';
import { AuditStack, quickPolicy, type Auditor } from './stack.ts';
import { consume, produce } from './traffic.ts';

const { AuditReporter } = await import(pathToFileURL(join(ROOT, 'dist/audit/index.js')).href);
const kafka = sharedBootstrap();
const base = uniqueName('reporters');
let stack: AuditStack;
let auditor: Auditor;
let gateway: string;

beforeAll(async () => {
  stack = new AuditStack(kafka, [quickPolicy('billing', { topics: [`${base}*`] })]);
  [auditor, { bootstrap: gateway }] = await Promise.all([stack.auditor(), stack.proxy()]);
});

afterAll(() => stack[Symbol.asyncDispose]());

function reporterFor(bootstrap: string) {
  const options = {
    client: 'invoicing',
    facility: 'zone-c',
    topicPrefix: stack.prefix,
    intervalMs: 200,
  };
  const reporter = new AuditReporter({ kafka: kafkaJs(bootstrap), ...options });
  return Object.assign(reporter, { [Symbol.asyncDispose]: () => reporter.close() });
}

function shows(expect, topic: string, verdicts: string, partition = 0) {
  return expect
    .poll(() => auditor.verdicts(topic, topic, partition), { interval: 250 })
    .toBe(verdicts);
}

async function processAll(
  reporter,
  topic: string,
  done: () => boolean,
  handlers: (consumer) => object,
) {
  const consumer = reporter.consumer({ groupId: topic, maxWaitTimeInMs: 100 });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run(handlers(consumer));
  await waitFor('the records to be processed', done);
  await consumer.disconnect();
}

describe.concurrent('applications that report for themselves', () => {
  test('a producer and a consumer that bypass the gateway are complete', async ({ expect }) => {
    const topic = await freshTopic(kafka, base, { partitions: 2 });
    await using reporter = reporterFor(kafka);
    const producer = reporter.producer();
    await producer.connect();
    const headers = { b: ['1', '2'], a: Buffer.from([0xff]) };
    const twice = { value: 'the same object', headers };
    await producer.send({ topic, messages: [twice, twice, { value: null }, { value: '' }] });
    const keyed = ['a', 'b', 'c', 'd', 'e', 'f'].map((key) => ({ key, value: key }));
    await producer.sendBatch({
      topicMessages: [
        { topic, messages: keyed },
        { topic, messages: keyed },
      ],
    });
    await producer.disconnect();

    const counts = [0, 0];
    await processAll(
      reporter,
      topic,
      () => counts[0]! + counts[1]! === 16,
      () => ({
        eachBatch: async ({ batch }) => void (counts[batch.partition]! += batch.messages.length),
      }),
    );
    for (const partition of [0, 1])
      await shows(expect, topic, `0-${counts[partition]} complete`, partition);
  });

  test('the holes that transactions leave are not skips', async ({ expect }) => {
    const topic = await freshTopic(kafka, base);
    await using reporter = reporterFor(kafka);
    for (const [index, end] of ['commit', 'abort', 'commit'].entries()) {
      const producer = reporter.producer({ transactionalId: `${topic}-${index}` });
      await producer.connect();
      const transaction = await producer.transaction();
      await transaction.send({ topic, messages: [{ value: 'a' }, { value: 'b' }] });
      await transaction[end]();
      await producer.disconnect();
    }
    let count = 0;
    await processAll(
      reporter,
      topic,
      () => count === 4,
      () => ({
        eachMessage: async () => {
          count++;
        },
      }),
    );
    await shows(expect, topic, '0-9 complete');
    expect(await auditor.findings(topic)).toEqual([]);
  });

  test('a seek within records that the gateway has served is a skip', async ({ expect }) => {
    const topic = await freshTopic(kafka, base);
    await produce(gateway, topic, 20);
    await using reporter = reporterFor(gateway);
    let last = '';
    await processAll(
      reporter,
      topic,
      () => last === '19',
      (consumer) => ({
        async eachMessage({ message }) {
          last = message.offset;
          if (last === '4') consumer.seek({ topic, partition: 0, offset: '12' });
        },
      }),
    );
    await shows(expect, topic, '0-5 complete, 5-12 skipped seek, 12-20 complete');
    const [finding] = await auditor.findings(topic);
    expect(finding).toMatchObject({ tier: 'application', begin: 5, end: 12 });
    expect(finding!.witnesses).toContainEqual(
      expect.objectContaining({ client: 'invoicing', facility: 'zone-c' }),
    );
  });

  test('a producer that reports and also uses the gateway is counted once', async ({ expect }) => {
    const topic = await freshTopic(kafka, base);
    await using reporter = reporterFor(gateway);
    const producer = reporter.producer();
    await producer.connect();
    for (const value of 'abcdefghijk') await producer.send({ topic, messages: [{ value }] });
    await producer.disconnect();
    await consume(gateway, { topic, group: topic, until: 11 });
    await shows(expect, topic, '0-11 complete');
  });

  test('the Python example writes reports that match the gateway', async ({ expect }) => {
    const example = join(ROOT, 'examples/audit-reporter');
    const requirements = join(example, 'requirements.txt');
    const environment = await installed('python-reporter', [requirements], async (directory) => {
      await run(await tool('python3'), ['-m', 'venv', directory]);
      await run(join(directory, 'bin/python'), ['-m', 'pip', 'install', '-q', '-r', requirements]);
    });
    const topic = await freshTopic(kafka, base);
    const producer = kafkaJs(gateway).producer();
    await producer.connect();
    const messages = [
      { value: null, key: 'k' },
      { value: '' },
      { value: 'x'.repeat(99), headers: { größe: ['1', '2'] } },
    ];
    await producer.send({ topic, messages });
    await producer.disconnect();
    await run(join(environment, 'bin/python'), [
      '-B',
      join(example, 'reporter.py'),
      kafka,
      topic,
      topic,
      stack.prefix,
    ]);
    await shows(expect, topic, '0-3 complete');
  });

  test('the package gives an application the library, with types', async ({ expect }) => {
    const app = scratchDirectory('app');
    const home = join(app, 'node_modules/kafka-gatekeeper');
    mkdirSync(join(app, 'node_modules/@types'), { recursive: true });
    for (const path of ['package.json', 'dist/audit'])
      cpSync(join(ROOT, path), join(home, path), { recursive: true });
    symlinkSync(
      realpathSync(join(ROOT, 'e2e/node_modules/kafkajs')),
      join(app, 'node_modules/kafkajs'),
    );
    symlinkSync(
      realpathSync(join(ROOT, 'node_modules/@types/node')),
      join(app, 'node_modules/@types/node'),
    );
    // Without its own package.json, the application would belong to any package above it.
    writeFileSync(join(app, 'package.json'), '{}');
    writeFileSync(
      join(app, 'app.mts'),
      `import { Kafka, type Consumer } from 'kafkajs';
       import { AuditReporter, summarise } from 'kafka-gatekeeper/audit';
       const reporter = new AuditReporter({ kafka: new Kafka({ brokers: ['kafka:9092'] }), client: 'app' });
       export const consumer: Consumer = reporter.consumer({ groupId: 'warehouse' });
       // @ts-expect-error a consumer needs a group
       export const wrong = () => reporter.consumer({});
       console.log(typeof summarise([{ value: 'a' }], 0));`,
    );
    const flags =
      '--ignoreConfig --strict --module nodenext --target es2022 --types node app.mts'.split(' ');
    await run(join(ROOT, 'node_modules/.bin/tsc'), flags, { cwd: app });
    expect((await run(process.execPath, ['app.mjs'], { cwd: app })).stdout).toBe('number\n');
  });
});
