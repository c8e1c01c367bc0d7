import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const COMMAND = join(import.meta.dirname, '../../dist/kafka-gatekeeper.js');

function run(input, ...args) {
  return spawnSync(process.execPath, [COMMAND, ...args], { input, encoding: 'utf8' });
}

test('a JSON line keeps every digit, and nothing that a terminal acts on', () => {
  const input = '{"id":9007199254740993,"note":"\u009b2J\u202e"}\n{"id":2}\n';
  const { status, stdout } = run(
    input,
    'browse',
    '-',
    '--where',
    'self.id > 2',
    '--output',
    'json',
  );
  expect(status).toBe(0);
  expect(stdout).toContain(String.raw`"value":{"id":9007199254740993,"note":"\u009b2J\u202e"}`);
  expect(JSON.parse(stdout)).toMatchObject({ line: 1, key: null, valueEncoding: 'json' });
});

test.for([
  ['self.id == 3', [], 0, 'No record matches.'],
  ['self.id == 2', ['--limit', '1'], 1, 'stopped at --limit'],
  ['self.di == 2', [], 1, 'has the field self.di.'],
  ['self.id == "3"', [], 1, 'Write self.id == 3'],
  ['self.id ==', [], 2, 'error: the expression'],
] as const)('a search for %s with %j exits %i', ([where, flags, status, message]) => {
  expect(run('{"id":1}\n{"id":2}\n', 'trace', '-', '--where', where, ...flags)).toMatchObject({
    status,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('a match is printed while the search goes on, and a closed pipe ends it', async () => {
  const child = spawn(process.execPath, [COMMAND, 'browse', '-']);
  child.stdin.on('error', () => {});
  // The input never ends, and neither would the search.
  child.stdin.write(`{"note":"${'x'.repeat(100_000)}"}\n`.repeat(50));
  expect(String(await once(child.stdout, 'data'))).toContain('line 1');
  child.stdout.destroy();
  expect(await once(child, 'close')).toEqual([0, null]);
});

test('Ctrl-C prints what was found, and that the search did not end', async () => {
  const child = spawn(process.execPath, [COMMAND, 'browse', '-', '--where', 'self.id == 1']);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  child.stdin.on('error', () => {});
  // This is more than a pipe holds, so the write ends only once the search is under way.
  const input = `{"id":1}\n${`{"id":2,"note":"${'x'.repeat(1000)}"}\n`.repeat(8000)}`;
  await new Promise((resolve) => child.stdin.write(input, resolve));
  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([130, null]);
  expect(output).toContain('value   {"id":1}');
  expect(output).toContain('stopped by Ctrl-C');
});
