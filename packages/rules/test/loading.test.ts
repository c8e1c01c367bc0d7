import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gatekeeperRule } from '@kafka-gatekeeper/crds';
import { describe, expect, test } from 'vitest';
import { checkRule, loadRules, parseRules, recordView } from '../src/index.ts';
import { directoryOf, needSharedData, reasons, resource, shard, SHARED_DATA } from './rules.ts';

const HEAD = `apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: billing, namespace: finops}
spec:
  topics: [costs]
`;
const RULE = `${HEAD}  fields:\n    - {name: Cost, type: double}\n`;
const POLICY = HEAD.replace('GatekeeperRule', 'AuditPolicy');

describe('formats', () => {
  test("Ctrip's file loads unchanged", async (context) => {
    needSharedData(context);
    const validator = (await loadRules(`${SHARED_DATA}/ctrip-rules.json`)).forTopic('fake.topic');
    const verdict = validator.validate(recordView({ value: '{"Name":"ads","Timestamp":0}' }));
    expect([verdict.owner, reasons(verdict)]).toEqual(['ads', 'Timestamp:expression']);
  });

  test('the Ctrip format takes synonyms in any case, empty strings, and a topic twice', () => {
    const SchemaRules = ['Long', 'FLOAT', 'Boolean', 'object', 'array', 'DateTime', 'String'].map(
      (Type) => ({ Name: Type, Type, Rule: '' }),
    );
    const Topics = [
      { Name: 't', Owner: { Key: '' }, SchemaRules },
      { Name: 't', Owner: null },
    ];
    const { rules } = parseRules(`// ours\n${JSON.stringify({ Topics }, null, '\t')}`, 'r.json');
    expect(rules[0].spec.fields.map(({ type }) => type).join()).toBe(
      'int,double,bool,map,list,timestamp,string',
    );
    expect(rules.map(({ metadata }) => metadata.name)).toEqual(['t', 't#2']);
  });

  test.each([
    ['a byte order mark', `\uFEFF${RULE}`],
    ['CRLF', RULE.replaceAll('\n', '\r\n')],
    ['comments and empty documents', `# ours\n---\n---\n${RULE}  checks:\n  # - none yet\n---\n`],
    ['UTF-16', Buffer.from(`\uFEFF${RULE}`, 'utf16le')],
  ])('a file with %s means the same as a clean one', async (_, content) => {
    const { revision } = await loadRules(directoryOf({ 'r.yaml': content }));
    expect(revision).toBe(parseRules(RULE, 'clean.yaml').revision);
  });

  test('a file holds several documents, a list, or only a policy', () => {
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [resource({})] });
    const { rules, policies } = parseRules(`${RULE}---\n${POLICY}---\n${list}`, 'r.yaml');
    expect([rules.length, policies.length]).toEqual([2, 1]);
    expect(parseRules(POLICY, 'p.yaml').forTopic('costs')).toBeUndefined();
  });

  test('a directory is read without its hidden files, other files and folders', async () => {
    const directory = directoryOf({
      'a.yaml': RULE,
      'b.YML': POLICY,
      '.a.yaml': '{',
      'a.yaml~': '{',
      'README.md': '{',
    });
    mkdirSync(join(directory, 'old.yaml'));
    expect(await loadRules(directory)).toMatchObject({ rules: [{}], policies: [{}] });
  });

  test.each(['team', 'team/deep/er', 'team.yaml'])('rules in %s/ are an error', async (folder) => {
    const directory = directoryOf({ 'a.yaml': POLICY });
    mkdirSync(join(directory, folder), { recursive: true });
    writeFileSync(join(directory, folder, 'sample.json'), '{"Cost": 1}');
    symlinkSync(directory, join(directory, folder, 'loop'));
    expect((await loadRules(directory)).policies).toHaveLength(1);
    for (const content of [RULE, '{"Topics": []}', Buffer.from(`\uFEFF${RULE}`, 'utf16le')]) {
      writeFileSync(join(directory, folder, 'b.yml'), content);
      await expect(loadRules(directory)).rejects.toThrow(
        `${folder}/b.yml: rules in a subdirectory are not loaded`,
      );
    }
  });

  test("a ConfigMap's own folders are no subdirectories, but a path in its items is", async () => {
    const directory = directoryOf({});
    mkdirSync(join(directory, '..2024_01/team'), { recursive: true });
    writeFileSync(join(directory, '..2024_01/a.yaml'), POLICY);
    writeFileSync(join(directory, '..2024_01/team/b.yaml'), RULE);
    symlinkSync('..2024_01', join(directory, '..data'));
    symlinkSync('..data/a.yaml', join(directory, 'a.yaml'));
    expect((await loadRules(directory)).policies).toHaveLength(1);
    symlinkSync('..data/team', join(directory, 'team'));
    await expect(loadRules(directory)).rejects.toThrow('team/b.yaml: rules in a subdirectory');
  });

  test('topics match by name or by prefix, each rule once', () => {
    const items = [['a.b', 'a.*'], ['a.b.c'], ['*']].map((topics, index) =>
      resource({ topics }, `r${index}`),
    );
    const ruleSet = parseRules(JSON.stringify({ kind: 'List', items }), 'r.json');
    const matching = (topic) =>
      ruleSet
        .forTopic(topic)
        .rules.map(({ metadata }) => metadata.name)
        .join();
    expect(['a.b', 'a.b.c', 'a.', 'a'].map(matching)).toEqual(['r0,r2', 'r0,r1,r2', 'r0,r2', 'r2']);
  });
});

