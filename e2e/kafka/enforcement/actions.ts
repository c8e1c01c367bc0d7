import { costRule } from '../billing.ts';

export const ACTIONS = ['Observe', 'Mark', 'Quarantine', 'Reject'] as const;
export const MODES = ['plain', 'idempotent', 'transactional'] as const;

/** One rule for each action, on the topics whose names start with it. */
export const RULE_PER_ACTION = ACTIONS.map((action) =>
  costRule(action.toLowerCase(), [`${action}*`], { action }),
);
