import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '../..');
const FOCUS = join(ROOT, '../shared/data/focus');
const BILLING = ['--rules', 'examples/rules/billing.yaml'];
const RECORDS = readFileSync(join(ROOT, 'examples/rules/billing.jsonl'), 'utf8');

function start(args) {
  return spawn(process.execPath, ['dist/kafka-gatekeeper.js', 'check', ...args], { cwd: ROOT });
}

async function check(args, input = '') {
  const child = start(args);
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code, stdout, stderr };
}

function rulesFile(content, { onTestFinished }) {
  const directory = mkdtempSync(join(tmpdir(), 'kafka-gatekeeper-check-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  writeFileSync(join(directory, 'rules.yaml'), content);
  return ['--rules', join(directory, 'rules.yaml')];
}

const ruleWith = (name, spec) => `---
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: ${name}}
spec: ${JSON.stringify({ topics: ['t'], ...spec })}
`;

const parseLines = (lines) =>
  lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe.concurrent('check', () => {
  test('gives exactly the expected verdicts for the FOCUS billing rows', async ({ skip }) => {
    skip(!existsSync(FOCUS), `${FOCUS} is absent`);
    const { code, stdout } = await check([
      '--rules',
      `${FOCUS}/rules.yaml`,
      '--output',
      'json',
      `${FOCUS}/costs.jsonl`,
    ]);
    const expected = parseLines(readFileSync(`${FOCUS}/expected.jsonl`, 'utf8'));
    for (const violation of expected.flatMap(({ violations }) => violations)) {
      Object.assign(violation, { rule: 'finops/focus', message: expect.any(String) });
    }
    expect(parseLines(stdout)).toEqual(expected);
    expect(code).toBe(1);
  });

  test('a field that is null in every FOCUS row switches no check off', async (context) => {
    context.skip(!existsSync(FOCUS), `${FOCUS} is absent`);
    const rules = readFileSync(`${FOCUS}/rules.yaml`, 'utf8')
      .replace('  fields:\n', '$&    - {name: ChargeClass, type: string, optional: true}\n')
      .replace('rule: math.abs', 'rule: ChargeClass == "Correction" || math.abs');
    const args = [...rulesFile(rules, context), '--output', 'json', `${FOCUS}/costs.jsonl`];
    const wrongCosts = (lines) =>
      parseLines(lines)
        .filter(({ violations }) => violations.some((each) => each.check === 'list-cost-adds-up'))
        .map(({ line }) => line);
    const found = wrongCosts((await check(args)).stdout);
    expect(found).toHaveLength(31);
    expect(found).toEqual(wrongCosts(readFileSync(`${FOCUS}/expected.jsonl`, 'utf8')));
  });

  test('counts the records that each check skipped', async (context) => {
    const fields = [{ name: 'a', type: 'int', optional: true }];
    const rules = rulesFile(
      ruleWith('r', { fields, checks: [{ name: 'c', rule: 'a > 0' }] }),
      context,
    );
    const input = '{}\n{"a":null}\n{"a":1}';
    expect(await check([...rules, '-'], input)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('\n  r c: 2 records\n'),
    });
    expect(await check([...rules, '--output', 'json', '-'], input)).toEqual({
      code: 0,
      stdout: '',
      stderr: '{"skipped":[{"rule":"r","check":"c","records":2}]}\n',
    });
  });

  test('lists the checks whose meaning has changed, with the way back', async (context) => {
    const fields = [{ name: 'Class', type: 'string', optional: true }];
    const checks = [
      { name: 'cost', rule: 'Class == "Correction" || self.Cost > 0' },
      { name: 'rate', rule: 'self.err / self.total < 0.5' },
      { name: 'same', rule: 'Class in ["Correction"]' },
    ];
    const rules = rulesFile(ruleWith('r', { fields, checks }), context);
    const { code, stdout } = await check(rules);
    expect(code).toBe(0);
    expect(stdout.split('\n').filter((line) => line.startsWith('  r '))).toEqual([
      expect.stringMatching(/^  r cost: .*"!has\(self.Class\) \|\|"/),
      expect.stringMatching(/^  r rate: .*int\(\)/),
    ]);
    expect(await check([...rules, '--output', 'json'])).toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('r cost'),
    });
  });

  test('uses the rules of one gateway', async (context) => {
    const staging = ruleWith('strict', {
      gateway: 'staging',
      fields: [{ name: 'a', type: 'int' }],
    });
    const both = rulesFile(ruleWith('ours', {}) + staging, context);
    const codeOf = async (...args) => (await check([...args, '-'], '{}')).code;
    expect((await check(both)).stderr).toContain('(default, staging). Choose one with --gateway');
    expect(await codeOf(...both, '--gateway', 'default')).toBe(0);
    expect(await codeOf(...both, '--gateway', 'staging')).toBe(1);
    expect(await codeOf(...rulesFile(staging, context))).toBe(1);
  });

  test.each(['', '\uFEFF \r\n\n'])(
    'exits 2 for the input %j, which has no record',
    async (input) => {
      expect(await check([...BILLING, '-'], input)).toEqual({
        code: 2,
        stdout: '',
        stderr: expect.stringContaining('standard input holds no record'),
      });
    },
  );

  test('prints what the manual shows, for the rule that the manual shows', async () => {
    const manual = readFileSync(join(ROOT, 'docs/how-to/write-rules.md'), 'utf8');
    const { stdout } = await check([...BILLING, 'examples/rules/billing.jsonl']);
    expect(stdout).toContain('line 2: owner search: finops/billing Cost (expression)');
    expect(manual).toContain(stdout);
    for (const name of ['billing.yaml', 'ctrip.json']) {
      expect(manual).toContain(readFileSync(join(ROOT, 'examples/rules', name), 'utf8'));
    }
  });

  test.each([
    [
      'a byte order mark, CRLF and blank lines',
      `\uFEFF${RECORDS.replaceAll('\n', '\r\n \r\n')}`,
      [3, 7],
    ],
    ['no last line end', RECORDS.trim(), [2, 4]],
    ['UTF-16', Buffer.from(`\uFEFF${RECORDS}`, 'utf16le'), [2, 4]],
    [
      'a line longer than a chunk',
      RECORDS.replace('{', `{"pad":"${'é'.repeat(200_000)}",`),
      [2, 4],
    ],
    ['Latin-1, which the proxy would flag too', Buffer.from(RECORDS, 'latin1'), [2, 3, 4]],
  ])('reads standard input with %s', async (_, input, lines) => {
    const { stdout } = await check([...BILLING, '--output', 'json', '-'], input);
    expect(parseLines(stdout).map(({ line }) => line)).toEqual(lines);
  });

  test('reports a record before the input ends', async () => {
    const child = start([...BILLING, '--output', 'json', '-']);
    child.stdin.write('{"Id":0}\n');
    expect(String(await once(child.stdout, 'data'))).toContain('"line":1');
    child.stdin.end();
    expect(await once(child, 'close')).toEqual([1, null]);
  });

  test('keeps control characters of a record out of the terminal', async () => {
    const { stdout } = await check(
      [...BILLING, '-'],
      '{"Tags":{"team":"a\\n\\u001b[2Jb"}}\n\x1b[2J',
    );
    expect(stdout).toContain('a\\u000a\\u001b[2Jb');
    expect(stdout).not.toContain('\x1b');
  });

  test('takes the key, headers and timestamp of the records from flags', async () => {
    const order = '{"OrderId":"o1","Placed":"2024-09-01T00:04:00Z","Items":[{"Quantity":1}]}';
    const args = [
      '--rules',
      'examples/rules',
      '--topic',
      'orders.eu',
      '--header',
      'team=eu',
      '--output',
      'json',
      '-',
    ];
    expect(await check([...args, '--key', 'o1'], order)).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    });
    const { stdout } = await check([...args, '--timestamp', '2024-08-01T00:00:00Z'], order);
    expect(JSON.parse(stdout)).toMatchObject({
      owner: 'eu',
      violations: [{ check: 'OrderId' }, { check: 'Placed' }],
    });
  });

  test('checks only the rules when there is no file', async () => {
    expect(await check(['--rules', 'examples/rules'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('3 rules'),
    });
  });

  test('warns that a topic alone gives no records', async () => {
    const { stderr } = await check([...BILLING, '--topic', 'billing.costs']);
    expect(stderr).toContain('no record was checked');
  });

  test.each([
    [['--rules', 'examples/rules', '-'], 'Choose one with --topic'],
    [[...BILLING, '--topic', 'billing.cost', '-'], 'Did you mean "billing.costs"?'],
    [[...BILLING, 'absent.jsonl'], 'absent.jsonl: cannot be read'],
    [['--rules', 'package.json'], 'package.json:1: expected'],
    [[...BILLING, '--output', 'xml'], 'text, json'],
  ])('exits 2 for %j', async (args, message) => {
    expect(await check(args)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});
