import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { directoryOf, resource } from '../../packages/rules/test/rules.ts';

const ROOT = join(import.meta.dirname, '../..');
const RULE = JSON.stringify(
  resource({
    owner: { key: 'team' },
    fields: [{ name: 'n', type: 'int', rule: 'n != 9007199254740992' }],
    checks: [{ name: 'keyed', rule: 'kafka.key != "7"' }],
  }),
);

function run(cwd, ...args) {
  return spawnSync(process.execPath, [join(ROOT, 'dist/kafka-gatekeeper.js'), ...args], {
    cwd,
    encoding: 'utf8',
  });
}

function withTests(...tests) {
  const suite = `kind: RuleTest\nrules: .\ntests:\n${tests.map((each) => `  - ${each}\n`).join('')}`;
  return directoryOf({ 'rule.json': RULE, 'rule.test.yaml': suite, 'rows.csv': 'n\n1\nx\n' });
}

test('the example passes, and the checks that it leaves out are named', () => {
  expect(run(ROOT, 'test', 'examples/rule-tests')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(
      'finops/billing: Id, Start, Tags.env, type-needs-resource\n\n3 passed, 0 failed.',
    ),
  });
});

test('records keep their digits and their key, and tests may lie beside their rules', () => {
  const directory = withTests(
    '{name: odd, key: a, value: {n: 9007199254740993, team: 007}, expect: valid, owner: 007}',
    '{name: even, key: 7, value: {n: 9007199254740992}, expect: [{reason: expression}, n]}',
    '{name: broken, text: "{", expect: {reason: malformed}}',
    '{name: rows, key: a, file: rows.csv, expect: valid, except: {3: {check: n, reason: type}}}',
  );
  const { status, stdout } = run(directory, 'test', '.', '--output', 'json');
  expect(JSON.parse(stdout)).toMatchObject({ passed: 4, failed: 0, neverFailed: [] });
  expect(status).toBe(0);
  expect(run(directory, 'check', '--rules', '.').status).toBe(0);
});

test('a failure shows what differs, also in JUnit XML', () => {
  const directory = withTests(
    '{name: "<a> & \\"b\\"\\e", key: a, value: {n: x, team: web}, expect: keyed, owner: pay}',
  );
  const { status, stdout } = run(directory, 'test', '.', '--junit', 'out/junit.xml');
  expect(status).toBe(1);
  expect(stdout).toContain(
    'FAIL  rule.test.yaml:4: <a> & "b"\\u001b\n      - expected, but not found: {check: keyed}',
  );
  expect(stdout).toContain(
    '+ found, but not expected: {rule: rule, check: n, reason: type, owner: web}',
  );
  expect(stdout).toContain('- expected the owner pay');
  const xml = readFileSync(join(directory, 'out/junit.xml'), 'utf8');
  expect(xml).toContain('<testsuites tests="1" failures="1" errors="0">');
  expect(xml).toContain('<testcase name="&lt;a&gt; &amp; &quot;b&quot;\\u001b"');
  expect(run(directory, 'test', '.', '--output', 'junit').stdout).toBe(xml);
});

test.each([
  ['{name: a, value: {}}', 'rule.test.yaml:4: tests[0].expect: is required'],
  ['{name: a, valeu: {}, expect: valid}', 'unknown key "valeu"'],
  ['{name: a, expect: valid}', 'needs exactly one of value, text, tombstone, file'],
  ['{name: a, file: none.csv, expect: valid}', 'none.csv: cannot be read'],
  ['{name: a, file: rows.csv, expect: valid, except: {9: n}}', 'line 9, where no record starts'],
  ['{name: a, topic: other, value: {}, expect: valid}', 'no rule matches topic other'],
])('%s is an error', (content, message) => {
  const { status, stdout, stderr } = run(withTests(content), 'test', '.');
  expect([status, stdout + stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('a directory with no test does not pass', () => {
  expect(run(directoryOf({ 'rule.json': RULE }), 'test', '.')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('holds no test'),
  });
});
