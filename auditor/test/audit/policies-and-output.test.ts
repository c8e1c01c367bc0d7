import { auditPolicy } from '@kafka-gatekeeper/crds';
import { expect, test } from 'vitest';
import { policyFor } from '../../src/log-reader/policies.ts';
import { verdictTable } from '../../src/terminal/render.ts';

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
    }),
    policy('finops', { topics: ['billing.costs'], consumerGroups: ['warehouse'], owner: 'money' }),
  ];
  expect(policyFor(policies, 'billing.costs')).toEqual({
    name: 'finops/p',
    owner: 'money',
    groups: ['warehouse', 'archive'],
    deadline_ms: 60_000,
    full: true,
  });
  expect(policyFor(policies, 'other')?.owner).toBe('platform');
  expect(policyFor(policies.slice(1), 'other')).toBeUndefined();
});

test("a group's name cannot send control codes to a terminal", () => {
  const table = verdictTable([{ topic: 't', partition: 0, group: 'a\u001b[2J\nb', ranges: [] }]);
  expect(table).toContain('a\\x1b[2J\\x0ab');
});
