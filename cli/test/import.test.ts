import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codeBlocks, commandsOf } from '../../e2e/src/manual.ts';
import { directoryOf } from '../../packages/rules/test/rules.ts';

const COMMAND = join(import.meta.dirname, '../../dist/kafka-gatekeeper.js');
const PAGE = 'docs/how-to/import-a-schema.md';

function run(args, options) {
  return spawnSync(process.execPath, [COMMAND, ...args], { encoding: 'utf8', ...options });
}

test("the manual's example prints the rule that it shows, and `check` loads it", () => {
  const cwd = directoryOf({ 'order.schema.json': codeBlocks(PAGE, 'json')[0] });
  const [command] = commandsOf(PAGE, /import order/);
  const imported = run(command.split(' > ')[0].split(' ').slice(1), { cwd });
  expect(imported).toMatchObject({
    status: 0,
    stdout: codeBlocks(PAGE, 'yaml')[0],
    stderr: expect.stringContaining('not carried over: tags: '),
  });
  writeFileSync(join(cwd, 'rule.yaml'), imported.stdout);
  const check = (input) => run(['check', '--rules', 'rule.yaml', '-'], { cwd, input }).status;
  expect(['{"team":"a","total":19.99}', '{"team":"a","total":-1}'].map(check)).toEqual([0, 1]);
});

test.each([
  [[], 'give either a file or --subject'],
  [['--subject', 'a-value'], '--subject needs --schema-registry'],
  [['missing.avsc'], 'missing.avsc: cannot be read: no such file'],
  [['a.avsc', '--name', 'My_Rule'], 'Use lower-case letters'],
])('import %j is refused, and prints no rule', (args, message) => {
  expect(run(['import', ...args])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
