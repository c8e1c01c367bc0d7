import { gatekeeperRule } from '@kafka-gatekeeper/crds';
import { parseRules } from '@kafka-gatekeeper/rules';

export const BASE = {
  upstream: {} as any,
  topic: 'bills',
  topicPrefix: 'gk',
  order: 'oldest' as const,
};
export const rulesWith = (spec) =>
  parseRules(
    JSON.stringify({
      apiVersion: gatekeeperRule.shape.apiVersion.value,
      kind: 'GatekeeperRule',
      metadata: { name: 'cost' },
      spec: {
        topics: ['bills'],
        fields: [{ name: 'cost', type: 'double', rule: 'cost >= 0' }],
        ...spec,
      },
    }),
    'rules.json',
  );
