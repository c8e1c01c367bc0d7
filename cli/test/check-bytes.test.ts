/** `check` on records that are bytes. Those that name a schema in a registry are tried in e2e/. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';

const COMMAND = join(import.meta.dirname, '../../dist/kafka-gatekeeper.js');
const directory = mkdtempSync(join(tmpdir(), 'kafka-gatekeeper-check-'));
afterAll(() => rmSync(directory, { recursive: true }));

const RULE = `apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: costs}
spec:
  topics: [costs]
  schema:
    avro: '{"type":"record","name":"Cost","fields":[{"name":"team","type":"string"},{"name":"cost","type":"int"}]}'
  owner: {key: team}
  fields:
    - {name: cost, type: int, rule: cost >= 0}
`;
/** The team "web" with a cost of 5, whose last byte is a line feed, and with a cost of -2. */
const GOOD = Buffer.from('067765620a', 'hex');
const BAD = Buffer.from('0677656203', 'hex');

function check(args, input, rule = RULE) {
  writeFileSync(join(directory, 'rules.yaml'), rule);
  const all = [COMMAND, 'check', '--rules', 'rules.yaml', ...args];
  return spawnSync(process.execPath, all, { cwd: directory, input, encoding: 'utf8' });
}

test.each([
  ['json', '{"team":"web","cost":5}\n{"team":"web","cost":-2}\n'],
  ['base64', `\uFEFF${GOOD.toString('base64')}\r\n"${BAD.toString('base64url')}"\r\n\r\n`],
  ['hex', '06 77 65 62 0A\n0x0677656203'],
])('--input %s gives the same verdicts, with decoded values', (format, input) => {
  const { status, stdout } = check(['--input', format, '-'], input);
  expect(stdout).toMatch(/^line 2: owner web: .*cost \(expression\).*\n +cost = -2\n/);
  expect(stdout).toContain('2 records checked, 1 invalid');
  expect(status).toBe(1);
});

test("a line may be in Protobuf's own JSON, and one that is unclear is named", () => {
  const source = 'syntax = "proto3"; message Cost { string team = 1; int64 cost = 2; }';
  const rule = RULE.replace(/avro: .*/, `protobuf: {source: '${source}'}`);
  const { status, stdout, stderr } = check(['-'], '{}\n{"cost":"-2"}\n{"cots":"1"}\n', rule);
  expect(stdout).toMatch(/^line 2: [^\n]*\n +cost = -2\n$/);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/line 3 .*cots.*"cost"/)]);
});

test("with no schema, lines in Avro's own JSON get the name of the flag", () => {
  const { stderr } = check(['-'], '{"cost":{"int":5}}\n', RULE.replace(/ +schema:\n.*\n/, ''));
  expect(stderr).toMatch(/Avro's own JSON.*--schema-registry/);
});

test("a raw record may end in kcat's line feed, or in one of its own", () => {
  for (const input of [GOOD, Buffer.concat([GOOD, Buffer.from('\n')])]) {
    expect(check(['--input', 'raw', '-'], input).stdout).toBe('1 record checked, none invalid.\n');
  }
});

test('a key and a header may be bytes', () => {
  const rule = `${RULE}    - {name: kafka.key.id, type: int, rule: kafka.key.id == 7}
  key: {protobuf: {source: 'syntax = "proto3"; message Key { int32 id = 1; }'}}
  checks:
    - {name: region, rule: 'kafka.headers["region"] == "eu"'}
`;
  const flags = ['--input=raw', '--key=hex:0808', '--header=region=base64:ZXU=', '-'];
  const { stdout } = check(flags, GOOD, rule);
  expect(stdout).toContain('kafka.key.id = 8');
  expect(stdout).toContain('(1 violation, 1 owner)');
});

test.each([
  [BAD, '--input raw'],
  [`${BAD.toString('base64')}\n`, '--input base64'],
  [`${BAD.toString('hex')}\n`, '--input hex'],
])('bytes that are given as JSON get the name of the flag: %s', (input, flag) => {
  const { status, stderr } = check(['-'], input);
  expect([status, stderr]).toEqual([1, expect.stringContaining(flag)]);
});

test('bytes that do not decode are shown as escapes', () => {
  const { stdout } = check(['--input', 'hex', '-'], 'ff1b5b324a9b');
  expect(stdout).toContain(String.raw`value = \xff\x1b[2J\x9b`);
});

test('a line that is not in the encoding is named', () => {
  const { status, stderr } = check(['--input', 'hex', '-'], '067765620a\n06776\n');
  expect([status, stderr]).toEqual([2, expect.stringContaining('line 2 is not hex')]);
});

test('lines that end in CR alone are not joined into one record', () => {
  const { status, stderr } = check(['--input', 'hex', '-'], '067765620a\r0677656203\r');
  expect([status, stderr]).toEqual([2, expect.stringContaining('not CR alone')]);
});

test('a field that the schema lacks is reported with its line, with no record', () => {
  const { status, stderr } = check([], '', `${RULE}    - {name: taem, type: string}\n`);
  expect(stderr).toMatch(/^warning: rules.yaml:11: spec.fields\[1\].*no field "taem".*"team"/);
  expect(status).toBe(1);
});
