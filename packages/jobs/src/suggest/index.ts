export * from './suggest-rule.ts';
