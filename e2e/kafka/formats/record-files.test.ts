/** Files of records and rule tests, beside a real topic and a real registry. */
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  freshTopic,
  gatekeeperRule,
  installSerializers,
  produceBinary,
  runGatekeeper,
  scratchDirectory,
  serialize,
  sharedBootstrap,
  sharedRegistry,
} from '../../src/index.ts';

const upstream = sharedBootstrap();
const time = { type: 'long', logicalType: 'timestamp-millis' };
const schema = {
  type: 'record',
  name: 'Visit',
  fields: [
    { name: 'id', type: 'long' },
    { name: 'start', type: time },
    { name: 'end', type: time },
    { name: 'note', type: ['null', 'string'] },
  ],
};
const ROWS = [
  { id: 1, start: '2024-09-01T00:00:00Z', end: '2024-09-02T00:00:00Z', note: 'fine' },
  { id: 2, start: '2024-09-02T00:00:00Z', end: '2024-09-01T00:00:00Z', note: null },
  { id: 3, start: '2024-09-01T00:00:00Z', end: '2024-09-02T00:00:00Z', note: '' },
];
const WRITE_CONTAINER = `
import datetime, fastavro, json, sys
def with_times(row):
    return {**row, **{key: datetime.datetime.fromisoformat(row[key].replace('Z', '+00:00')) for key in ('start', 'end')}}
rows = map(with_times, json.loads(sys.argv[2]))
fastavro.writer(sys.stdout.buffer, json.loads(sys.argv[1]), rows, codec='deflate')
`;

test('a container gets the verdicts of the same records on a topic, in check and in test', async () => {
  const topic = await freshTopic(upstream, 'container');
  const { url } = await sharedRegistry();
  const records = await serialize({ registry: url, topic, value: { type: 'AVRO', schema } }, ROWS);
  await produceBinary(upstream, topic, records);

  const directory = scratchDirectory('container');
  function file(name, content) {
    writeFileSync(join(directory, name), content);
    return join(directory, name);
  }
  const python = await installSerializers();
  const written = ['-c', WRITE_CONTAINER, JSON.stringify(schema), JSON.stringify(ROWS)];
  const container = file('visits.avro', execFileSync(python, written));
  file('visits.base64', records.map(({ value }) => value.toString('base64')).join('\n'));
  const rule = gatekeeperRule('visits', {
    topics: [topic],
    schema: { subject: `${topic}-value` },
    fields: [
      { name: 'start', type: 'timestamp', formats: ['epochMillis'] },
      { name: 'note', type: 'string', optional: true, rule: 'note != ""' },
    ],
    checks: [{ name: 'ordered', rule: 'self.end > start' }],
  });
  const rules = file('rules.json', JSON.stringify(rule));
  const verdicts = { expect: 'valid', except: { 2: 'ordered', 3: 'note' } };
  const inAvroJson = { id: 1, start: 1, end: '2024-09-02T00:00:00Z', note: { string: '' } };
  const tests = [
    { name: 'container', file: 'visits.avro', ...verdicts },
    { name: 'framed', file: 'visits.base64', input: 'base64', ...verdicts },
    { name: 'union', value: inAvroJson, expect: ['note', 'ordered'] },
  ];
  const suite = file('visits.test.json', JSON.stringify({ kind: 'RuleTest', rules, tests }));

  const check = (...source) =>
    runGatekeeper(['check', '--rules', rules, '--output', 'json', ...source]);
  const [onTopic, inFile, tested] = await Promise.all([
    check('--upstream', upstream, '--topic', topic, '--schema-registry', url),
    check(container),
    runGatekeeper(['test', suite, '--schema-registry', url]),
  ]);
  const violations = ({ stdout }) =>
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).violations);
  expect(violations(onTopic)).toMatchObject([[{ check: 'ordered' }], [{ check: 'note' }]]);
  expect(violations(inFile)).toEqual(violations(onTopic));
  expect(tested).toMatchObject({ code: 0, stdout: expect.stringContaining('3 passed') });
});
