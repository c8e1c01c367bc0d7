import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  formatProperties,
  freshTopic,
  installed,
  maven,
  OLD_KAFKA_VERSION,
  reservePorts,
  scratchDirectory,
  sharedBootstrap,
  startJava,
  startProxy,
} from '../../src/index.ts';
import { costRule, isBad, mixed } from '../billing.ts';

// The file connectors must match their worker, and do not resolve for the newer release.
const version = OLD_KAFKA_VERSION;

const plugins = () =>
  installed(`connect-file-${version}`, [], (directory) =>
    maven(directory, ['dependency:copy', `-Dartifact=org.apache.kafka:connect-file:${version}`]),
  );

test('Kafka Connect carries a file through a topic, less the quarantined lines', async () => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'connect');
  const rules = [costRule('costs', [topic], { action: 'Quarantine' })];
  const proxy = await startProxy({ upstream, rules });

  const directory = scratchDirectory('connect');
  const save = (name, text) => {
    writeFileSync(join(directory, name), text);
    return join(directory, name);
  };
  const asLines = (values) => values.map((value) => `${value}\n`).join('');
  const sink = join(directory, 'sink.jsonl');
  const configs = [
    {
      'bootstrap.servers': proxy.bootstrap,
      listeners: `http://127.0.0.1:${await reservePorts()}`,
      'key.converter': 'org.apache.kafka.connect.storage.StringConverter',
      'value.converter': 'org.apache.kafka.connect.storage.StringConverter',
      'offset.storage.file.filename': join(directory, 'offsets'),
      'offset.flush.interval.ms': 200,
      'plugin.path': await plugins(),
      'plugin.discovery': 'service_load',
    },
    {
      name: `${topic}-source`,
      'connector.class': 'FileStreamSource',
      file: save('source.jsonl', asLines(mixed(100))),
      topic,
    },
    { name: `${topic}-sink`, 'connector.class': 'FileStreamSink', file: sink, topics: topic },
  ];
  const worker = await startJava({
    main: 'org.apache.kafka.connect.cli.ConnectStandalone',
    version,
    args: configs.map((config, index) => save(`${index}.properties`, formatProperties(config))),
  });
  onTestFinished(() => void Promise.all([worker.kill(), proxy.kill()]));

  await expect
    .poll(() => (existsSync(sink) ? readFileSync(sink, 'utf8') : worker.lines.join('\n')))
    .toBe(asLines(mixed(100).filter((value) => !isBad(value))));
  expect((await proxy.metrics()).sumBy('result', 'records_total')).toEqual({
    valid: 90,
    invalid: 10,
  });
});
