export { describeSummary } from './describe.ts';
export type { LetterFilter } from './filter.ts';
export { replay, type ReplayOptions } from './replay.ts';
export type { ReplaySummary } from './summary.ts';
