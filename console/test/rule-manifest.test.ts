import { parseRules } from '@kafka-gatekeeper/rules';
import { expect, test } from 'vitest';
import { resource } from '../../packages/rules/test/rules.ts';
import { manifestOf } from '../server/rules/manifest.ts';

test("a rule's YAML loads as the same rule, with its decimals still exact", () => {
  const written = resource({
    owner: { keys: ['team', 'account'], map: { 1001: 'payments' } },
    fields: [{ name: 'cost', type: 'decimal', action: 'Reject' }],
    exemptions: [{ owner: 'payments', until: '2030-03-01' }],
    alert: { above: 0.01 },
  });
  const [rule] = parseRules(JSON.stringify(written), 'written').rules;
  expect(parseRules(manifestOf(rule), 'shown').rules).toEqual([rule]);
});
