/** Who may read which records, and what happens around a read. No request reaches Kafka. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadRules, parseRules, recordView } from '@kafka-gatekeeper/rules';
import { createLogger } from '@kafka-gatekeeper/service';
import { DEAD_LETTER_HEADER } from '@kafka-gatekeeper/stored';
import { afterAll, describe, expect, test } from 'vitest';
import { Access } from '../server/access/access.ts';
import type { Reader } from '../server/access/record-grants.ts';
import { OwnerTeams } from '../server/access/teams.ts';
import { RecordFilter } from '../server/records/record-filter.ts';
import { packRules, unpackRules } from '../server/records/rules-in-force.ts';
import { whyClosed } from '../server/records/topic-access.ts';

const folder = mkdtempSync(join(tmpdir(), 'record-access-'));
afterAll(() => rmSync(folder, { recursive: true }));

const rule = (name: string, spec: object) =>
  JSON.stringify({
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'GatekeeperRule',
    metadata: { name, namespace: 'finops' },
    spec: { samples: {}, fields: [{ name: 'cost', type: 'int' }], ...spec },
  });
const byTeam = { owner: { key: 'team' }, deadLetter: { topic: 'dead' } };
const rulesOf = (...documents: string[]) => parseRules(documents.join('\n---\n'), 'rules.yaml');
const RULES = rulesOf(rule('costs', { topics: ['costs', 'salaries'], ...byTeam }));

const all = (topics: string) => ({ topics, ownOnly: false });
const own = (topics: string) => ({ topics, ownOnly: true });
const inGroups = (...groups: string[]) => new OwnerTeams([]).pack(groups);
function reader(grants: Reader['grants'], groups = ['payments']): Reader {
  return { name: 'pat', grants, groups: inGroups(...groups), ownerGroups: [['search', 'finders']] };
}

function letterFrom(topic: string) {
  const header = { version: 1, id: 'a', topic, partition: 0, offset: 0, timestamp: 1 };
  const rest = { fate: 'withheld', transactional: false, clientId: null, violations: [] };
  return { [DEAD_LETTER_HEADER]: JSON.stringify({ ...header, ...rest, owner: 'payments' }) };
}

function sees(who: Reader, topic: string, value: object, headers = {}, rules = RULES) {
  const view = recordView({ value: JSON.stringify(value), headers });
  return new RecordFilter(who, rules, 'gk').mayRead(topic, view);
}

describe('a grant', () => {
  const adminTokenFile = join(folder, 'admin');
  writeFileSync(adminTokenFile, 'secret ann');
  const oidc = { viewerGroups: ['*'], viewerDomains: [], ownerGroups: [] } as never;
  const open = (options: object) =>
    new Access(
      { adminTokenFile, publicUrl: new URL('http://localhost'), ...options },
      { host: '127.0.0.1', loopback: true },
      undefined,
      createLogger('silent'),
    );
  const recordGrants = [
    { to: 'token', name: 'ann', ...all('a') },
    { to: 'group', name: 'finance', ...all('b') },
    { to: 'group', name: '*', ...own('c') },
  ];

  test('goes to a token by its name and to a person by group, and never the other way', () => {
    const access = open({ oidc, recordGrants });
    const grantsOf = (name: string, groups?: string) =>
      access.readerOf({ name, role: 'admin', groups }).grants;
    expect(grantsOf('ann')).toEqual([all('a')]);
    expect(grantsOf('finance')).toEqual([]);
    expect(grantsOf('ann', '')).toEqual([own('c')]);
    expect(grantsOf('bo', inGroups('x', 'finance'))).toEqual([all('b'), own('c')]);
  });

  test('to a group stops the start if there is no provider', () => {
    expect(() => open({ recordGrants })).toThrow('group:finance needs --oidc-issuer');
  });

  test.for([
    ['gk.quality', all('gk.quality'), /internal/],
    ['__consumer_offsets', all('__*'), /internal/],
    ['_schemas', all('*'), /no grant/],
    ['costs2', all('costs'), /no grant/],
    ['dead', all('dead'), /holds dead letters/],
    ['clicks', own('*'), /no rule in force says who owns/],
    ['costs', own('cost*'), /^open$/],
    ['dead', own('cost*'), /^open$/],
  ] as const)('on %s, given as %o', ([topic, grant, answer]) => {
    expect(whyClosed(reader([grant]), topic, RULES.rules, 'gk') ?? 'open').toMatch(answer);
  });
});

describe("a grant on one's own records", () => {
  const pat = reader([own('costs')], ['payments', 'finders', 'unknown']);

  test("opens those of the caller's owners, and none with no known owner", () => {
    const teams = ['payments', 'search', 'finders2', 'unknown', undefined];
    expect(teams.filter((team) => sees(pat, 'costs', { team }))).toEqual(['payments', 'search']);
  });

  test('opens to a token the records of the owner of its name', () => {
    const token = { ...pat, name: 'search', groups: undefined };
    expect(sees(token, 'costs', { team: 'search' })).toBe(true);
    expect(sees(token, 'costs', { team: 'payments' })).toBe(false);
  });

  test('opens no record that the rule leaves out', () => {
    const rules = rulesOf(rule('costs', { topics: ['costs'], when: 'self.on == true', ...byTeam }));
    expect(sees(pat, 'costs', { team: 'payments', on: true }, {}, rules)).toBe(true);
    expect(sees(pat, 'costs', { team: 'payments', on: false }, {}, rules)).toBe(false);
  });

  test("does not hand every record to the default owner of somebody's second rule", () => {
    const onlooker = rule('onlooker', { topics: ['costs'], owner: { default: 'staff' } });
    const rules = rulesOf(onlooker, rule('costs', { topics: ['costs'], ...byTeam }));
    const staff = reader([own('costs')], ['staff']);
    expect(sees(pat, 'costs', { team: 'payments' }, {}, rules)).toBe(true);
    expect(sees(staff, 'costs', { team: 'payments' }, {}, rules)).toBe(false);
    expect(sees(staff, 'costs', {}, {}, rules)).toBe(false);
    expect(sees(staff, 'costs', {}, {}, rulesOf(onlooker))).toBe(true);
  });

  test('opens nothing through a rule without samples, which any observer may write', () => {
    const owner = { key: 'absent', default: 'staff' };
    const claim = rule('claim', { topics: ['costs'], owner, samples: undefined });
    const whole = rule('whole', { topics: ['costs'], owner: { default: 'payments' } });
    const staff = reader([own('costs')], ['staff']);
    for (const rules of [rulesOf(claim), rulesOf(claim, whole)])
      expect(sees(staff, 'costs', {}, {}, rules)).toBe(false);
    expect(sees(pat, 'costs', {}, {}, rulesOf(claim, whole))).toBe(true);
    expect(whyClosed(staff, 'costs', rulesOf(claim).rules, 'gk')).toContain('a rule with samples');
  });
});

describe('a dead letter', () => {
  test('needs the grant on the topic that it came from', () => {
    const pat = reader([all('costs'), all('dead')]);
    expect(sees(pat, 'dead', {}, letterFrom('costs'))).toBe(true);
    expect(sees(pat, 'dead', {}, letterFrom('salaries'))).toBe(false);
    expect(sees(pat, 'dead', {})).toBe(false);
  });

  test('belongs to its owner by the rules in force, whatever its header says', () => {
    const pat = reader([own('costs'), all('dead')]);
    expect(sees(pat, 'dead', { team: 'payments' }, letterFrom('costs'))).toBe(true);
    expect(sees(pat, 'dead', { team: 'search' }, letterFrom('costs'))).toBe(false);
  });

  test("is judged by all of its source's rules, in whichever topic it lies", async () => {
    const everywhere = rule('everywhere', {
      topics: ['old', 'costs'],
      owner: { default: 'staff' },
    });
    const inForce = rulesOf(everywhere, rule('costs', { topics: ['costs'], ...byTeam }));
    const staff = reader([all('old'), own('costs')], ['staff']);
    const rules = await unpackRules(packRules(inForce, 'old', staff), {});
    expect(sees(staff, 'old', { team: 'payments' }, letterFrom('costs'), rules)).toBe(false);
    expect(sees(staff, 'old', { team: 'staff' }, letterFrom('costs'), rules)).toBe(true);
  });

  test('stays private in a topic that no rule names any more', () => {
    const pat = reader([all('old'), all('costs')]);
    expect(sees(pat, 'old', {}, letterFrom('costs'))).toBe(true);
    expect(sees(pat, 'old', {}, letterFrom('salaries'))).toBe(false);
    expect(sees(pat, 'old', {}, { [DEAD_LETTER_HEADER]: '{"version":2}' })).toBe(false);
    expect(sees(reader([all('costs')]), 'old', {}, letterFrom('costs'))).toBe(false);
  });
});

test('the rules in force reach a thread with their lists, after the files have gone', async () => {
  const directory = mkdtempSync(join(folder, 'rules-'));
  const lists = { teams: { file: 'teams.txt' }, costs: { values: [1] } };
  const fields = [{ name: 'team', type: 'string', rule: 'team in lists.teams' }];
  writeFileSync(join(directory, 'teams.txt'), 'payments\n');
  writeFileSync(join(directory, 'a.yaml'), rule('a', { topics: ['costs'], lists, fields }));
  const inForce = await loadRules(directory);
  rmSync(directory, { recursive: true });

  const rules = await unpackRules(structuredClone(packRules(inForce, 'costs', reader([]))), {});
  const faults = (team: string) =>
    rules!.forTopic('costs')!.validate(recordView({ value: JSON.stringify({ team }) })).violations;
  expect(rules!.rules).toEqual(inForce.rules);
  expect(faults('payments')).toEqual([]);
  expect(faults('search')).toMatchObject([{ rule: 'finops/a', check: 'team' }]);
});
