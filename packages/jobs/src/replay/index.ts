export { replay } from './replay.ts';
export { describeSummary, type ReplaySummary } from './summary.ts';
export { readFates } from './fates.ts';
