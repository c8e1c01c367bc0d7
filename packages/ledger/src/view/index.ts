/** The audit as users see it. The auditor makes these views; the console and the command show them. */
export * from './acknowledgements.ts';
export * from './categories.ts';
export * from './days.ts';
export * from './remedies.ts';
export * from './report.ts';
export * from './schemas.ts';
export * from './summarise.ts';
export * from './unverifiable.ts';
export { raisesFinding } from '../verdicts.ts';
