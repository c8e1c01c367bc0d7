export type * from './trial-report.ts';
export * from './trial.ts';
