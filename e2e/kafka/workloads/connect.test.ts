import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  freshTopic,
  scratchDirectory,
  sharedBootstrap,
  startConnect,
  startProxy,
} from '../../src/index.ts';
import { costRule, isBad, mixed } from '../billing.ts';

test('Kafka Connect carries a file through a topic, less the quarantined lines', async () => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'connect');
  const rules = [costRule('costs', [topic], { action: 'Quarantine' })];
  const proxy = await startProxy({ upstream, rules });

  const directory = scratchDirectory('connect');
  const asLines = (values) => values.map((value) => `${value}\n`).join('');
  const [source, sink] = [join(directory, 'source.jsonl'), join(directory, 'sink.jsonl')];
  writeFileSync(source, asLines(mixed(100)));
  const worker = await startConnect(proxy.bootstrap, [
    { name: `${topic}-source`, 'connector.class': 'FileStreamSource', file: source, topic },
    { name: `${topic}-sink`, 'connector.class': 'FileStreamSink', file: sink, topics: topic },
  ]);
  onTestFinished(() => void Promise.all([worker.kill(), proxy.kill()]));

  await expect
    .poll(() => (existsSync(sink) ? readFileSync(sink, 'utf8') : worker.lines.join('\n')))
    .toBe(asLines(mixed(100).filter((value) => !isBad(value))));
  expect((await proxy.metrics()).sumBy('result', 'records_total')).toEqual({
    valid: 90,
    invalid: 10,
  });
});
