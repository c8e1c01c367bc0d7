import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { directoryOf, resource } from '../../packages/rules/test/rules.ts';

const COMMAND = join(import.meta.dirname, '../../dist/kafka-gatekeeper.js');

function check(spec, input, ...flags) {
  const rules = directoryOf({ 'rules.json': JSON.stringify(resource(spec)) });
  const args = [COMMAND, 'check', '--rules', rules, ...flags, '-'];
  return spawnSync(process.execPath, args, { input, encoding: 'utf8' });
}

test('says what it did not check: the records that `when` left out, and monitors', () => {
  const spec = { when: 'self.n > 1', monitors: [{ name: 'alive', freshness: { within: '1h' } }] };
  const input = '{"n":0}\n{"n":1}\n{"n":2}';
  expect(check(spec, input)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('"when" is false:\n  rule: 2 records\n'),
    stderr: expect.stringContaining('does not run monitors'),
  });
  expect(check(spec, input, '--output', 'json')).toMatchObject({
    stdout: '',
    stderr: '{"leftOut":[{"rule":"rule","records":2}]}\n',
  });
});

test('an array that the rule expects needs no converting, and a refused spelling has a hint', () => {
  expect(check({ fields: [{ name: '[].id', type: 'int' }] }, '[{"id":"1"}]')).toMatchObject({
    stdout: expect.stringContaining('give the field fromString: true\n'),
    stderr: '',
  });
});
