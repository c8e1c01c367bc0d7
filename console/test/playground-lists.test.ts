import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadRules } from '@kafka-gatekeeper/rules';
import { afterAll, expect, test } from 'vitest';
import { listsToLend } from '../server/rules/lent-lists.ts';
import { manifestOf } from '../server/rules/manifest.ts';
import { Playground } from '../server/rules/playground.ts';
import { tryRules } from '../server/rules/try-rules.ts';

const RULE = `apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: costs, namespace: finops}
spec:
  topics: [t]
  lists: {ids: {file: ids.txt}}
  fields: [{name: id, type: string, rule: id in lists.ids}]
`;
const records = '{"id":"a1"}\n{"id":"b2"}';

const directory = mkdtempSync(join(tmpdir(), 'kafka-gatekeeper-playground-'));
afterAll(() => rmSync(directory, { recursive: true }));
writeFileSync(join(directory, 'rule.yaml'), RULE);
writeFileSync(join(directory, 'ids.txt'), 'a1\n');
const { rules: inForce } = await loadRules(directory);

const ADMIN = { seesAll: true } as any;
const memberOf = (team) => ({ seesAll: false, isInTeamOf: (owner) => owner === team }) as any;
const trialOf = (rules, access) => ({ rules, records, lent: listsToLend(rules, inForce, access) });
const problemsOf = async (rules, access) =>
  (await tryRules(trialOf(rules, access))).result.problems;
const ONLY_SECOND_FAILS = { verdicts: [{ violations: [] }, { violations: [{ check: 'id' }] }] };

test("an edit of a rule in force runs with its list, for the rule's team", async () => {
  const edited = manifestOf(inForce[0]).replace('name: costs', 'name: draft');
  const result = await new Playground().run(trialOf(edited, memberOf('finops')));
  expect(result).toMatchObject(ONLY_SECOND_FAILS);
  expect(JSON.stringify(result)).not.toMatch(/\ba1/);
});

test('another team cannot use that list, nor can a rule of another namespace', async () => {
  expect(await problemsOf(RULE, ADMIN)).toEqual([]);
  expect(await problemsOf(RULE, memberOf('web'))).toEqual([
    expect.stringContaining('Line 6: spec.lists.ids: only admins and the team of its rule'),
  ]);
  expect(await problemsOf(RULE.replace('finops', 'web'), ADMIN)).toEqual([
    expect.stringContaining('no rule in force in this namespace has such a list'),
  ]);
});

test('a file that exists and one that does not get the same answer, even for an admin', async () => {
  const naming = (name) => problemsOf(RULE.replace('ids.txt', join(directory, name)), ADMIN);
  expect(await naming('rule.yaml')).toHaveLength(1);
  expect(await naming('rule.yaml')).toEqual(await naming('absent'));
});

test('anybody can paste a ConfigMap with the rule', async () => {
  const rule = RULE.replace('file: ids.txt', 'configMap: {name: mine, key: ids}');
  const pasted = `${rule}---\n{kind: ConfigMap, metadata: {name: mine}, data: {ids: a1}}`;
  expect(await tryRules(trialOf(pasted, memberOf('web')))).toMatchObject({
    result: ONLY_SECOND_FAILS,
  });
});
