import { expect, test } from 'vitest';
import { parseRules } from '../src/index.ts';

function load(lines: string) {
  const head = `apiVersion: kafka-gatekeeper.io/v1alpha1
kind: AuditPolicy
metadata: {name: billing}
spec:
  topics: [billing.costs]
  consumerGroups: [warehouse]
`;
  return parseRules(`${head}  ${lines}\n`, 'policy.yaml').policies[0]!.spec;
}

test('a policy ignores no group, and allows a small share of doubt, unless it says otherwise', () => {
  expect(load('')).toMatchObject({ ignoreGroups: [], fetchedBy: [], maxUnverifiablePercent: 5 });
  expect(load('maxUnverifiablePercent: 0.5').maxUnverifiablePercent).toBe(0.5);
  expect(load('ignoreGroups: [warehouse-*]').ignoreGroups).toEqual(['warehouse-*']);
  expect(load('fetchedBy: [{group: warehouse}]').fetchedBy).toEqual([
    { group: 'warehouse', clients: [] },
  ]);
});

test.for([
  [
    'ignoreGroups: [mirror, ware*]',
    'policy.yaml:7: spec.ignoreGroups[1]: "ware*" leaves out the group "warehouse", which consumerGroups requires',
  ],
  [
    'ignoreGroups: [spark*]\n  fetchedBy: [{group: spark-1}]',
    'policy.yaml:7: spec.ignoreGroups[0]: "spark*" leaves out the group "spark-1", which fetchedBy describes',
  ],
  [
    'fetchedBy: [{group: a}, {group: a}]',
    'policy.yaml:7: spec.fetchedBy[1].group: "a" is listed twice',
  ],
  [
    'ignoreGroups: ["*-mirror"]',
    'spec.ignoreGroups[0]: must be a name, or a prefix that ends in *',
  ],
  ['maxUnverifiablePercent: 101', 'policy.yaml:7: spec.maxUnverifiablePercent: '],
  ['maxUnverifiablePercent: 5%', 'policy.yaml:7: spec.maxUnverifiablePercent: '],
])('%j is refused, with its place', ([lines, message]) => {
  expect(() => load(lines!)).toThrow(message);
});
