export { replay, type ReplaySummary } from './replay.ts';
export { describeSummary } from './summary.ts';
