import { auditPolicy } from '@kafka-gatekeeper/crds';
import { isIgnored } from '@kafka-gatekeeper/ledger';
import { expect, test } from 'vitest';
import { policyFor } from '../src/log-reader/policies.ts';
import { verdictTable } from '../../cli/src/audit/render.ts';

const policy = (namespace: string, spec: object) =>
  auditPolicy.parse({
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'AuditPolicy',
    metadata: { name: 'p', namespace },
    spec,
  });

test('the closest policy names the owner, and the strictest settings of all apply', () => {
  const policies = [
    policy('platform', {
      topics: ['*'],
      consumerGroups: ['archive'],
      deadline: '1m',
      brokerTier: 'Full',
      maxUnverifiablePercent: 1,
      fetchedBy: [{ group: 'spark-*', clients: ['executor-*'] }],
    }),
    policy('finops', { topics: ['billing.costs'], consumerGroups: ['warehouse'], owner: 'money' }),
  ];
  expect(policyFor(policies, 'billing.costs')).toEqual({
    name: 'finops/p',
    owner: 'money',
    groups: ['warehouse', 'archive'],
    deadline_ms: 60_000,
    full: true,
    ignored_groups: [],
    fetched_by: [{ group: 'spark-*', clients: ['executor-*'] }],
    max_unverifiable_percent: 1,
  });
  expect(policyFor(policies, 'other')?.owner).toBe('platform');
  expect(policyFor(policies.slice(1), 'other')).toBeUndefined();
});

test.for<[string[][], string[]]>([
  [[['mirror-*']], ['mirror-eu', 'mirror-us']],
  [[['mirror-*'], []], []],
  [[['mirror-*'], ['mirror-eu', 'warehouse']], ['mirror-eu']],
  [[['*'], ['mirror-*'], ['mirror-u*', 'warehouse']], ['mirror-us']],
])('of policies that ignore %j, a group is left out only if all ignore it', ([lists, leftOut]) => {
  const policies = lists.map((ignoreGroups, at) =>
    policy(`team-${at}`, { topics: ['billing'], ignoreGroups }),
  );
  const joined = { policy: policyFor(policies, 'billing')! };
  const groups = ['mirror-eu', 'mirror-us', 'warehouse'];
  expect(groups.filter((group) => isIgnored(joined, group))).toEqual(leftOut);
});

test("a group's name cannot send control codes to a terminal", () => {
  const table = verdictTable([{ topic: 't', partition: 0, group: 'a\u001b[2J\nb', ranges: [] }]);
  expect(table).toContain('a\\u001b[2J\\u000ab');
});
