export * from './audit-policy.ts';
export * from './common.ts';
export * from './gatekeeper-rule.ts';
export * from './rendered.ts';
export * from './status.ts';