describe('rendered files', () => {
  test('of a resource in two shards, the higher generation is in force', async () => {
    const version = (generation) => shard(resource({}, 'moved', { generation }));
    for (const [a, b] of [
      [1, 2],
      [2, 1],
    ]) {
      const { rules } = await loadRules(
        directoryOf({ 'a.json': version(a), 'b.json': version(b) }),
      );
      expect(rules.map(({ metadata }) => metadata.generation)).toEqual([2]);
    }
  });

  test("one team's resource never stops the others", () => {
    const { rules, skipped } = parseRules(
      shard(
        resource({ checks: [{ name: 'c', rule: '1 +' }] }, 'broken'),
        resource({ fromTheFuture: true }, 'newer'),
        resource({ deadLetter: { topic: 'dead' } }, 'a'),
        resource({ topics: ['dead'] }, 'b'),
      ),
      'shard.json',
    );
    expect(rules.map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
    expect(skipped).toEqual([
      expect.stringContaining('fromTheFuture'),
      expect.stringContaining('GatekeeperRule broken is not in force'),
    ]);
  });

  test('the gateway is passed on, but is not itself a rule set', async () => {
    const gateway = JSON.stringify({
      ...JSON.parse(shard()),
      kind: 'RenderedGateway',
      brokerIds: [7],
    });
    expect(
      (await loadRules(directoryOf({ 'g.json': gateway, 's.json': shard() }))).gateway.brokerIds,
    ).toEqual([7]);
    await expect(loadRules(directoryOf({ 'g.json': gateway }))).rejects.toThrow('holds no rules');
  });
});

describe('errors', () => {
  const check = (rule) => `${RULE}  checks:\n    - name: c\n      rule: ${rule}\n`;
  const ctrip = (field) =>
    `{"Topics": [\n{"Name": "t", "SchemaRules": [\n{"Name": "Cost", ${field}}]}]}`;

  test.each([
    [`${HEAD}  feilds: []`, 'r:6: spec.feilds: unknown key "feilds". Did you mean "fields"?'],
    [`${HEAD}  feilds:`, 'r:6: spec.feilds: unknown key'],
    [
      `${POLICY}---\n${RULE.replace('double', 'duoble')}`,
      /r:13: spec.fields\[0\].type: .* Did you mean "double"\?/,
    ],
    [`${HEAD}  action: reject`, /r:6: spec.action: .* Did you mean "Reject"\?/],
    [RULE.replace(', type: double', ''), 'r:7: spec.fields[0].type: is required'],
    [RULE.replace('[costs]', 'costs'), 'r:5: spec.topics: must be a list, but is "costs"'],
    [RULE.replace('[costs]', '["a*b"]'), 'r:5: spec.topics[0]: must be a topic name, or a prefix'],
    [
      RULE.replace('GatekeeperRule', 'GateKeeperRules'),
      /r:2: kind: .* Did you mean "GatekeeperRule"\?/,
    ],
    [
      `${RULE}    - {name: Cost, type: int}`,
      'r:8: spec.fields[1].name: another field or check is named',
    ],
    [`${RULE}    - {name: Cost.net, type: int}`, 'Cost must be a map'],
    [`${RULE}  topics: [b]`, 'r:8: a key is given twice: topics'],
    [
      `${RULE}---\n${RULE}`,
      'r:11: metadata.name: GatekeeperRule finops/billing is already defined in r, line 1',
    ],
    [
      check('0 < Cots'),
      'r:10: spec.checks[0].rule: unknown variable Cots. Did you mean "Cost"?\n    0 < Cots\n        ^',
    ],
    [check('Cost > "0"'), 'operator > does not apply to double and string'],
    [check('Cost * size("a") > 0'), 'Convert one with double()'],
    [check('Cost + 1'), 'must be true or false, but its type is double'],
    [check('Cost = 0'), 'To compare, write =='],
    [check('Cost => 0'), 'To compare, write >='],
    [check('Cost >'), 'syntax error'],
    [check('has(Cost)'), 'has(self.Cost)'],
    [check('math.abz(Cost) > 0'), 'Did you mean "math.abs"?'],
    [check('_weigh(true)'), 'unknown function'],
    [check('kafka.header.a == "b"'), 'Did you mean "headers"?'],
    [check('kafka.timestamp < now()'), 'There is no clock'],
    [check('kafka.key.matches("(?=a)")'), 'matches(): error parsing regexp'],
    [check('kafka.timestamp > timestamp("2024-02-30T00:00:00Z")'), 'not a real RFC 3339 time'],
    [check(`'${'!'.repeat(4000)}true'`), 'nested deeper than 250'],
    [check('!has(self.a) || true'), /r:10: YAML reads a leading "!" as a tag.*single quotes/],
    [check('! has(self.a)'), /r:10: YAML reads a leading "!" as a tag/],
    [
      `${HEAD}  deadLetter: {topic: __consumer_offsets}`,
      'r:6: spec.deadLetter.topic: __consumer_offsets is an internal',
    ],
    [`${HEAD}  deadLetter: {topic: kafka-gatekeeper.reports}`, 'is an internal topic'],
    [
      `${HEAD}  deadLetter: {topic: t}\n---\n${JSON.stringify(resource({}, 'other'))}`,
      't is matched by rule other',
    ],
    [
      ctrip('"Type": "int", "Optinal": true'),
      'r:3: Topics[0].SchemaRules[0].Optinal: unknown key "Optinal". Did you mean "Optional"?',
    ],
    [
      ctrip('"Type": "int", "Rule": "cost > 0"'),
      'r:3: Topics[0].SchemaRules[0].Rule: unknown variable cost. Did you mean "Cost"?',
    ],
    [
      ctrip('"Type": "strng"'),
      /r:3: Topics\[0\].SchemaRules\[0\].Type: .* Did you mean "string"\?/,
    ],
    [ctrip('"Type": "int"').slice(0, -2), /r:3: syntax error/],
    ['{"topics": []}', 'Did you mean "Topics"?'],
    [ctrip('"Type": "int"').replace('Cost', 'Cost '), 'Name: starts or ends with a space'],
    [`\`\`\`yaml\n${RULE}`, 'r:1: this is a Markdown fence'],
    [RULE.replace(': ', ':\u00a0'), 'r:1: this line has a no-break space'],
    ['# nothing\n', 'the file is empty'],
    ['just words', 'expected a GatekeeperRule'],
    [
      shard().replace('"formatVersion":1', '"formatVersion":2'),
      'formatVersion: is 2, and this kafka-gatekeeper reads up to 1',
    ],
  ])('bad file %# is refused with its place and cause', (text, message) => {
    expect(() => parseRules(text, 'r')).toThrow(message);
  });

  test('a missing file and one in another encoding are named', async () => {
    const directory = directoryOf({ 'r.yaml': Buffer.from(`${RULE}# caf\xe9`, 'latin1') });
    await expect(loadRules(directory)).rejects.toThrow('r.yaml:8: this is not UTF-8');
    await expect(loadRules(join(directory, 'gone'))).rejects.toThrow(
      'gone: cannot be read: no such file',
    );
  });

  test('checkRule gives every problem with its field and column', () => {
    const rule = resource({
      fields: [{ name: 'a', type: 'int', rule: 'a > b' }],
      deadLetter: { topic: 't' },
    });
    expect(checkRule(gatekeeperRule.parse(rule))).toMatchObject([
      { field: 'spec.fields[0].rule', expression: 'a > b', column: 5 },
      { field: 'spec.deadLetter.topic' },
    ]);
  });
});

test('the first version of each file format still loads', async () => {
  const ruleSet = await loadRules(join(import.meta.dirname, 'fixtures/v1'));
  const { violations } = ruleSet.forTopic('billing.costs').validate(recordView({ value: '{}' }));
  expect([...new Set(violations.map(({ rule }) => rule))]).toEqual([
    'finops/billing',
    'billing.costs',
    'finops/ids',
  ]);
  expect(ruleSet).toMatchObject({ gateway: { brokerIds: [1, 7] }, skipped: [] });
});
