export * from './recent-records.ts';
export * from './suggest-rule.ts';
