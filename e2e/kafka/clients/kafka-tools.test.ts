import { afterAll, beforeAll, test } from 'vitest';
import { freshTopic, runJava, sharedBootstrap, startProxy, uniqueName } from '../../src/index.ts';
import { costRule, mixed } from '../billing.ts';

const upstream = sharedBootstrap();
let proxy;

beforeAll(async () => {
  proxy = await startProxy({ upstream, rules: [costRule('costs', ['tools.*'])] });
});
afterAll(() => proxy?.kill());

/** Runs the class behind one of the scripts in Kafka's bin/, against the gateway. */
async function tool(name, command, input?) {
  const main = `org.apache.kafka.tools.${name}`;
  const args = command.replace('GATEWAY', `--bootstrap-server ${proxy.bootstrap}`).split(' ');
  return (await runJava({ main, args }, { input })).stdout;
}

test.concurrent('a session at the console: topics, records, groups', async ({ expect }) => {
  const [topic, group] = [uniqueName('tools.console'), uniqueName('group')];
  const on = `GATEWAY --topic ${topic}`;
  const text = mixed(10).join('\n') + '\n';

  await tool('TopicCommand', `${on} --create --replica-assignment 2:3`);
  await tool('ConsoleProducer', on, text);
  expect(await tool('TopicCommand', `${on} --describe`)).toMatch(/Leader: 2\s+Replicas: 2,3/);
  expect(await tool('GetOffsetShell', on)).toBe(`${topic}:0:10\n`);
  const consume = `${on} --group ${group} --from-beginning --max-messages 10`;
  expect(await tool('consumer.ConsoleConsumer', consume)).toBe(text);
  expect(
    await tool('consumer.group.ConsumerGroupCommand', `GATEWAY --describe --group ${group}`),
  ).toMatch(new RegExp(`${topic} +0 +10 +10 +0 `));
  expect((await proxy.metrics()).sumBy('result', 'records_total', { topic })).toEqual({
    valid: 9,
    invalid: 1,
  });
});

test.concurrent('tools that list brokers show only the gateway', async ({ expect }) => {
  const expected = [1, 2, 3].map((id) => `${id} 127.0.0.1:${proxy.brokerPort(id)}`);
  const found = (text, pattern) =>
    [...text.matchAll(pattern)].map(({ groups: g }) => `${g.id} ${g.host}:${g.port}`).sort();

  const versions = await tool('BrokerApiVersionsCommand', 'GATEWAY');
  expect(found(versions, /^(?<host>\S+):(?<port>\d+) \(id: (?<id>\d+)/gm)).toEqual(expected);
  const endpoints = await tool('ClusterTool', 'list-endpoints GATEWAY');
  expect(found(endpoints, /^(?<id>\d+) +(?<host>\S+) +(?<port>\d+)/gm)).toEqual(expected);
  expect(await tool('MetadataQuorumCommand', 'GATEWAY describe --status')).toMatch(/LeaderId: +1/);
});

test.concurrent('the verifiable producer and consumer agree', async ({ expect }) => {
  const topic = await freshTopic(upstream, 'tools.verifiable', { replicas: [[1], [2], [3]] });
  const on = `GATEWAY --topic ${topic} --max-messages 500`;
  const positions = (output, name) =>
    output
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter((event) => event.name === name)
      .map(({ partition, offset, value }) => `${partition}@${offset}=${value}`)
      .sort();

  const produced = await tool('VerifiableProducer', `${on} --repeating-keys 7`);
  const group = `--group-id ${uniqueName('group')} --group-protocol consumer`;
  const consumed = await tool('VerifiableConsumer', `${on} ${group} --verbose`);
  expect(positions(produced, 'producer_send_success')).toHaveLength(500);
  expect(positions(consumed, 'record_data')).toEqual(positions(produced, 'producer_send_success'));
  // Its values are bare numbers.
  expect((await proxy.metrics()).sum('violations_total', { topic, reason: 'malformed' })).toBe(500);
});
