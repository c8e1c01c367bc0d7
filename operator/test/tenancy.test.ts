import { gatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { planRules } from '../src/plan/rule-plan.ts';
import { tenancyPolicyOf } from '../src/plan/tenancy.ts';
import { configWith, submit } from './samples.ts';

/** Plans one rule of a namespace that has the given rights, after an earlier plan. */
function plan(spec, allow, previous = []) {
  const grants = [{ namespace: 'a', topics: ['t'], allow }];
  const policy = tenancyPolicyOf(configWith({ tenancy: { grants } }));
  const validations = [submit('a/r', spec)];
  const { shards, outcomes } = planRules({ validations, previous, policy, isLoaded: () => true });
  return { shards, ...outcomes.get('GatekeeperRule/a/r') };
}

const field = (action) => ({ name: 'cost', type: 'double', action });
const check = (action) => ({ name: 'positive', rule: 'cost > 0', action });

test.each([
  [{ fields: [field()], checks: [check('Reject')] }, 'spec.checks[0].action Reject'],
  [{ fields: [field('Quarantine')] }, 'spec.fields[0].action Quarantine'],
  [{ fields: [field('Observe')], checks: [check('Mark')] }, 'spec.checks[0].action Mark'],
  [{ action: 'Reject', fields: [field('Observe')] }, 'spec.action Reject'],
])("a check's action needs the grant that the rule's does: %j", (spec, place) => {
  const refused = plan(spec, ['Observe']);
  expect(refused.inForce).toBeUndefined();
  expect(refused.refusal).toEqual({
    reason: 'NotGranted',
    message: expect.stringContaining(`${place} needs the Enforce grant on t.`),
  });
  expect(plan(spec, ['Enforce']).refusal).toBeUndefined();
});

test('a spec has no other place for an action, which would get round the grant', () => {
  const schema = JSON.stringify(z.toJSONSchema(gatekeeperRuleSpec, { io: 'input' }));
  expect(schema.match(/"enum":\["Observe","Mark"/g)).toHaveLength(3);
});

test('a check that observes, an exemption and a threshold need no more than Observe', () => {
  const exemptions = [{ owner: 'o', checks: ['cost'], until: '2030-01-01' }];
  const spec = { fields: [field('Observe')], exemptions, alert: { above: 0.1 } };
  expect(plan(spec, ['Observe']).refusal).toBeUndefined();
});

test('a withdrawn grant leaves every check observing, and a renewed one restores them', () => {
  const spec = { fields: [field('Quarantine')], checks: [check('Reject')] };
  const granted = plan(spec, ['Enforce']);
  const withdrawn = plan(spec, ['Observe'], granted.shards);
  expect(withdrawn.inForce.spec.checks).toHaveLength(1);
  expect(JSON.stringify(withdrawn.shards)).not.toMatch(/Quarantine|Reject/);
  expect(granted.inForce.spec.checks[0].action).toBe('Reject');
  expect(plan(spec, ['Enforce'], withdrawn.shards).shards).toEqual(granted.shards);
});

test.each([
  { sum: { field: 'cost', window: '1h', min: 1 } },
  { outlier: { field: 'cost', factor: 100 } },
])("a monitor that shows a field's values needs the Samples grant: %j", (kind) => {
  const alive = { name: 'alive', freshness: { within: '15m' } };
  const spec = { fields: [field()], monitors: [alive, { name: 'm', ...kind }] };
  const granted = plan(spec, ['Samples']);
  expect(granted.refusal).toBeUndefined();
  const withdrawn = plan(spec, ['Observe'], granted.shards);
  expect(withdrawn.refusal.message).toContain('spec.monitors[1] needs the Samples grant');
  expect(withdrawn.inForce.spec.monitors.map(({ name }) => name)).toEqual(['alive']);
});
