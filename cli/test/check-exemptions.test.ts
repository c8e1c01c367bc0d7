import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { directoryOf, resource } from '../../packages/rules/test/rules.ts';

const COMMAND = join(import.meta.dirname, '../../dist/kafka-gatekeeper.js');
const RULE = resource({
  owner: { key: 'team' },
  fields: [{ name: 'cost', type: 'double' }],
  exemptions: [
    { owner: 'legacy', until: '2999-01-01' },
    { owner: 'web', until: '2020-01-01' },
  ],
});

function check(teams, ...flags) {
  const rules = directoryOf({ 'rules.json': JSON.stringify(RULE) });
  const input = teams.map((team) => JSON.stringify({ team })).join('\n');
  const args = [COMMAND, 'check', '--rules', rules, ...flags, '-'];
  return spawnSync(process.execPath, args, { input, encoding: 'utf8' });
}

test('exempt violations are reported, and do not fail the check', () => {
  expect(check(['legacy', 'legacy'])).toMatchObject({
    status: 0,
    stdout: `
Exempt, so neither enforced nor alerted:
  owner legacy: rule cost (missing): 2 records, until 2999-01-01T00:00:00Z
2 records checked, none invalid, and 2 exempt violations.
`,
  });
});

test('as JSON, standard output has only the record whose exemption has ended', () => {
  const { status, stdout, stderr } = check(['legacy', 'web'], '--output', 'json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ line: 2, owner: 'web' });
  expect(JSON.parse(stderr).exempt).toMatchObject([{ owner: 'legacy', check: 'cost', records: 1 }]);
});
