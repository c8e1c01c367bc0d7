import { parseRules } from '@kafka-gatekeeper/rules';
import { expect, test } from 'vitest';
import { yamlToApply } from '../server/rules/manifest.ts';

const toApply = (text) => yamlToApply(text, parseRules(text, 'pasted').rules);

const PASTED = `# Owned by finance.
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: orders}
spec:
  topics: [orders]   # and no other
  fields:
    - {name: total, type: int, optional: true}
---
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: AuditPolicy
metadata: {name: orders}
spec: {topics: [orders], consumerGroups: [warehouse]}
`;

test('the YAML to apply keeps comments, layout and other resources', () => {
  expect(toApply(PASTED)).toBe(PASTED);
});

test('a word that kubectl would take for a boolean gets quotes', () => {
  expect(toApply(PASTED.replace('total', 'on'))).toBe(PASTED.replace('total', '"on"'));
});

test("Ctrip's format becomes a resource", () => {
  const Topics = [{ Topic: 'orders', Rules: [] }];
  const [rule] = parseRules(PASTED, 'pasted').rules;
  expect(yamlToApply(JSON.stringify({ Topics }), [rule])).toContain('kind: GatekeeperRule\n');
});
